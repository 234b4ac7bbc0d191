#include "tests/support/random_lattice.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace lw::test {
namespace {

constexpr int32_t kSilence = 0, kPause = 1, kOneState = 2;

using Probabilities = double[kTopologySide][kTopologySide];

Topology topologyOf(const Probabilities& probabilities) {
  Topology topology;
  for (int row = 0; row < kTopologySide; ++row) {
    for (int col = 0; col < kTopologySide; ++col)
      topology.logProbs[row][col] = std::log(probabilities[row][col]);
  }
  return topology;
}

// Cuts a span into units. With `mustLive`, each of them can last as long as it has to.
std::vector<Segment> randomWord(Random& random, int32_t units, int32_t first, int32_t end, bool mustLive) {
  if (end - first > 1 && random.below(6) == 0) return {{kSilence, first, end - first}};
  std::vector<Segment> word;
  while (first < end) {
    const int32_t frames = std::min(end - first, 3 + random.below(8));
    const bool needsOneState = frames < kMaxUnitStates && (mustLive || random.below(4) > 0);
    word.push_back({needsOneState ? kOneState : random.below(units), first, frames});
    first += frames;
  }
  if (random.below(2)) word.push_back({kPause, end, 0});
  return word;
}

}  // namespace

OwnedUnits::OwnedUnits(Random& random, int32_t units, int32_t senoneCount) {
  topologies = {topologyOf({{.9, .1, 0, 0}, {.5, .3, .2, 0}, {0, .4, .5, .1}, {.2, 0, .45, .35}}),
                topologyOf({{.6, 0, 0, .4}, {.7, 0, 0, .3}, {}, {}}),
                topologyOf({{1, 0, 0, 0}, {.55, 0, 0, .45}, {}, {}}),
                topologyOf({{1, 0, 0, 0}, {.6, .4, 0, 0}, {0, .7, 0, .3}, {}}),
                topologyOf({{1, 0, 0, 0}, {.6, .4, 0, 0}, {0, .75, .25, 0}, {0, 0, .65, .35}})};
  const int statesOfTopology[] = {3, 1, 1, 2, 3};
  for (int32_t unit = 0; unit < units; ++unit) {
    topologyOfUnit.push_back(std::min(unit, 4));
    phoneOfUnit.push_back(unit / 2);
    isSilence.push_back(unit == kSilence);
    // A unit's states differ, so no two alignments of it tie.
    const int32_t first = random.below(senoneCount);
    senones.push_back({{-1, -1, -1}});
    for (int state = 0; state < statesOfTopology[topologyOfUnit.back()]; ++state)
      senones.back().ofState[state] = (first + state) % senoneCount;
  }
}

UnitTable OwnedUnits::table() const {
  return {viewOf(senones), viewOf(topologyOfUnit), viewOf(topologies), viewOf(phoneOfUnit),
          viewOf(isSilence)};
}

OwnedLattice::OwnedLattice(Random& random, const OwnedUnits& units, const LatticeSize& size)
    : frames(size.frames) {
  const auto unitCount = static_cast<int32_t>(units.senones.size());
  std::map<std::tuple<int32_t, int32_t, int32_t>, int32_t> known;
  const auto addArc = [&](int32_t from, const std::vector<Segment>& word) {
    arcFrom.push_back(from);
    arcTo.push_back(nodes);
    arcScore.push_back(static_cast<float>(random.within(2) - 2));
    for (const Segment& segment : word) {
      const auto [entry, isNew] =
          known.emplace(std::tuple(segment.unit, segment.firstFrame, segment.frames), segments.size());
      if (isNew) segments.push_back(segment);
      arcSegments.push_back(entry->second);
    }
    arcSegmentStart.push_back(static_cast<int32_t>(arcSegments.size()));
  };

  // The first node of each time lies on the reference's path.
  std::vector<int32_t> frameOfNode{0}, firstNodeOfTime{0};
  while (frameOfNode.back() < frames) {
    const int32_t start = frameOfNode.back(), end = std::min(frames, start + size.framesPerWord);
    const int32_t earlierNodes = nodes, referenceNode = firstNodeOfTime.back();
    const int32_t oldest = firstNodeOfTime[std::max<int>(0, static_cast<int>(firstNodeOfTime.size()) - 3)];
    firstNodeOfTime.push_back(nodes);
    for (; nodes < earlierNodes + size.nodesPerTime; ++nodes) {
      if (nodes == earlierNodes) {
        const std::vector<Segment> word = randomWord(random, unitCount, start, end, true);
        phones.insert(phones.end(), word.begin(), word.end());
        addArc(referenceNode, word);
      }
      for (int32_t arc = random.below(2 * size.arcsPerNode); arc > 0; --arc) {
        const int32_t from = oldest + random.below(earlierNodes - oldest);
        addArc(from, randomWord(random, unitCount, frameOfNode[from], end, false));
      }
      frameOfNode.push_back(end);
    }
  }
  for (int32_t from = firstNodeOfTime.back(); from < nodes; ++from) addArc(from, {});
  ++nodes;

  for (const Segment& phone : phones) {
    const int32_t* const senones = units.senones[phone.unit].ofState;
    const int64_t states = std::find(senones, senones + kMaxUnitStates, -1) - senones;
    for (int32_t offset = 0; offset < phone.frames; ++offset) {
      reference.push_back(senones[offset * states / phone.frames]);
      referenceUnits.push_back(phone.unit);
    }
  }
}

LatticeUtterance OwnedLattice::utterance(const RowSpan& rows, bool realign) {
  labels.assign(frames, -1);
  bestPath.assign(frames, -1);
  arcPosteriors.assign(arcFrom.size(), NAN);
  return {rows,
          {frames, nodes, viewOf(arcFrom), viewOf(arcTo), viewOf(arcScore), viewOf(arcSegmentStart),
           viewOf(arcSegments), viewOf(segments)},
          viewOf(reference),
          viewOf(referenceUnits),
          realign ? viewOf(phones) : Span<const Segment>{},
          spanOf(labels),
          spanOf(bestPath),
          spanOf(arcPosteriors)};
}

}  // namespace lw::test
