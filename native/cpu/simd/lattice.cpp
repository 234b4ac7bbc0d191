// The dense part of the lattice criteria: the gradient, from the gammas of cpu/lattice_paths.h.
#include "cpu/lattice_paths.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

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

  const Vector<T> gammaShare = splat<T>(options.smbr ? -options.smoothing : options.smoothing);
  const auto labelShare = static_cast<T>(options.smbr ? crossEntropyShare : 1);
  for (int64_t frame = 0; frame < logits.rows; ++frame) {
    const T* const gammas = gamma.row<T>(frame);
    const int32_t label = utterance.labels[frame];
    if (!options.smbr && gammas[label] < options.frameDropThreshold) {
      ++figures.droppedFrames;
      if (gradient) clear(gradient.rowRange(frame, 1));
    } else if (gradient) {
      writeRun(gradient.row<T>(frame), logits.cols, true,
               [&](auto at) { return gammaShare * at.load(gammas); });
      gradient.row<T>(frame)[label] -= labelShare;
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
