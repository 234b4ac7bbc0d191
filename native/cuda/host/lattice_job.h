// A lattice as the kernels want it. Every sum over it is a gather along a list that the host has sorted, so
// none needs atomics and each gives the same bits every time.
#pragma once

#include "common/sequence.h"
#include "cuda/host/courier.h"

namespace lw::cuda {

// Segments are listed by the runs of this many frames that they touch.
constexpr int32_t kFramesPerRun = 16;

struct PlacedSegment : Segment {
  int64_t firstState;  // in LatticeJob::states
};

struct AlignedSegment {
  double score;  // unscaled; -infinity if the unit cannot last that long
  int32_t rightFrames;
  int32_t boostedFrames;  // Kaldi: frames of another phone than the reference's
};

struct ArcEnds {
  int32_t from, to;
};

struct alignas(16) WeighedArc {
  double weight;
  double rightFrames;
};

// Over the paths between a node and one end of the lattice.
struct alignas(16) PathSum {
  double logSum;
  double rightFrames;  // expected
};

// An arc, seen from one of its nodes.
struct alignas(8) Link {
  int32_t otherNode, arc;
};

// Group g is items[start[g]] up to items[start[g + 1]].
template <typename Item>
struct Groups {
  const int32_t* start;
  const Item* items;
};

struct Direction {
  Groups<Link> linksOfNode;
  int32_t origin;
  PathSum* sums;
};

struct LatticeResult {
  double logTotal, referenceScore, expectedCorrect;
  int32_t droppedFrames;
  int32_t isScored;
};

// One utterance. Its pointers are the GPU's. Nodes are renumbered by *level*, the most arcs on any path into
// them, so that those of one level can be summed at once.
struct LatticeJob {
  RowSpan rows;
  int32_t nodes, arcs, segmentCount, phoneCount, levels;
  int32_t lanesPerNode;
  int32_t hasUnusableLogits, hasUnalignablePhone;

  const int32_t *reference, *referenceUnits;
  const PlacedSegment *segments, *phones;
  const ArcEnds* arcEnds;
  const float* arcScore;
  const int32_t* levelStart;
  Groups<int32_t> segmentsOfArc, arcsOfSegment, segmentsOfRun;
  Direction forward, backward;

  uint8_t* states;  // of every frame of every segment and phone
  AlignedSegment* aligned;
  WeighedArc* weighed;
  double *bestScore, *arcGamma, *segmentGamma;
  Link* bestLink;
  int32_t* bestArcs;

  LatticeResult* result;
  int32_t *labels, *bestPath;
  float* arcPosteriors;  // null if not wanted
};

LatticeJob carveLatticeJob(Parcel& parcel, const LatticeUtterance& utterance);
// Writes what is sent, and completes `job`. Several utterances may be written at once.
void writeLatticeJob(const Courier& courier, const LatticeUtterance& utterance, LatticeJob& job);
void readLatticeJob(const Courier& courier, const LatticeJob& job, const LatticeUtterance& utterance,
                    LatticeFigures& figures);

}  // namespace lw::cuda
