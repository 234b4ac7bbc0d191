#include "cpu/speech/viterbi.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "common/error.h"

namespace lw::speech {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
using Column = std::vector<double>;

// Takes `column` from before frame `first` to after frame `end - 1`, noting each state's best predecessor.
void advance(const StateGraph& graph, const FrameScores& scores, int64_t first, int64_t end, Column& column,
             int32_t* predecessors) {
  const int64_t states = graph.states();
  Column next(states);
  for (int64_t frame = first; frame < end; ++frame, predecessors += states) {
    if (frame == 0) {
      std::copy(graph.startLogProb.begin(), graph.startLogProb.end(), next.begin());
    } else {
      std::fill(next.begin(), next.end(), kImpossible);
    }
    for (int32_t state = 0; state < states; ++state) {
      if (!(column[state] > kImpossible)) continue;
      for (int32_t arc = graph.firstArc[state]; arc < graph.firstArc[state + 1]; ++arc) {
        const int32_t target = graph.arcTarget[arc];
        const double score = column[state] + graph.arcLogProb[arc];
        predecessors[target] = score > next[target] ? state : predecessors[target];
        next[target] = std::max(next[target], score);
      }
    }
    const float* row = scores.row(frame);
    for (int64_t state = 0; state < states; ++state) column[state] = next[state] + row[graph.classOf[state]];
  }
}

}  // namespace

double viterbi(const StateGraph& graph, Span<const float> endLogProb, const FrameScores& scores,
               int64_t maxCells, Span<int32_t> path) {
  graph.check(scores.classes);
  const int64_t states = graph.states(), frames = scores.frames;
  require(endLogProb.size == states, "endLogProb must have a value for each state");
  require(path.size == frames, "the path must have a place for each frame");
  if (frames == 0 || states == 0) return kImpossible;

  const auto leastBlock = static_cast<int64_t>(std::ceil(std::sqrt(static_cast<double>(frames))));
  const int64_t block = std::min(frames, std::max(maxCells / states, leastBlock));
  std::vector<int32_t> predecessors(block * states);
  std::vector<Column> checkpoints;
  Column column(states, kImpossible);
  for (int64_t first = 0; first < frames; first += block) {
    checkpoints.push_back(column);
    advance(graph, scores, first, std::min(first + block, frames), column, predecessors.data());
  }

  double best = kImpossible;
  int32_t state = 0;
  for (int32_t candidate = 0; candidate < states; ++candidate) {
    if (!(column[candidate] + endLogProb[candidate] > best)) continue;
    best = column[candidate] + endLogProb[candidate];
    state = candidate;
  }
  if (best == kImpossible) return best;

  for (; !checkpoints.empty(); checkpoints.pop_back()) {
    const int64_t first = (static_cast<int64_t>(checkpoints.size()) - 1) * block;
    const int64_t end = std::min(first + block, frames);
    if (end < frames) advance(graph, scores, first, end, checkpoints.back(), predecessors.data());
    for (int64_t frame = end - 1; frame >= first; --frame) {
      path[frame] = state;
      state = predecessors[(frame - first) * states + state];
    }
  }
  return best;
}

}  // namespace lw::speech
