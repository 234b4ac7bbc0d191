#include "tests/reference/lattice.h"

#include "tests/reference/log_space.h"

namespace lw::test {
namespace {

struct Path {
  double score = 0;
  std::vector<int32_t> senones;
};

Path align(const Matrix& scores, const UnitTable& units, const Segment& segment) {
  const Topology& topology = units.topologies[units.topologyOfUnit[segment.unit]];
  const int32_t* const senones = units.senones[segment.unit].ofState;
  const auto bestOf = [](const std::vector<Path>& paths, const auto& extra) {
    Path best{-INFINITY, paths[0].senones};
    for (size_t state = 0; state < paths.size(); ++state) {
      const double score = paths[state].score + extra(static_cast<int>(state));
      if (score > best.score) best = {score, paths[state].senones};
    }
    return best;
  };
  std::vector<Path> paths(1);
  for (int32_t offset = 0; offset < segment.frames; ++offset) {
    std::vector<Path> next;
    for (int to = 0; to < kMaxUnitStates && senones[to] >= 0; ++to) {
      next.push_back(
          bestOf(paths, [&](int from) { return offset ? topology.move(from, to) : topology.enter(to); }));
      next.back().score += scores(segment.firstFrame + offset, senones[to]);
      next.back().senones.push_back(senones[to]);
    }
    paths = next;
  }
  return bestOf(paths, [&](int from) { return segment.frames ? topology.leave(from) : topology.tee(); });
}

struct Arc {
  int32_t from, to;
  double weight = 0, right = 0;
  std::vector<std::pair<int32_t, int32_t>> frameAndSenone{};
};

Arc weigh(const Matrix& scores, const LatticeBatch& batch, const LatticeUtterance& utterance,
          const std::vector<int32_t>& labels, int64_t index) {
  const SegmentLattice& lattice = utterance.lattice;
  const LatticeOptions& options = batch.options;
  const UnitTable& units = batch.units;
  const int32_t first = lattice.arcSegmentStart[index], end = lattice.arcSegmentStart[index + 1];
  Arc arc{lattice.arcFrom[index], lattice.arcTo[index]};
  double acoustic = 0, phoneErrors = 0;
  for (int32_t entry = first; entry < end; ++entry) {
    const Segment& segment = lattice.segments[lattice.arcSegments[entry]];
    const Path path = align(scores, units, segment);
    const bool isSilence = units.isSilence[segment.unit];
    acoustic += path.score;
    for (int32_t offset = 0; offset < segment.frames; ++offset) {
      const int32_t frame = segment.firstFrame + offset;
      const bool matches = path.senones[offset] == labels[frame];
      arc.frameAndSenone.emplace_back(frame, path.senones[offset]);
      if (options.convention == Convention::kCntk) {
        arc.right += matches && !(isSilence && end - first == 1);
      } else {
        const int32_t spoken = utterance.referenceUnits[frame];
        arc.right += matches || (isSilence && units.isSilence[spoken]);
        phoneErrors += !isSilence && units.phoneOfUnit[segment.unit] != units.phoneOfUnit[spoken];
      }
    }
  }
  arc.weight = options.graphScale * lattice.arcScore[index] + options.arcPenalty +
               options.acousticScale * acoustic +
               options.boost * (options.convention == Convention::kCntk ? -arc.right : phoneErrors);
  return arc;
}

// For each node, over the paths from the origin: their log sum and their expected right frames.
struct Sweep {
  std::vector<double> logSum, right;

  Sweep(const std::vector<Arc>& arcs, int32_t nodes, int32_t origin)
      : logSum(nodes, -INFINITY), right(nodes) {
    logSum[origin] = 0;
    for (const Arc& arc : arcs) logSum[arc.to] = logAdd(logSum[arc.to], logSum[arc.from] + arc.weight);
    for (const Arc& arc : arcs) {
      if (logSum[arc.to] == -INFINITY) continue;
      right[arc.to] +=
          std::exp(logSum[arc.from] + arc.weight - logSum[arc.to]) * (right[arc.from] + arc.right);
    }
  }
};

std::vector<int32_t> bestPathOf(const std::vector<Arc>& arcs, const SegmentLattice& lattice) {
  std::vector<double> best(lattice.nodes, -INFINITY);
  std::vector<const Arc*> bestArc(lattice.nodes);
  best[0] = 0;
  for (const Arc& arc : arcs) {
    if (!(best[arc.from] + arc.weight > best[arc.to])) continue;
    best[arc.to] = best[arc.from] + arc.weight;
    bestArc[arc.to] = &arc;
  }
  std::vector<int32_t> path(lattice.frames);
  for (const Arc* arc = bestArc.back(); arc; arc = bestArc[arc->from]) {
    for (const auto& [frame, senone] : arc->frameAndSenone) path[frame] = senone;
  }
  return path;
}

void addGradient(const Matrix& logSoftmax, const LatticeOptions& options, LatticeAnswer& answer) {
  const double h = options.smoothing;
  for (int64_t frame = 0; frame < logSoftmax.rows; ++frame) {
    if (!options.smbr && answer.gamma(frame, answer.labels[frame]) < options.frameDropThreshold) {
      ++answer.figures.droppedFrames;
      continue;
    }
    for (int64_t senone = 0; senone < logSoftmax.cols; ++senone) {
      const double y = std::exp(logSoftmax(frame, senone)), label = senone == answer.labels[frame];
      const double gamma = answer.gamma(frame, senone);
      answer.gradient(frame, senone) =
          options.smbr ? (1 - h) * (y - label) - h * gamma : (1 - h) * y + h * gamma - label;
    }
  }
}

}  // namespace

LatticeAnswer latticeReference(const Matrix& logits, const LatticeBatch& batch,
                               const LatticeUtterance& utterance) {
  const SegmentLattice& lattice = utterance.lattice;
  LatticeAnswer answer;
  LatticeFigures& figures = answer.figures;
  answer.gamma = answer.gradient = Matrix(logits.rows, logits.cols);
  const Matrix logSoftmax = logSoftmaxOf(logits);
  if (hasNaN(logSoftmax)) {
    figures.logTotal = NAN;
    return answer;
  }
  const Matrix scores = tabulate(logits.rows, logits.cols, [&](int64_t frame, int64_t senone) {
    return logits(frame, senone) - (batch.logPriors ? batch.logPriors[senone] : 0);
  });

  answer.labels.assign(utterance.reference.begin(), utterance.reference.end());
  for (int64_t frame = 0; frame < logits.rows; ++frame)
    figures.referenceScore += scores(frame, answer.labels[frame]);
  for (const Segment& phone : utterance.realignPhones) {
    const Path path = align(scores, batch.units, phone);
    if (path.score == -INFINITY) figures.referenceScore = -INFINITY;
    std::copy(path.senones.begin(), path.senones.end(), answer.labels.begin() + phone.firstFrame);
  }

  std::vector<Arc> arcs, reversed;
  for (int64_t arc = 0; arc < lattice.arcs(); ++arc)
    arcs.push_back(weigh(scores, batch, utterance, answer.labels, arc));
  for (auto arc = arcs.rbegin(); arc != arcs.rend(); ++arc)
    reversed.push_back({arc->to, arc->from, arc->weight, arc->right});
  const Sweep forward(arcs, lattice.nodes, 0), backward(reversed, lattice.nodes, lattice.nodes - 1);
  figures.logTotal = forward.logSum.back();
  figures.expectedCorrect = forward.right.back();
  answer.isScored = std::isfinite(figures.logTotal) && std::isfinite(figures.referenceScore);
  if (!answer.isScored) return answer;

  for (const Arc& arc : arcs) {
    const double posterior =
        std::exp(forward.logSum[arc.from] + arc.weight + backward.logSum[arc.to] - figures.logTotal);
    const double advantage =
        forward.right[arc.from] + arc.right + backward.right[arc.to] - figures.expectedCorrect;
    answer.arcPosteriors.push_back(posterior);
    for (const auto& [frame, senone] : arc.frameAndSenone)
      answer.gamma(frame, senone) += batch.options.smbr ? posterior * advantage : posterior;
  }
  answer.bestPath = bestPathOf(arcs, lattice);
  addGradient(logSoftmax, batch.options, answer);
  return answer;
}

}  // namespace lw::test
