// Made-up HMMs and lattices, for tests and benchmarks.
#pragma once

#include "common/sequence.h"
#include "tests/support/matrix.h"

namespace lw::test {

// Unit 0 is a three-state silence that skips and loops, unit 1 a one-state pause that may take no frame, and
// the rest go left to right through one, two or three states.
struct OwnedUnits {
  std::vector<UnitSenones> senones;
  std::vector<int32_t> topologyOfUnit, phoneOfUnit, isSilence;
  std::vector<Topology> topologies;

  OwnedUnits(Random& random, int32_t units, int32_t senoneCount);
  UnitTable table() const;
};

struct LatticeSize {
  int32_t frames;
  int32_t framesPerWord;  // nodes lie this far apart
  int32_t nodesPerTime;
  int32_t arcsPerNode;
};

// One utterance's inputs, and room for its outputs. Some arcs are dead and some nodes lead nowhere.
struct OwnedLattice {
  int32_t frames = 0, nodes = 1;
  std::vector<int32_t> arcFrom, arcTo, arcSegmentStart{0}, arcSegments;
  std::vector<float> arcScore;
  std::vector<Segment> segments, phones;
  std::vector<int32_t> reference, referenceUnits;
  std::vector<int32_t> labels, bestPath;
  std::vector<float> arcPosteriors;

  OwnedLattice(Random& random, const OwnedUnits& units, const LatticeSize& size);
  LatticeUtterance utterance(const RowSpan& rows, bool realign);
};

}  // namespace lw::test
