// The sums over a lattice's paths. Three blocks go through it side by side, a level at a time:
// forward, backward, and for the best path.
#pragma once

#include "cuda/kernels/lattice_work.cuh"

namespace lw::cuda {

// A run of lanes shares out one node's links. The whole warp comes here, even lanes with no node.
class NodeLanes {
 public:
  __device__ NodeLanes(const Direction& direction, int32_t node, bool exists, int lanes)
      : links_(direction.linksOfNode.items),
        first_(exists ? direction.linksOfNode.start[node] + (threadIdx.x & (lanes - 1)) : 0),
        end_(exists ? direction.linksOfNode.start[node + 1] : 0),
        lanes_(lanes) {}

  __device__ PathSum sum(const PathSum* sums, const WeighedArc* weighed) const {
    double largest = -INFINITY, total = 0, right = 0;
    for (int32_t entry = first_; entry < end_; entry += lanes_)
      largest = fmax(largest, sums[links_[entry].otherNode].logSum + weighed[links_[entry].arc].weight);
    largest = acrossLanes(largest, Largest(), lanes_);
    for (int32_t entry = first_; entry < end_ && largest != -INFINITY; entry += lanes_) {
      const PathSum other = sums[links_[entry].otherNode];
      const WeighedArc arc = weighed[links_[entry].arc];
      const double share = exp(other.logSum + arc.weight - largest);
      total += share;
      right += share * (other.rightFrames + arc.rightFrames);
    }
    total = acrossLanes(total, Sum(), lanes_);
    right = acrossLanes(right, Sum(), lanes_);
    return total == 0 ? PathSum{-INFINITY, 0} : PathSum{largest + log(total), right / total};
  }

  // The best score of any path into the node, and its last link; the first arc on a tie.
  __device__ double best(const double* scores, const WeighedArc* weighed, Link& link) const {
    double own = -INFINITY;
    int32_t winner = INT32_MAX;
    for (int32_t entry = first_; entry < end_; entry += lanes_) {
      const double score = scores[links_[entry].otherNode] + weighed[links_[entry].arc].weight;
      winner = score > own ? entry : winner;
      own = fmax(own, score);
    }
    const double score = acrossLanes(own, Largest(), lanes_);
    winner = acrossLanes(own == score ? winner : INT32_MAX, LowestIndex(), lanes_);
    link = winner == INT32_MAX ? Link{-1, -1} : links_[winner];
    return score;
  }

 private:
  const Link* const links_;
  const int32_t first_, end_;
  const int lanes_;
};

// Calls visit(lanes, node, isWriter) for every node, each level after those that it draws on.
template <typename Visit>
__device__ void sweepLevels(const LatticeJob& job, const Direction direction, bool isForward,
                            const Visit& visit) {
  const int32_t levels = job.levels, *const levelStart = job.levelStart;
  const int lanes = job.lanesPerNode, nodesAtOnce = blockDim.x / lanes;
  const int ownNode = threadIdx.x / lanes, firstNodeOfWarp = threadIdx.x / kWarpSize * kWarpSize / lanes;
  for (int32_t turn = 0; turn < levels; ++turn) {
    const int32_t level = isForward ? turn : levels - 1 - turn, end = levelStart[level + 1];
    for (int32_t first = levelStart[level]; first + firstNodeOfWarp < end; first += nodesAtOnce) {
      const int32_t node = first + ownNode;
      visit(NodeLanes(direction, node, node < end, lanes), node,
            node < end && (threadIdx.x & (lanes - 1)) == 0);
    }
    __syncthreads();
  }
}

__device__ inline void sumPaths(const LatticeJob& job, bool isForward) {
  const Direction direction = isForward ? job.forward : job.backward;
  const WeighedArc* const weighed = job.weighed;
  sweepLevels(job, direction, isForward, [&](const NodeLanes& lanes, int32_t node, bool isWriter) {
    const PathSum sum = lanes.sum(direction.sums, weighed);
    if (isWriter) direction.sums[node] = node == direction.origin ? PathSum{0, 0} : sum;
  });
}

__device__ inline void findBestPath(const LatticeWork& work, const LatticeJob& job) {
  __shared__ int32_t arcsOnPath;
  const WeighedArc* const weighed = job.weighed;
  double* const scores = job.bestScore;
  Link* const links = job.bestLink;
  const int32_t origin = job.forward.origin;
  sweepLevels(job, job.forward, true, [&](const NodeLanes& lanes, int32_t node, bool isWriter) {
    Link link;
    const double score = lanes.best(scores, weighed, link);
    if (!isWriter) return;
    scores[node] = node == origin ? 0 : score;
    links[node] = link;
  });
  if (threadIdx.x == 0) {
    int32_t count = 0;
    for (Link link = links[job.backward.origin]; link.arc >= 0; link = links[link.otherNode])
      job.bestArcs[count++] = link.arc;
    arcsOnPath = count;
  }
  __syncthreads();
  for (int32_t index = threadIdx.x; index < arcsOnPath; index += blockDim.x) {
    const int32_t arc = job.bestArcs[index];
    for (int32_t entry = job.segmentsOfArc.start[arc]; entry < job.segmentsOfArc.start[arc + 1]; ++entry) {
      const PlacedSegment segment = job.segments[job.segmentsOfArc.items[entry]];
      for (int32_t offset = 0; offset < segment.frames; ++offset)
        job.bestPath[segment.firstFrame + offset] = senoneAt(work, job, segment, offset);
    }
  }
}

template <typename T>
__device__ void writeResult(const LatticeWork& work, const LatticeJob& job) {
  const double alongReference = teamSum<double>(job.rows.frames, [&](int32_t frame) {
    return logitsOf<T>(work, job.rows, frame)[job.reference[frame]] - work.logPriors[job.reference[frame]];
  });
  if (threadIdx.x > 0) return;
  const PathSum total = job.forward.sums[job.backward.origin];
  const double referenceScore = job.hasUnalignablePhone ? -INFINITY : alongReference;
  *job.result = job.hasUnusableLogits ? LatticeResult{nan(""), 0, 0, 0, false}
                                      : LatticeResult{total.logSum, referenceScore, total.rightFrames, 0,
                                                      isfinite(total.logSum) && isfinite(referenceScore)};
}

enum class LatticePass { kForward, kBackward, kBestPath };
constexpr int kLatticePasses = 3;

// Block (x, y) makes pass y over utterance x. There are few blocks, so each may have all the registers it
// wants.
template <typename T>
__global__ void __launch_bounds__(kBlockThreads, 1) sweepLattices(const LatticeWork work) {
  const LatticeJob& job = work.jobs[blockIdx.x];
  const auto pass = static_cast<LatticePass>(blockIdx.y);
  if (pass == LatticePass::kBestPath) return findBestPath(work, job);
  sumPaths(job, pass == LatticePass::kForward);
  if (pass == LatticePass::kForward) writeResult<T>(work, job);
}

}  // namespace lw::cuda
