#include <algorithm>

#include "cpu/ctc_trellis.h"
#include "cpu/host_memory.h"

namespace lw::cpu {
namespace {

// The best score of reaching each state; state 2k is the blank before label k, and 2k + 1 is label k.
// `moves` gets how many states each one advanced by. In place, so it runs from the last state down.
void advance(const CtcEmissions& emissions, int64_t frame, double* emitted, double* scores, uint8_t* moves) {
  const int64_t labels = emissions.labels.size;
  emissions.gather(frame, emitted);
  for (int64_t k = std::min(labels, frame + 1); k >= 0; --k) {
    const double blank = scores[2 * k];
    const double labelBefore = k > 0 ? scores[2 * k - 1] : -INFINITY;
    if (k < labels) {
      const double stay = scores[2 * k + 1];
      const double skip = emissions.canSkipTo(k) ? labelBefore : -INFINITY;
      const double arrive = std::max(blank, skip);
      moves[2 * k + 1] = (arrive > stay) * (1 + (skip > blank));
      scores[2 * k + 1] = std::max(stay, arrive) + emitted[k];
    }
    moves[2 * k] = labelBefore > blank;
    scores[2 * k] =
        frame < emissions.blankBarredFrom(k) ? std::max(blank, labelBefore) + emitted[labels] : -INFINITY;
  }
}

}  // namespace

void ctcBestPath(const CtcEmissions& emissions, Span<int32_t> path) {
  thread_local Scratch<double> scoreMemory;
  thread_local Scratch<uint8_t> moveMemory;
  const int64_t frames = path.size, states = 2 * emissions.labels.size + 1;
  const int64_t blockFrames = framesPerBlock(frames, states);
  const int64_t blocks = (frames + blockFrames - 1) / blockFrames;
  double* const emitted = scoreMemory.take((blocks + 2) * states);
  double* const scores = emitted + states;
  double* const blockStarts = scores + states;
  uint8_t* const moves = moveMemory.take(blockFrames * states);

  const auto endOf = [&](int64_t block) { return std::min(frames, (block + 1) * blockFrames); };
  const auto runBlock = [&](int64_t block) {
    for (int64_t frame = block * blockFrames; frame < endOf(block); ++frame) {
      advance(emissions, frame, emitted, scores, moves + frame % blockFrames * states);
    }
  };

  std::fill_n(scores, states, -INFINITY);
  scores[0] = 0;
  for (int64_t block = 0; block < blocks; ++block) {
    std::copy_n(scores, states, blockStarts + block * states);
    runBlock(block);
  }

  int64_t state = states > 1 && scores[states - 2] > scores[states - 1] ? states - 2 : states - 1;
  for (int64_t block = blocks - 1; block >= 0; --block) {
    if (block < blocks - 1) {
      std::copy_n(blockStarts + block * states, states, scores);
      runBlock(block);
    }
    for (int64_t frame = endOf(block) - 1; frame >= block * blockFrames; --frame) {
      path[frame] = static_cast<int32_t>(state);
      state -= moves[frame % blockFrames * states + state];
    }
  }
}

}  // namespace lw::cpu
