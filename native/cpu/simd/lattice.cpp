// The dense part of the lattice criteria: the gradient, from the gammas of cpu/lattice_paths.h.
#include <limits>

#include "cpu/lattice_paths.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

// A frame's gammas sum to 1 for MMI and to 0 for sMBR, so the label's term is minus the sum of its rivals'.
// Taken that way it loses nothing to cancellation. Rivals that together are below the rounding of a posterior
// of 1 add nothing, and with no smoothing the backward pass then skips the frame.
template <typename T>
void addSequenceGradient(const T* gammas, int64_t senones, int32_t label, const LatticeOptions& options,
                         T* out) {
  const auto overRivals = [&](const auto& term) {
    const T* const after = gammas + label + 1;
    return sumOver<T>(label, [&](auto at) { return term(at.load(gammas)); }) +
           sumOver<T>(senones - label - 1, [&](auto at) { return term(at.load(after)); });
  };
  if (overRivals([](Vector<T> gamma) { return hn::Abs(gamma); }) < std::numeric_limits<T>::epsilon() / 2)
    return;
  const double share = options.smbr ? -options.smoothing : options.smoothing;
  const T atLabel = out[label] - static_cast<T>(share * overRivals([](Vector<T> gamma) { return gamma; }));
  writeRun(out, senones, true, [&](auto at) { return splat<T>(share) * at.load(gammas); });
  out[label] = atLabel;
}

template <typename T>
LatticeFigures scoreUtterance(const LatticeBatch& batch, const LatticeUtterance& utterance) {
  const LatticeOptions& options = batch.options;
  const Tensor logits = utterance.rows.of(batch.logits), gamma = utterance.rows.of(batch.gamma),
               gradient = utterance.rows.of(batch.gradient);
  const double crossEntropyShare = 1 - options.smoothing;
  const auto refuse = [&](const LatticeFigures& figures) {
    clear(gradient);
    return figures;
  };

  clear(gamma);
  for (int64_t frame = 0; frame < logits.rows; ++frame) {
    T* const out = gradient ? gradient.row<T>(frame) : nullptr;
    if (!std::isfinite(softmaxRow(logits.row<T>(frame), logits.cols, out, crossEntropyShare)))
      return refuse({NAN, 0, 0, 0});
  }
  LatticeFigures figures = sumLatticePaths(batch, utterance);
  if (!std::isfinite(figures.logTotal) || !std::isfinite(figures.referenceScore)) return refuse(figures);

  for (int64_t frame = 0; frame < logits.rows; ++frame) {
    const T* const gammas = gamma.row<T>(frame);
    const int32_t label = utterance.labels[frame];
    if (!options.smbr && gammas[label] < options.frameDropThreshold) {
      ++figures.droppedFrames;
      if (gradient) clear(gradient.rowRange(frame, 1));
    } else if (gradient) {
      addSequenceGradient(gammas, logits.cols, label, options, gradient.row<T>(frame));
      gradient.row<T>(frame)[label] -= static_cast<T>(crossEntropyShare);
    }
  }
  return figures;
}

}  // namespace

void SimdDevice::lattice(const LatticeBatch& batch) {
  clearGaps(batch.utterances, batch.gamma);
  clearGaps(batch.utterances, batch.gradient);
  pool_.forEach(batch.utterances.size(), [&](int64_t index) {
    batch.figures[index] = withFloatType(batch.logits.type, [&](auto zero) {
      return scoreUtterance<decltype(zero)>(batch, batch.utterances[index]);
    });
  });
}

}  // namespace lw::cpu::LW_ISA
