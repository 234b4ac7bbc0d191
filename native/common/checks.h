// Checks of every size and index that a kernel is given, done once above the back ends.
// Each function has its kernel's name and arguments, and throws std::invalid_argument.
#pragma once

#include "common/device.h"

namespace lw::check {

void fill(const Tensor& out, double value);
void scale(const Tensor& x, double factor, const Tensor& out, bool accumulate);
void add(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate);
void multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate);
void sumInto(const Tensor& x, const Tensor& out, bool accumulate);
void matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
            bool accumulate);
void activate(Activation f, const Tensor& x, const Tensor& bias, const Tensor& out);
void activateBackward(Activation f, const Tensor& y, const Tensor& yGradient, const Tensor& xGradient,
                      bool accumulate);
void gatherRows(const Tensor& x, const Tensor& index, double fill, const Tensor& out);
void scatterAddRows(const Tensor& x, const Tensor& index, const Tensor& out);
void logSoftmax(const Tensor& x, const Tensor& out);
void logSoftmaxBackward(const Tensor& y, const Tensor& yGradient, const Tensor& xGradient, bool accumulate);
void argmax(const Tensor& x, Span<int32_t> out);
void layerNorm(const Tensor& x, double epsilon, const Tensor& out, const Tensor& inverseDeviation);
void layerNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                       const Tensor& xGradient, bool accumulate);
void dropout(const Tensor& x, const Tensor& rowIds, double rate, uint32_t seed, const Tensor& out,
             bool accumulate);
void lstmForward(const LstmForward& pass);
void lstmBackward(const LstmBackward& pass);
void batchNorm(const BatchNormPass& pass);
void batchNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                       const Tensor& xGradient, bool accumulate);
void mixRows(const Tensor& x, const Tensor& index, const Tensor& weights, const Tensor& out, bool accumulate);
void mixRowsWeightGradient(const Tensor& x, const Tensor& index, const Tensor& outGradient,
                           const Tensor& weightsGradient, bool accumulate);
void attention(const AttentionPass& pass);
void attentionBackward(const AttentionPass& pass, const Tensor& outGradient, const Tensor& projectedGradient);
void sumOfSquares(const Tensor& x);
void clamp(const Tensor& x, double limit);
void sgdStep(const Tensor& weights, const Tensor& gradient, const Tensor& velocity, const SgdStep& step);
void adamStep(const Tensor& weights, const Tensor& gradient, const Tensor& mean, const Tensor& square,
              const AdamStep& step);
void crossEntropy(const Tensor& logits, Span<const int32_t> labels, const Tensor& gradient,
                  Span<double> logProbs, Span<int32_t> best);
void ctc(const CtcBatch& batch);
void lattice(const LatticeBatch& batch);
void forwardBackward(const AcceptorBatch& batch);

// The rules that those are made of.
void isFloat(const char* name, const Tensor& x);
void hasShape(const char* name, const Tensor& x, DataType type, int64_t rows, int64_t cols);
void isLike(const char* name, const Tensor& x, const Tensor& model);
void isAbsentOrLike(const char* name, const Tensor& x, const Tensor& model);
void hasLength(const char* name, int64_t length, int64_t expected);
// Every value is in [least, end).
void allInRange(const char* name, Span<const int32_t> values, int64_t least, int64_t end);

}  // namespace lw::check
