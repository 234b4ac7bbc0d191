#include "common/checks.h"

#include "common/error.h"

namespace lw::check {
namespace {

void repeatsOver(const char* name, const Tensor& x, const Tensor& whole) {
  require(x && x.type == whole.type, name, " is missing or has another element type than the other operands");
  const bool tiles = x.cols == whole.cols || (x.cols > 0 && whole.cols % x.cols == 0);
  require(tiles && (x.rows == 1 || x.rows == whole.rows), name, " is ", x.rows, " x ", x.cols,
          ", which does not repeat over ", whole.rows, " x ", whole.cols);
}

void isScores(const char* name, const Tensor& x) {
  isFloat(name, x);
  require(x.cols > 0, name, " has no columns");
}

void isBackwardOf(const Tensor& y, const Tensor& yGradient, const Tensor& xGradient) {
  isFloat("y", y);
  isLike("yGradient", yGradient, y);
  isLike("xGradient", xGradient, y);
}

void lstmPass(const LstmPass& pass) {
  const Tensor& cell = pass.cell;
  isScores("cell", cell);
  require(pass.channels > 0 && cell.rows % pass.channels == 0, cell.rows,
          " rows are no whole number of steps of ", pass.channels, " channels");
  hasShape("continues", pass.continues, DataType::kInt32, cell.rows, 1);
  hasShape("recurrentWeights", pass.recurrentWeights, cell.type, cell.cols, 4 * cell.cols);
  hasShape("gates", pass.gates, cell.type, cell.rows, 4 * cell.cols);
  if (pass.initialCell) hasShape("initialCell", pass.initialCell, cell.type, pass.channels, cell.cols);
}

}  // namespace

void isFloat(const char* name, const Tensor& x) {
  require(x && x.type != DataType::kInt32, name, " must be a float32 or float64 tensor");
}

void hasShape(const char* name, const Tensor& x, DataType type, int64_t rows, int64_t cols) {
  require(x && x.type == type, name, " is missing or has the wrong element type");
  require(x.rows == rows && x.cols == cols, name, " is ", x.rows, " x ", x.cols, " but must be ", rows, " x ",
          cols);
}

void isLike(const char* name, const Tensor& x, const Tensor& model) {
  hasShape(name, x, model.type, model.rows, model.cols);
}

void isAbsentOrLike(const char* name, const Tensor& x, const Tensor& model) {
  if (x) isLike(name, x, model);
}

void hasLength(const char* name, int64_t length, int64_t expected) {
  require(length == expected, name, " has ", length, " entries but must have ", expected);
}

void allInRange(const char* name, Span<const int32_t> values, int64_t least, int64_t end) {
  for (const int32_t value : values) {
    require(value >= least && value < end, name, " holds ", value, ", outside ", least, " to ", end - 1);
  }
}

void fill(const Tensor& out, double value) {
  require(bool(out), "out is missing");
  require(out.type != DataType::kInt32 || (value >= INT32_MIN && value <= INT32_MAX), value, " is no int32");
}

void scale(const Tensor& x, double, const Tensor& out, bool) {
  isFloat("out", out);
  repeatsOver("x", x, out);
}

void add(const Tensor& a, const Tensor& b, const Tensor& out, bool) {
  isFloat("out", out);
  repeatsOver("a", a, out);
  repeatsOver("b", b, out);
}

void multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  add(a, b, out, accumulate);
}

void sumInto(const Tensor& x, const Tensor& out, bool) {
  isFloat("x", x);
  repeatsOver("out", out, x);
}

void matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out, bool) {
  isFloat("out", out);
  const int64_t depth = transposeA ? a.rows : a.cols;
  hasShape("a", a, out.type, transposeA ? depth : out.rows, transposeA ? out.rows : depth);
  hasShape("b", b, out.type, transposeB ? out.cols : depth, transposeB ? depth : out.cols);
}

void activate(Activation, const Tensor& x, const Tensor& bias, const Tensor& out) {
  isFloat("x", x);
  isLike("out", out, x);
  if (bias) hasShape("bias", bias, x.type, 1, x.cols);
}

void activateBackward(Activation, const Tensor& y, const Tensor& yGradient, const Tensor& xGradient, bool) {
  isBackwardOf(y, yGradient, xGradient);
}

void gatherRows(const Tensor& x, const Tensor& index, double, const Tensor& out) {
  isFloat("out", out);
  hasShape("x", x, out.type, x.rows, out.cols);
  hasShape("index", index, DataType::kInt32, out.rows, 1);
}

void scatterAddRows(const Tensor& x, const Tensor& index, const Tensor& out) {
  isFloat("x", x);
  hasShape("out", out, x.type, out.rows, x.cols);
  hasShape("index", index, DataType::kInt32, x.rows, 1);
}

void logSoftmax(const Tensor& x, const Tensor& out) {
  isScores("x", x);
  isLike("out", out, x);
}

void logSoftmaxBackward(const Tensor& y, const Tensor& yGradient, const Tensor& xGradient, bool) {
  isBackwardOf(y, yGradient, xGradient);
}

void argmax(const Tensor& x, Span<int32_t> out) {
  isScores("x", x);
  hasLength("out", out.size, x.rows);
}

void layerNorm(const Tensor& x, double epsilon, const Tensor& out, const Tensor& inverseDeviation) {
  isScores("x", x);
  isLike("out", out, x);
  hasShape("inverseDeviation", inverseDeviation, x.type, x.rows, 1);
  require(epsilon >= 0, "epsilon is ", epsilon, " but must not be negative");
}

void layerNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                       const Tensor& xGradient, bool) {
  isBackwardOf(y, yGradient, xGradient);
  hasShape("inverseDeviation", inverseDeviation, y.type, y.rows, 1);
}

void dropout(const Tensor& x, const Tensor& rowIds, double rate, uint32_t, const Tensor& out, bool) {
  isFloat("x", x);
  isLike("out", out, x);
  if (rowIds) hasShape("rowIds", rowIds, DataType::kInt32, x.rows, 1);
  require(rate >= 0 && rate < 1, "the rate is ", rate, " but must be at least 0 and below 1");
}

void lstmForward(const LstmForward& pass) {
  lstmPass(pass);
  isLike("hidden", pass.hidden, pass.cell);
  isLike("previousHidden", pass.previousHidden, pass.cell);
  isAbsentOrLike("initialHidden", pass.initialHidden,
                 {nullptr, pass.cell.type, pass.channels, pass.cell.cols});
}

void lstmBackward(const LstmBackward& pass) {
  lstmPass(pass);
  isLike("hiddenGradient", pass.hiddenGradient, pass.cell);
  isLike("gatesGradient", pass.gatesGradient, pass.gates);
}

void batchNorm(const BatchNormPass& pass) {
  isFloat("x", pass.x);
  isLike("out", pass.out, pass.x);
  hasShape("running", pass.running, pass.x.type, 2, pass.x.cols);
  hasShape("inverseDeviation", pass.inverseDeviation, pass.x.type, 1, pass.x.cols);
}

void batchNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                       const Tensor& xGradient, bool) {
  isBackwardOf(y, yGradient, xGradient);
  hasShape("inverseDeviation", inverseDeviation, y.type, 1, y.cols);
}

void mixRows(const Tensor& x, const Tensor& index, const Tensor& weights, const Tensor& out, bool) {
  isFloat("out", out);
  hasShape("x", x, out.type, x.rows, out.cols);
  hasShape("index", index, DataType::kInt32, out.rows, index.cols);
  if (weights) hasShape("weights", weights, out.type, index.cols, out.cols);
}

void mixRowsWeightGradient(const Tensor& x, const Tensor& index, const Tensor& outGradient,
                           const Tensor& weightsGradient, bool accumulate) {
  isFloat("weightsGradient", weightsGradient);
  mixRows(x, index, weightsGradient, outGradient, accumulate);
}

void sumOfSquares(const Tensor& x) { isFloat("x", x); }

void clamp(const Tensor& x, double limit) {
  isFloat("x", x);
  require(limit >= 0, "the limit is ", limit, " but must not be negative");
}

void sgdStep(const Tensor& weights, const Tensor& gradient, const Tensor& velocity, const SgdStep&) {
  isFloat("weights", weights);
  isLike("gradient", gradient, weights);
  isLike("velocity", velocity, weights);
}

void adamStep(const Tensor& weights, const Tensor& gradient, const Tensor& mean, const Tensor& square,
              const AdamStep& step) {
  isFloat("weights", weights);
  isLike("gradient", gradient, weights);
  isLike("mean", mean, weights);
  isLike("square", square, weights);
  require(step.step >= 1, "steps count from 1");
}

void crossEntropy(const Tensor& logits, Span<const int32_t> labels, const Tensor& gradient,
                  Span<double> logProbs, Span<int32_t> best) {
  isScores("logits", logits);
  isAbsentOrLike("gradient", gradient, logits);
  hasLength("labels", labels.size, logits.rows);
  hasLength("logProbs", logProbs.size, logits.rows);
  hasLength("best", best.size, logits.rows);
  allInRange("labels", labels, -1, logits.cols);
}

}  // namespace lw::check
