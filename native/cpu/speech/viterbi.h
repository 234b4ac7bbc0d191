#pragma once

#include "cpu/speech/state_graph.h"

namespace lw::speech {

// Writes the best path's state at each frame, and returns its score: -infinity if no path fits the frames.
// The search is exact. With more than `maxCells` frames x states it keeps checkpoints and takes twice the
// time.
double viterbi(const StateGraph& graph, Span<const float> endLogProb, const FrameScores& scores,
               int64_t maxCells, Span<int32_t> path);

}  // namespace lw::speech
