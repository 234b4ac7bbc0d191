// What CTC's sum over paths and its best path share.
#pragma once

#include <cmath>

#include "common/sequence.h"

namespace lw::cpu::LW_ISA {

// The scores that one utterance's trellis emits: log-softmax less the log prior.
struct CtcEmissions {
  Tensor logits;  // the utterance's own rows
  const double* logNormalisers;
  Span<const double> logPriors;
  int32_t blank;
  Span<const int32_t> labels;
  Span<const int32_t> deadlines;

  // Writes each label's score, -infinity past its deadline, and then the blank's.
  void gather(int64_t frame, double* out) const {
    withFloatType(logits.type, [&](auto zero) {
      const auto* const row = logits.row<decltype(zero)>(frame);
      const double logNormaliser = logNormalisers[frame];
      for (int64_t k = 0; k < labels.size; ++k) out[k] = row[labels[k]] - logNormaliser;
      out[labels.size] = row[blank] - logNormaliser;
    });
    if (logPriors) {
      for (int64_t k = 0; k < labels.size; ++k) out[k] -= logPriors[labels[k]];
      out[labels.size] -= logPriors[blank];
    }
    for (int64_t k = 0; k < deadlines.size && deadlines[k] < frame; ++k) out[k] = -INFINITY;
  }

  // Whether a path may go from label k - 1 straight to label k.
  bool canSkipTo(int64_t k) const { return k > 0 && k < labels.size && labels[k] != labels[k - 1]; }
  // The first frame at which the blank before label k is barred.
  double blankBarredFrom(int64_t k) const { return k < deadlines.size ? deadlines[k] : INFINITY; }
};

// How many frames of a trellis to hold at once. One too large for memory is cut into blocks; the forward pass
// keeps the state at the start of each, and the backward pass recomputes a block from that. Memory then grows
// as sqrt(T).
inline int64_t framesPerBlock(int64_t frames, int64_t bytesPerFrame, int64_t mostBytes) {
  return frames * bytesPerFrame <= mostBytes ? frames : static_cast<int64_t>(std::ceil(std::sqrt(frames)));
}

// Writes the trellis state of each frame on the best path. A path must exist.
void ctcBestPath(const CtcEmissions& emissions, Span<int32_t> states);

}  // namespace lw::cpu::LW_ISA
