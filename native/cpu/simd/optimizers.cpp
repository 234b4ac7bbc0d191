#include "cpu/host_memory.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {

double SimdDevice::sumOfSquares(const Tensor& x) {
  // Pieces of a fixed length, added in order, give the same sum on any number of threads.
  constexpr int64_t kPiece = 4096;
  thread_local Scratch<double> scratch;
  const int64_t piecesInRow = (x.cols + kPiece - 1) / kPiece, pieces = x.rows * piecesInRow;
  double* const sums = scratch.take(pieces);
  withFloatType(x.type, [&](auto zero) {
    using T = decltype(zero);
    forRanges(pieces, std::min(kPiece, x.cols), 1, [&](int64_t first, int64_t end) {
      for (int64_t piece = first; piece < end; ++piece) {
        const int64_t column = piece % piecesInRow * kPiece;
        const T* const run = x.row<T>(piece / piecesInRow) + column;
        sums[piece] = sumOver<T>(std::min(kPiece, x.cols - column),
                                 [&](auto at) { return at.load(run) * at.load(run); });
      }
    });
  });
  double total = 0;
  for (int64_t piece = 0; piece < pieces; ++piece) total += sums[piece];
  return total;
}

void SimdDevice::sgdStep(const Tensor& weights, const Tensor& gradient, const Tensor& velocity,
                         const SgdStep& step) {
  forRuns(weights, [&](auto zero, int64_t row, int64_t first, int64_t count) {
    using T = decltype(zero);
    using V = Vector<T>;
    T *const w = weights.row<T>(row) + first, *const v = velocity.row<T>(row) + first;
    const T* const g = gradient.row<T>(row) + first;
    const V gain = splat<T>(step.rate * step.gradientScale), decay = splat<T>(step.rate * step.l2);
    const V momentum = splat<T>(step.momentum), shrink = splat<T>(step.l1);
    const bool nesterov = step.nesterov, shrinks = step.l1 > 0;
    forVectors<T>(count, [&](auto at) {
      const V push = gain * at.load(g) + decay * at.load(w);
      const V moved = momentum * at.load(v) + push;
      const V updated = at.load(w) - (nesterov ? momentum * moved + push : moved);
      at.store(moved, v);
      at.store(shrinks ? hn::CopySign(hn::ZeroIfNegative(hn::Abs(updated) - shrink), updated) : updated, w);
    });
  });
}

void SimdDevice::adamStep(const Tensor& weights, const Tensor& gradient, const Tensor& mean,
                          const Tensor& square, const AdamStep& step) {
  const double meanBias = 1 - std::pow(step.beta1, step.step),
               squareBias = 1 - std::pow(step.beta2, step.step);
  forRuns(weights, [&](auto zero, int64_t row, int64_t first, int64_t count) {
    using T = decltype(zero);
    using V = Vector<T>;
    T *const w = weights.row<T>(row) + first, *const m = mean.row<T>(row) + first,
             *const s = square.row<T>(row) + first;
    const T* const g = gradient.row<T>(row) + first;
    const V scale = splat<T>(step.gradientScale), meanGain = splat<T>(1 - step.beta1),
            squareGain = splat<T>(1 - step.beta2);
    const V rate = splat<T>(step.rate / meanBias), unbias = splat<T>(1 / squareBias),
            epsilon = splat<T>(step.epsilon);
    const V kept = splat<T>(1 - step.rate * step.weightDecay);
    forVectors<T>(count, [&](auto at) {
      const V scaled = scale * at.load(g);
      const V newMean = at.load(m) + meanGain * (scaled - at.load(m));
      const V newSquare = at.load(s) + squareGain * (scaled * scaled - at.load(s));
      at.store(newMean, m);
      at.store(newSquare, s);
      at.store(kept * at.load(w) - rate * newMean / (hn::Sqrt(newSquare * unbias) + epsilon), w);
    });
  });
}

}  // namespace lw::cpu::LW_ISA
