// Kernels that work on a row as a whole: softmax, cross entropy and layer normalisation. A team takes each
// row.
#include "cuda/gpu_device.h"
#include "cuda/kernels/reduce.cuh"

namespace lw::cuda {
namespace {

template <typename T>
__device__ int32_t firstColumnOf(T value, const T* x, int64_t cols) {
  int32_t first = INT32_MAX;
  forOwnShare(cols,
              [&](uint32_t col) { first = x[col] == value ? min(first, static_cast<int32_t>(col)) : first; });
  first = acrossTeam(first, LowestIndex());
  return first < cols ? first : 0;  // none is found in a row of NaN
}

template <typename T>
__global__ void logSoftmaxRows(const Tensor x, const Tensor out) {
  const int64_t row = teamIndex();
  if (row >= x.rows) return;
  const T* const in = x.row<T>(row);
  const Normaliser<T> normaliser = teamNormaliser(in, x.cols);
  forOwnShare(x.cols, [&](uint32_t col) { out.row<T>(row)[col] = normaliser.logProbability(in[col]); });
}

template <typename T>
__global__ void logSoftmaxGradients(const Tensor y, const Tensor yGradient, const Tensor xGradient,
                                    bool accumulate) {
  const int64_t row = teamIndex();
  if (row >= y.rows) return;
  const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
  const T sum = teamSum<T>(y.cols, [&](uint32_t col) { return gradient[col]; });
  forOwnShare(y.cols, [&](uint32_t col) {
    writeOrAdd(xGradient.row<T>(row)[col], gradient[col] - exp(output[col]) * sum, accumulate);
  });
}

template <typename T>
__global__ void argmaxRows(const Tensor x, int32_t* out) {
  const int64_t row = teamIndex();
  if (row >= x.rows) return;
  const int32_t best = firstColumnOf(teamLargest(x.row<T>(row), x.cols), x.row<T>(row), x.cols);
  if (threadIdx.x == 0) out[row] = best;
}

template <typename T>
__global__ void crossEntropyRows(const Tensor logits, const int32_t* labels, const Tensor gradient,
                                 double* logProbs, int32_t* bestClasses) {
  const int64_t row = teamIndex();
  if (row >= logits.rows) return;
  const T* const in = logits.row<T>(row);
  const int32_t label = labels[row];
  T logProb = 0;
  int32_t best = -1;
  if (label < 0) {
    teamClearRow<T>(gradient, row);
  } else {
    const Normaliser<T> normaliser = teamNormaliser(in, logits.cols);
    logProb = normaliser.logProbability(in[label]);
    best = firstColumnOf(normaliser.largest, in, logits.cols);
    forOwnShare(gradient.cols, [&](uint32_t col) {
      gradient.row<T>(row)[col] = normaliser.probability(in[col]) - (col == static_cast<uint32_t>(label));
    });
  }
  if (threadIdx.x > 0) return;
  logProbs[row] = logProb;
  bestClasses[row] = best;
}

template <typename T>
__global__ void normaliseRows(const Tensor x, T epsilon, const Tensor out, const Tensor inverseDeviation) {
  const int64_t row = teamIndex();
  if (row >= x.rows) return;
  const T* const in = x.row<T>(row);
  const T mean = teamSum<T>(x.cols, [&](uint32_t col) { return in[col]; }) / x.cols;
  const T variance =
      teamSum<T>(x.cols, [&](uint32_t col) { return (in[col] - mean) * (in[col] - mean); }) / x.cols;
  const T scale = 1 / sqrt(variance + epsilon);
  if (threadIdx.x == 0) *inverseDeviation.row<T>(row) = scale;
  forOwnShare(x.cols, [&](uint32_t col) { out.row<T>(row)[col] = (in[col] - mean) * scale; });
}

template <typename T>
__global__ void normalisationGradients(const Tensor y, const Tensor inverseDeviation, const Tensor yGradient,
                                       const Tensor xGradient, bool accumulate) {
  const int64_t row = teamIndex();
  if (row >= y.rows) return;
  const T *const output = y.row<T>(row), *const gradient = yGradient.row<T>(row);
  const T mean = teamSum<T>(y.cols, [&](uint32_t col) { return gradient[col]; }) / y.cols;
  const T along = teamSum<T>(y.cols, [&](uint32_t col) { return gradient[col] * output[col]; }) / y.cols;
  const T scale = *inverseDeviation.row<T>(row);
  forOwnShare(y.cols, [&](uint32_t col) {
    writeOrAdd(xGradient.row<T>(row)[col], (gradient[col] - mean - output[col] * along) * scale, accumulate);
  });
}

Grid rowsOf(const Tensor& x) { return teamForEach(x.rows, x.cols); }

}  // namespace

void GpuDevice::logSoftmax(const Tensor& x, const Tensor& out) {
  withFloatType(x.type,
                [&](auto zero) { stream_.launch(logSoftmaxRows<decltype(zero)>, rowsOf(x), x, out); });
}

void GpuDevice::logSoftmaxBackward(const Tensor& y, const Tensor& yGradient, const Tensor& xGradient,
                                   bool accumulate) {
  withFloatType(y.type, [&](auto zero) {
    stream_.launch(logSoftmaxGradients<decltype(zero)>, rowsOf(y), y, yGradient, xGradient, accumulate);
  });
}

void GpuDevice::argmax(const Tensor& x, Span<int32_t> out) {
  int32_t* columns = nullptr;
  courier_.layOut([&](Parcel& parcel) { columns = parcel.returned.take<int32_t>(x.rows); });
  withFloatType(x.type,
                [&](auto zero) { stream_.launch(argmaxRows<decltype(zero)>, rowsOf(x), x, columns); });
  courier_.receive();
  courier_.read(columns, out);
}

void GpuDevice::crossEntropy(const Tensor& logits, Span<const int32_t> labels, const Tensor& gradient,
                             Span<double> logProbs, Span<int32_t> best) {
  int32_t *deviceLabels = nullptr, *deviceBest = nullptr;
  double* deviceLogProbs = nullptr;
  courier_.layOut([&](Parcel& parcel) {
    deviceLabels = parcel.sent.take<int32_t>(logits.rows);
    deviceLogProbs = parcel.returned.take<double>(logits.rows);
    deviceBest = parcel.returned.take<int32_t>(logits.rows);
  });
  courier_.write(labels, deviceLabels);
  courier_.send();
  withFloatType(logits.type, [&](auto zero) {
    stream_.launch(crossEntropyRows<decltype(zero)>, rowsOf(logits), logits, deviceLabels, gradient,
                   deviceLogProbs, deviceBest);
  });
  courier_.receive();
  courier_.read(deviceLogProbs, logProbs);
  courier_.read(deviceBest, best);
}

void GpuDevice::layerNorm(const Tensor& x, double epsilon, const Tensor& out,
                          const Tensor& inverseDeviation) {
  withFloatType(x.type, [&](auto zero) {
    using T = decltype(zero);
    stream_.launch(normaliseRows<T>, rowsOf(x), x, static_cast<T>(epsilon), out, inverseDeviation);
  });
}

void GpuDevice::layerNormBackward(const Tensor& y, const Tensor& inverseDeviation, const Tensor& yGradient,
                                  const Tensor& xGradient, bool accumulate) {
  withFloatType(y.type, [&](auto zero) {
    stream_.launch(normalisationGradients<decltype(zero)>, rowsOf(y), y, inverseDeviation, yGradient,
                   xGradient, accumulate);
  });
}

}  // namespace lw::cuda
