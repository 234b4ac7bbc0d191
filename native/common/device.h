// What a back end implements. backend/kernels.ts describes each kernel.
#pragma once

#include <string>

#include "common/acceptor.h"
#include "common/sequence.h"
#include "common/tensor.h"

namespace lw {

enum class Activation { kIdentity, kSigmoid, kTanh, kRelu, kExp };

struct LstmPass {
  int64_t channels = 0;
  bool reverse = false;
  Tensor continues;
  Tensor recurrentWeights;
  Tensor gates;
  Tensor cell;
  Tensor initialCell;
};

struct LstmForward : LstmPass {
  Tensor initialHidden;
  Tensor hidden;
  Tensor previousHidden;
};

struct LstmBackward : LstmPass {
  Tensor hiddenGradient;
  Tensor gatesGradient;
};

struct BatchNormPass {
  Tensor x;
  bool training = false;
  double momentum = 0, epsilon = 0;
  Tensor running;
  Tensor out;
  Tensor inverseDeviation;
};

constexpr int kMaxHeadSize = 128;

struct AttentionUtterance {
  RowSpan rows;
};

struct AttentionPass {
  std::vector<AttentionUtterance> utterances;
  int32_t heads = 0;
  Tensor projected;
  Tensor out;
  Tensor logSums;
};

struct SgdStep {
  double gradientScale, rate, momentum;
  bool nesterov;
  double l1, l2;
};

struct AdamStep {
  double gradientScale, rate, beta1, beta2, epsilon, weightDecay, step;
};

// Arguments have passed common/checks.h, so a back end trusts them. One thread uses a device at a time.
// Work may be queued, in order; a call that fills host memory returns only when it has done so.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string describe() const = 0;
  // Never null, even for 0 bytes. Throws DeviceError when memory runs out.
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory, size_t bytes) noexcept = 0;
  // The host side has no padding between rows.
  virtual void upload(const void* from, const Tensor& to) = 0;
  virtual void download(const Tensor& from, void* to) = 0;
  virtual void pin(void* memory, size_t bytes) = 0;
  virtual void unpin(void* memory) = 0;
  virtual void synchronize() = 0;
  // Lets `matmul` round float32 operands to bfloat16, where the hardware gains by it. Returns whether it
  // will.
  virtual bool allowBfloat16(bool isAllowed) = 0;

  virtual void fill(const Tensor& out, double value) = 0;
  virtual void scale(const Tensor& x, double factor, const Tensor& out, bool accumulate) = 0;
  virtual void add(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) = 0;
  virtual void multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) = 0;
  virtual void sumInto(const Tensor& x, const Tensor& out, bool accumulate) = 0;
  virtual void matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
                      bool accumulate) = 0;
  virtual void activate(Activation f, const Tensor& x, const Tensor& bias, const Tensor& out) = 0;
  virtual void activateBackward(Activation f, const Tensor& y, const Tensor& yGradient,
                                const Tensor& xGradient, bool accumulate) = 0;
  virtual void gatherRows(const Tensor& x, const Tensor& index, double fill, const Tensor& out) = 0;
  virtual void scatterAddRows(const Tensor& x, const Tensor& index, const Tensor& out) = 0;
  virtual void logSoftmax(const Tensor& x, const Tensor& out) = 0;
  virtual void logSoftmaxBackward(const Tensor& y, const Tensor& yGradient, const Tensor& xGradient,
                                  bool accumulate) = 0;
  virtual void argmax(const Tensor& x, Span<int32_t> out) = 0;
  virtual void layerNorm(const Tensor& x, double epsilon, const Tensor& out,
                         const Tensor& inverseDeviation) = 0;
  virtual void layerNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                                 const Tensor& xGradient, bool accumulate) = 0;
  virtual void dropout(const Tensor& x, const Tensor& rowIds, double rate, uint32_t seed, const Tensor& out,
                       bool accumulate) = 0;
  virtual void lstmForward(const LstmForward& pass) = 0;
  virtual void lstmBackward(const LstmBackward& pass) = 0;
  virtual void batchNorm(const BatchNormPass& pass) = 0;
  virtual void batchNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                                 const Tensor& xGradient, bool accumulate) = 0;
  virtual void mixRows(const Tensor& x, const Tensor& index, const Tensor& weights, const Tensor& out,
                       bool accumulate) = 0;
  virtual void mixRowsWeightGradient(const Tensor& x, const Tensor& index, const Tensor& outGradient,
                                     const Tensor& weightsGradient, bool accumulate) = 0;
  virtual void attention(const AttentionPass& pass) = 0;
  virtual void attentionBackward(const AttentionPass& pass, const Tensor& outGradient,
                                 const Tensor& projectedGradient) = 0;

  virtual double sumOfSquares(const Tensor& x) = 0;
  virtual void clamp(const Tensor& x, double limit) = 0;
  virtual void sgdStep(const Tensor& weights, const Tensor& gradient, const Tensor& velocity,
                       const SgdStep& step) = 0;
  virtual void adamStep(const Tensor& weights, const Tensor& gradient, const Tensor& mean,
                        const Tensor& square, const AdamStep& step) = 0;

  virtual void crossEntropy(const Tensor& logits, Span<const int32_t> labels, const Tensor& gradient,
                            Span<double> logProbs, Span<int32_t> best) = 0;
  virtual void ctc(const CtcBatch& batch) = 0;
  virtual void lattice(const LatticeBatch& batch) = 0;
  virtual void forwardBackward(const AcceptorBatch& batch) = 0;
};

}  // namespace lw
