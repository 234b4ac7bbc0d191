// Self-attention. Each head of each utterance is a task, which takes its queries a block at a time, so that
// memory grows with an utterance's length and not with its square.
#include "cpu/host_memory.h"
#include "cpu/simd/matmul/matmul.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int64_t kBlockQueries = 128;

// One head's columns of one utterance's rows.
struct Head {
  const AttentionPass& pass;
  RowSpan rows;
  int64_t index;

  Head(const AttentionPass& pass, int64_t task)
      : pass(pass), rows(pass.utterances[task / pass.heads].rows), index(task % pass.heads) {}

  int64_t size() const { return pass.out.cols / pass.heads; }
  double scale() const { return 1 / std::sqrt(static_cast<double>(size())); }
  // `part` is 0 for queries, 1 for keys and 2 for values.
  Tensor of(const Tensor& x, int64_t part = 0) const {
    return rows.of(x).columnRange(part * pass.out.cols + index * size(), size());
  }
  Tensor logSums() const { return rows.of(pass.logSums).columnRange(index, 1); }
};

template <typename T>
Tensor productsWithKeys(const Tensor& queries, const Tensor& keys, Scratch<T>& memory) {
  const Tensor products{memory.take(queries.rows * keys.rows), keys.type, queries.rows, keys.rows, keys.rows};
  multiplyOnThisThread(queries, false, keys, true, products, false);
  return products;
}

template <typename T>
void attend(const Head& head) {
  thread_local Scratch<T> memory;
  const Tensor& projected = head.pass.projected;
  const int64_t frames = head.rows.frames;
  const Vector<T> scale = splat<T>(head.scale());
  for (int64_t first = 0; first < frames; first += kBlockQueries) {
    const int64_t count = std::min(kBlockQueries, frames - first);
    const Tensor weights =
        productsWithKeys(head.of(projected).rowRange(first, count), head.of(projected, 1), memory);
    for (int64_t query = 0; query < count; ++query) {
      T* const row = weights.row<T>(query);
      writeRun(row, frames, false, [&](auto at) { return at.load(row) * scale; });
      *head.logSums().row<T>(first + query) = static_cast<T>(softmaxRow(row, frames, row));
    }
    multiplyOnThisThread(weights, false, head.of(projected, 2), false,
                         head.of(head.pass.out).rowRange(first, count), false);
  }
}

template <typename T>
void attendBackward(const Head& head, const Tensor& outGradient, const Tensor& gradient) {
  thread_local Scratch<T> weightMemory, slopeMemory;
  const Tensor& projected = head.pass.projected;
  const int64_t frames = head.rows.frames;
  const Vector<T> scale = splat<T>(head.scale());
  for (int64_t first = 0; first < frames; first += kBlockQueries) {
    const auto block = [&](const Tensor& x) {
      return head.of(x).rowRange(first, std::min(kBlockQueries, frames - first));
    };
    const Tensor weights = productsWithKeys(block(projected), head.of(projected, 1), weightMemory);
    const Tensor slopes = productsWithKeys(block(outGradient), head.of(projected, 2), slopeMemory);
    for (int64_t query = 0; query < weights.rows; ++query) {
      const T *const out = block(head.pass.out).template row<T>(query), *const outSlope =
                                                                            block(outGradient)
                                                                                .template row<T>(query);
      const Vector<T> mean =
          splat<T>(sumOver<T>(head.size(), [&](auto at) { return at.load(out) * at.load(outSlope); }));
      const Vector<T> logSum = splat<T>(*head.logSums().row<T>(first + query));
      T *const weight = weights.row<T>(query), *const slope = slopes.row<T>(query);
      forVectors<T>(frames, [&](auto at) {
        const Vector<T> share = exponential(at.load(weight) * scale - logSum);
        at.store(share, weight);
        at.store(share * (at.load(slope) - mean) * scale, slope);
      });
    }
    multiplyOnThisThread(slopes, false, head.of(projected, 1), false, block(gradient), false);
    multiplyOnThisThread(slopes, true, block(projected), false, head.of(gradient, 1), first > 0);
    multiplyOnThisThread(weights, true, block(outGradient), false, head.of(gradient, 2), first > 0);
  }
}

}  // namespace

void SimdDevice::attention(const AttentionPass& pass) {
  clearGaps(pass.utterances, pass.out);
  pool_.forEach(pass.utterances.size() * pass.heads, [&](int64_t task) {
    withFloatType(pass.out.type, [&](auto zero) { attend<decltype(zero)>(Head(pass, task)); });
  });
}

void SimdDevice::attentionBackward(const AttentionPass& pass, const Tensor& outGradient,
                                   const Tensor& projectedGradient) {
  clearGaps(pass.utterances, projectedGradient);
  pool_.forEach(pass.utterances.size() * pass.heads, [&](int64_t task) {
    withFloatType(pass.out.type, [&](auto zero) {
      attendBackward<decltype(zero)>(Head(pass, task), outGradient, projectedGradient);
    });
  });
}

}  // namespace lw::cpu::LW_ISA
