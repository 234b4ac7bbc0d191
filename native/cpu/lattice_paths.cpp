#include "cpu/lattice_paths.h"

#include <algorithm>
#include <cmath>

#include "cpu/host_memory.h"

namespace lw::cpu {
namespace {

struct AlignedSegment {
  const int32_t* senones;  // one a frame
  double score;            // unscaled; -infinity if the unit cannot last that long
  int32_t rightFrames;
  int32_t boostedFrames;  // Kaldi: frames of another phone than the reference's
  double gamma;
};

struct ArcState {
  double share;  // of the paths into its end node, the part that comes through this arc
  double rightFrames;
};

struct NodeState {
  double alpha;
  double bestScore;
  int64_t bestArc;
  double rightBefore;  // expected right frames of the paths into the node
  double posterior;
  double weightedRightAfter;  // posterior times the expected right frames of the paths out of it
};

struct Workspace {
  Scratch<AlignedSegment> segments;
  Scratch<int32_t> senones;
  Scratch<uint8_t> predecessors;
  Scratch<ArcState> arcs;
  Scratch<NodeState> nodes;
};

template <typename T>
class PathSum {
 public:
  PathSum(const LatticeBatch& batch, const LatticeUtterance& utterance, Workspace& memory)
      : batch_(batch),
        options_(batch.options),
        units_(batch.units),
        utterance_(utterance),
        lattice_(utterance.lattice),
        logits_(utterance.rows.of(batch.logits)),
        memory_(memory),
        segments_(memory.segments.take(lattice_.segments.size)),
        arcs_(memory.arcs.take(lattice_.arcs())),
        nodes_(memory.nodes.take(lattice_.nodes)),
        predecessors_(memory.predecessors.take(int64_t{lattice_.frames} * kMaxUnitStates)) {}

  LatticeFigures run() {
    const double referenceScore = chooseLabels();
    alignSegments();
    forward();
    const NodeState& end = nodes_[lattice_.nodes - 1];
    if (std::isfinite(end.alpha) && std::isfinite(referenceScore)) {
      backward();
      spreadGamma();
      traceBestPath();
    }
    return {end.alpha, referenceScore, end.rightBefore, 0};
  }

 private:
  double score(int64_t frame, int32_t senone) const {
    return logits_.row<T>(frame)[senone] - (batch_.logPriors ? batch_.logPriors[senone] : 0);
  }

  // Viterbi through one unit's states. Ties go to the lowest state.
  double align(const Segment& segment, int32_t* senones) const {
    const Topology& topology = units_.topologies[units_.topologyOfUnit[segment.unit]];
    const int32_t* const senoneOfState = units_.senones[segment.unit].ofState;
    if (segment.frames == 0) return topology.tee();
    const int states =
        static_cast<int>(std::find(senoneOfState, senoneOfState + kMaxUnitStates, -1) - senoneOfState);

    double best[kMaxUnitStates];
    for (int state = 0; state < states; ++state)
      best[state] = topology.enter(state) + score(segment.firstFrame, senoneOfState[state]);
    for (int64_t offset = 1; offset < segment.frames; ++offset) {
      double next[kMaxUnitStates] = {};
      for (int to = 0; to < states; ++to) {
        int winner = 0;
        double arriving = best[0] + topology.move(0, to);
        for (int from = 1; from < states; ++from) {
          const double candidate = best[from] + topology.move(from, to);
          winner = candidate > arriving ? from : winner;
          arriving = std::max(arriving, candidate);
        }
        predecessors_[offset * kMaxUnitStates + to] = static_cast<uint8_t>(winner);
        next[to] = arriving + score(segment.firstFrame + offset, senoneOfState[to]);
      }
      std::copy_n(next, kMaxUnitStates, best);
    }

    for (int state = 0; state < states; ++state) best[state] += topology.leave(state);
    int state = static_cast<int>(std::max_element(best, best + states) - best);
    const double total = best[state];
    for (int64_t offset = segment.frames - 1; offset > 0; --offset) {
      senones[offset] = senoneOfState[state];
      state = predecessors_[offset * kMaxUnitStates + state];
    }
    senones[0] = senoneOfState[state];
    return total;
  }

  // Returns the score of the reference as it was given.
  double chooseLabels() const {
    std::copy(utterance_.reference.begin(), utterance_.reference.end(), utterance_.labels.begin());
    for (const Segment& phone : utterance_.realignPhones) {
      if (align(phone, utterance_.labels.data + phone.firstFrame) == -INFINITY) return -INFINITY;
    }
    double sum = 0;
    for (int64_t frame = 0; frame < lattice_.frames; ++frame)
      sum += score(frame, utterance_.reference[frame]);
    return sum;
  }

  void alignSegments() {
    int64_t frames = 0;
    for (const Segment& segment : lattice_.segments) frames += segment.frames;
    int32_t* senones = memory_.senones.take(frames);
    for (int64_t index = 0; index < lattice_.segments.size; ++index) {
      const Segment& segment = lattice_.segments[index];
      segments_[index] = {senones, align(segment, senones), 0, 0, 0};
      if (options_.smbr || options_.boost != 0) compareWithReference(segment, segments_[index]);
      senones += segment.frames;
    }
  }

  void compareWithReference(const Segment& segment, AlignedSegment& aligned) const {
    const bool isSilence = units_.isSilence[segment.unit];
    for (int32_t offset = 0; offset < segment.frames; ++offset) {
      const int32_t frame = segment.firstFrame + offset;
      bool isRight = aligned.senones[offset] == utterance_.labels[frame];
      if (options_.convention == Convention::kKaldi) {
        const int32_t referenceUnit = utterance_.referenceUnits[frame];
        isRight |= isSilence && units_.isSilence[referenceUnit];
        aligned.boostedFrames +=
            !isSilence && units_.phoneOfUnit[segment.unit] != units_.phoneOfUnit[referenceUnit];
      }
      aligned.rightFrames += isRight;
    }
  }

  Span<const int32_t> segmentsOf(int64_t arc) const {
    const int32_t first = lattice_.arcSegmentStart[arc];
    return {lattice_.arcSegments.data + first, lattice_.arcSegmentStart[arc + 1] - first};
  }

  // Returns the arc's log weight, and notes its right frames.
  double weigh(int64_t arc) const {
    const Span<const int32_t> owned = segmentsOf(arc);
    double acoustic = 0, right = 0, boosted = 0;
    for (const int32_t index : owned) {
      acoustic += segments_[index].score;
      right += segments_[index].rightFrames;
      boosted += segments_[index].boostedFrames;
    }
    if (options_.convention == Convention::kCntk) {
      if (owned.size == 1 && units_.isSilence[lattice_.segments[owned[0]].unit]) right = 0;
      boosted = -right;
    }
    arcs_[arc].rightFrames = right;
    return options_.graphScale * lattice_.arcScore[arc] + options_.arcPenalty +
           options_.acousticScale * acoustic + options_.boost * boosted;
  }

  void forward() const {
    nodes_[0] = {0, 0, -1, 0, 0, 0};
    int64_t arc = 0;
    for (int32_t index = 1; index < lattice_.nodes; ++index) {
      NodeState& node = nodes_[index] = {-INFINITY, -INFINITY, -1, 0, 0, 0};
      const int64_t first = arc;
      double largest = -INFINITY;
      for (; arc < lattice_.arcs() && lattice_.arcTo[arc] == index; ++arc) {
        const NodeState& from = nodes_[lattice_.arcFrom[arc]];
        const double weight = weigh(arc);
        arcs_[arc].share = from.alpha + weight;
        largest = std::max(largest, arcs_[arc].share);
        if (from.bestScore + weight > node.bestScore) {
          node.bestScore = from.bestScore + weight;
          node.bestArc = arc;
        }
      }
      double sum = 0;
      for (int64_t in = first; in < arc; ++in)
        sum += arcs_[in].share = largest == -INFINITY ? 0 : std::exp(arcs_[in].share - largest);
      if (sum == 0) continue;
      node.alpha = largest + std::log(sum);
      for (int64_t in = first; in < arc; ++in) {
        arcs_[in].share /= sum;
        node.rightBefore +=
            arcs_[in].share * (nodes_[lattice_.arcFrom[in]].rightBefore + arcs_[in].rightFrames);
      }
    }
  }

  // Hands each node's posterior back along its arcs by their shares. That needs no beta and no second
  // exponential.
  void backward() const {
    NodeState& end = nodes_[lattice_.nodes - 1];
    end.posterior = 1;
    for (int64_t arc = lattice_.arcs() - 1; arc >= 0; --arc) {
      NodeState& from = nodes_[lattice_.arcFrom[arc]];
      const NodeState& to = nodes_[lattice_.arcTo[arc]];
      const double posterior = arcs_[arc].share * to.posterior;
      const double weightedRight =
          posterior * arcs_[arc].rightFrames + arcs_[arc].share * to.weightedRightAfter;
      from.posterior += posterior;
      from.weightedRightAfter += weightedRight;
      const double gamma =
          options_.smbr ? weightedRight + posterior * (from.rightBefore - end.rightBefore) : posterior;
      for (const int32_t index : segmentsOf(arc)) segments_[index].gamma += gamma;
      if (utterance_.arcPosteriors) utterance_.arcPosteriors[arc] = static_cast<float>(posterior);
    }
  }

  void spreadGamma() const {
    const Tensor gamma = utterance_.rows.of(batch_.gamma);
    for (int64_t index = 0; index < lattice_.segments.size; ++index) {
      const Segment& segment = lattice_.segments[index];
      const AlignedSegment& aligned = segments_[index];
      const auto amount = static_cast<T>(aligned.gamma);
      if (amount == 0) continue;
      for (int32_t offset = 0; offset < segment.frames; ++offset)
        gamma.row<T>(segment.firstFrame + offset)[aligned.senones[offset]] += amount;
    }
  }

  void traceBestPath() const {
    for (int64_t arc = nodes_[lattice_.nodes - 1].bestArc; arc >= 0;
         arc = nodes_[lattice_.arcFrom[arc]].bestArc) {
      for (const int32_t index : segmentsOf(arc)) {
        const Segment& segment = lattice_.segments[index];
        std::copy_n(segments_[index].senones, segment.frames, utterance_.bestPath.data + segment.firstFrame);
      }
    }
  }

  const LatticeBatch& batch_;
  const LatticeOptions& options_;
  const UnitTable& units_;
  const LatticeUtterance& utterance_;
  const SegmentLattice& lattice_;
  const Tensor logits_;
  Workspace& memory_;
  AlignedSegment* const segments_;
  ArcState* const arcs_;
  NodeState* const nodes_;
  uint8_t* const predecessors_;
};

}  // namespace

LatticeFigures sumLatticePaths(const LatticeBatch& batch, const LatticeUtterance& utterance) {
  thread_local Workspace memory;
  return withFloatType(batch.logits.type,
                       [&](auto zero) { return PathSum<decltype(zero)>(batch, utterance, memory).run(); });
}

}  // namespace lw::cpu
