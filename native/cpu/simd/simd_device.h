// The CPU back end for the instruction set LW_ISA.
#pragma once

#include <algorithm>

#include "common/device.h"
#include "common/thread_pool.h"

namespace lw::cpu::LW_ISA {

class SimdDevice final : public Device {
 public:
  explicit SimdDevice(int threads) : pool_(threads) {}

  std::string describe() const override;
  void* allocate(size_t bytes) override;
  void release(void* memory, size_t bytes) noexcept override;
  void upload(const void* from, const Tensor& to) override;
  void download(const Tensor& from, void* to) override;
  void pin(void*, size_t) override {}
  void unpin(void*) override {}
  void synchronize() override {}
  bool allowBfloat16(bool isAllowed) override;

  void fill(const Tensor& out, double value) override;
  void scale(const Tensor& x, double factor, const Tensor& out, bool accumulate) override;
  void add(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) override;
  void multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) override;
  void sumInto(const Tensor& x, const Tensor& out, bool accumulate) override;
  void matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
              bool accumulate) override;
  void activate(Activation f, const Tensor& x, const Tensor& bias, const Tensor& out) override;
  void activateBackward(Activation f, const Tensor& y, const Tensor& yGradient, const Tensor& xGradient,
                        bool accumulate) override;
  void gatherRows(const Tensor& x, const Tensor& index, double fill, const Tensor& out) override;
  void scatterAddRows(const Tensor& x, const Tensor& index, const Tensor& out) override;
  void logSoftmax(const Tensor& x, const Tensor& out) override;
  void logSoftmaxBackward(const Tensor& y, const Tensor& yGradient, const Tensor& xGradient,
                          bool accumulate) override;
  void argmax(const Tensor& x, Span<int32_t> out) override;
  void layerNorm(const Tensor& x, double epsilon, const Tensor& out, const Tensor& inverseDeviation) override;
  void layerNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                         const Tensor& xGradient, bool accumulate) override;
  void dropout(const Tensor& x, const Tensor& rowIds, double rate, uint32_t seed, const Tensor& out,
               bool accumulate) override;
  void lstmForward(const LstmForward& pass) override;
  void lstmBackward(const LstmBackward& pass) override;
  void batchNorm(const BatchNormPass& pass) override;
  void batchNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                         const Tensor& xGradient, bool accumulate) override;
  void mixRows(const Tensor& x, const Tensor& index, const Tensor& weights, const Tensor& out,
               bool accumulate) override;
  void mixRowsWeightGradient(const Tensor& x, const Tensor& index, const Tensor& outGradient,
                             const Tensor& weightsGradient, bool accumulate) override;
  void attention(const AttentionPass& pass) override;
  void attentionBackward(const AttentionPass& pass, const Tensor& outGradient,
                         const Tensor& projectedGradient) override;

  double sumOfSquares(const Tensor& x) override;
  void clamp(const Tensor& x, double limit) override;
  void sgdStep(const Tensor& weights, const Tensor& gradient, const Tensor& velocity,
               const SgdStep& step) override;
  void adamStep(const Tensor& weights, const Tensor& gradient, const Tensor& mean, const Tensor& square,
                const AdamStep& step) override;

  void crossEntropy(const Tensor& logits, Span<const int32_t> labels, const Tensor& gradient,
                    Span<double> logProbs, Span<int32_t> best) override;
  void ctc(const CtcBatch& batch) override;
  void lattice(const LatticeBatch& batch) override;
  void forwardBackward(const AcceptorBatch& batch) override;

 private:
  // Below this many elements, handing work to another thread costs more than it saves.
  static constexpr int64_t kElementsPerTask = 1 << 13;

  // Cuts [0, count) into at most one range a thread, at multiples of `granule`, and calls body(first, end) on
  // each.
  template <typename Body>
  void forRanges(int64_t count, int64_t elementsEach, int64_t granule, const Body& body) {
    const int64_t granules = (count + granule - 1) / granule;
    const int64_t tasks =
        std::min({granules, int64_t{pool_.threads()}, 1 + count * elementsEach / kElementsPerTask});
    pool_.forEach(tasks, [&](int64_t task) {
      body(granules * task / tasks * granule, std::min(count, granules * (task + 1) / tasks * granule));
    });
  }

  // Calls body(zero, row) for each row, `zero` being of the tensor's element type.
  template <typename Body>
  void forRows(const Tensor& x, const Body& body) {
    withFloatType(x.type, [&](auto zero) {
      forRanges(x.rows, x.cols, 1, [&](int64_t first, int64_t end) {
        for (int64_t row = first; row < end; ++row) body(zero, row);
      });
    });
  }

  // Calls body(zero, row, firstColumn, count) on runs that cover the tensor. Unlike `forRows`, it shares out
  // a lone row.
  template <typename Body>
  void forRuns(const Tensor& x, const Body& body) {
    if (x.rows != 1) return forRows(x, [&](auto zero, int64_t row) { body(zero, row, 0, x.cols); });
    withFloatType(x.type, [&](auto zero) {
      forRanges(x.cols, 1, 64, [&](int64_t first, int64_t end) { body(zero, 0, first, end - first); });
    });
  }

  template <typename Operation>
  void combine(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate,
               const Operation& operation);
  template <typename Utterance>
  void clearGaps(const std::vector<Utterance>& utterances, const Tensor& out);

  ThreadPool pool_;
  bool usesBfloat16_ = false;
};

// A row in no utterance is a gap. Without gaps nothing needs clearing.
template <typename Utterance>
void SimdDevice::clearGaps(const std::vector<Utterance>& utterances, const Tensor& out) {
  int64_t frames = 0;
  for (const Utterance& utterance : utterances) frames += utterance.rows.frames;
  if (out && frames < out.rows) fill(out, 0);
}

// Zeroes a tensor, which may be absent, on the calling thread.
void clear(const Tensor& out);

}  // namespace lw::cpu::LW_ISA
