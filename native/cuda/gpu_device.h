// All work goes to one stream, in order. The host waits only in calls that return data.
#pragma once

#include "common/device.h"
#include "common/thread_pool.h"
#include "cuda/host/courier.h"
#include "cuda/host/cublas.h"
#include "cuda/host/transfers.h"

namespace lw::cuda {

class GpuDevice final : public Device {
 public:
  GpuDevice(const GpuInfo& gpu, int threads, const Options& options);
  ~GpuDevice() override;

  std::string describe() const override;
  void* allocate(size_t bytes) override { return pool_.allocate(bytes); }
  void release(void* memory, size_t bytes) noexcept override { pool_.release(memory, bytes); }
  void upload(const void* from, const Tensor& to) override { transfers_.upload(from, to); }
  void download(const Tensor& from, void* to) override { transfers_.download(from, to); }
  void pin(void* memory, size_t bytes) override { transfers_.pin(memory, bytes); }
  void unpin(void* memory) override { transfers_.unpin(memory); }
  void synchronize() override { stream_.synchronize(); }
  bool allowBfloat16(bool isAllowed) override { return cublas_ && (cublas_->usesBfloat16 = isAllowed); }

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
  const std::string name_;
  const int multiprocessors_;
  Stream stream_;
  MemoryPool pool_;
  Transfers transfers_;
  Courier courier_;
  std::unique_ptr<Cublas> cublas_;  // null if it is missing
  ThreadPool hostThreads_;
};

}  // namespace lw::cuda
