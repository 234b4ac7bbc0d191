// Kernels in which each output needs only its own inputs, optimisers included.
#include <cmath>

#include "common/dropout_mask.h"
#include "cuda/gpu_device.h"
#include "cuda/kernels/activations.cuh"
#include "cuda/kernels/each_element.cuh"

namespace lw::cuda {
namespace {

// An element of an operand that repeats.
template <typename T>
__device__ T tiled(const Tensor& x, int64_t row, uint32_t col) {
  const auto cols = static_cast<uint32_t>(x.cols);
  return x.row<T>(x.rows == 1 ? 0 : row)[col < cols ? col : col % cols];
}

template <typename T>
struct Constant {
  T value;
  __device__ T operator()(int64_t, uint32_t) const { return value; }
};

template <typename T>
struct Scaled {
  Tensor x;
  T factor;
  __device__ T operator()(int64_t row, uint32_t col) const { return factor * tiled<T>(x, row, col); }
};

template <typename T>
struct SumOrProduct {
  Tensor a, b;
  bool isProduct;
  __device__ T operator()(int64_t row, uint32_t col) const {
    const T left = tiled<T>(a, row, col), right = tiled<T>(b, row, col);
    return isProduct ? left * right : left + right;
  }
};

template <typename T>
struct Activated {
  Activation f;
  Tensor x, bias;
  __device__ T operator()(int64_t row, uint32_t col) const {
    return activation(f, x.row<T>(row)[col] + (bias ? bias.row<T>(0)[col] : 0));
  }
};

template <typename T>
struct ActivationGradient {
  Activation f;
  Tensor y, yGradient;
  __device__ T operator()(int64_t row, uint32_t col) const {
    return yGradient.row<T>(row)[col] * slopeAtOutput(f, y.row<T>(row)[col]);
  }
};

template <typename T>
struct Gathered {
  Tensor x, index;
  T fill;
  __device__ T operator()(int64_t row, uint32_t col) const {
    const int32_t source = *index.row<int32_t>(row);
    return source >= 0 && source < x.rows ? x.row<T>(source)[col] : fill;
  }
};

template <typename T>
struct DroppedOut {
  Tensor x, rowIds;
  uint32_t seed, threshold;
  T gain;
  __device__ T operator()(int64_t row, uint32_t col) const {
    return x.row<T>(row)[col] * (isKept(dropoutRowKey(seed, rowIds, row), col, threshold) ? gain : 0);
  }
};

template <typename T>
struct Clamped {
  Tensor x;
  T limit;
  __device__ T operator()(int64_t row, uint32_t col) const {
    const T value = x.row<T>(row)[col];
    return fabs(value) > limit ? copysign(limit, value) : value;
  }
};

template <typename T>
struct Sgd {
  Tensor weights, gradient, velocity;
  T gain, decay, momentum, shrink;
  bool nesterov;

  struct State {
    T weight, velocity;
  };
  __device__ State compute(int64_t row, uint32_t col) const {
    const T weight = weights.row<T>(row)[col];
    const T push = gain * gradient.row<T>(row)[col] + decay * weight;
    const T moved = momentum * velocity.row<T>(row)[col] + push;
    const T updated = weight - (nesterov ? momentum * moved + push : moved);
    return {fabs(updated) < shrink ? 0 : updated - copysign(shrink, updated), moved};
  }
  __device__ void store(int64_t row, uint32_t col, const State& state) const {
    weights.row<T>(row)[col] = state.weight;
    velocity.row<T>(row)[col] = state.velocity;
  }
};

template <typename T>
struct Adam {
  Tensor weights, gradient, mean, square;
  T scale, meanGain, squareGain, rate, unbias, epsilon, kept;

  struct State {
    T weight, mean, square;
  };
  __device__ State compute(int64_t row, uint32_t col) const {
    const T scaled = scale * gradient.row<T>(row)[col];
    T m = mean.row<T>(row)[col], s = square.row<T>(row)[col];
    m += meanGain * (scaled - m);
    s += squareGain * (scaled * scaled - s);
    return {kept * weights.row<T>(row)[col] - rate * m / (sqrt(s * unbias) + epsilon), m, s};
  }
  __device__ void store(int64_t row, uint32_t col, const State& state) const {
    weights.row<T>(row)[col] = state.weight;
    mean.row<T>(row)[col] = state.mean;
    square.row<T>(row)[col] = state.square;
  }
};

}  // namespace

void GpuDevice::fill(const Tensor& out, double value) {
  if (out.type != DataType::kInt32) return writeEach<Constant>(stream_, out, false, value);
  forEachElement(stream_, out, Write<int32_t, Constant<int32_t>>{{static_cast<int32_t>(value)}, out, false});
}

void GpuDevice::scale(const Tensor& x, double factor, const Tensor& out, bool accumulate) {
  writeEach<Scaled>(stream_, out, accumulate, x, factor);
}

void GpuDevice::add(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  writeEach<SumOrProduct>(stream_, out, accumulate, a, b, false);
}

void GpuDevice::multiply(const Tensor& a, const Tensor& b, const Tensor& out, bool accumulate) {
  writeEach<SumOrProduct>(stream_, out, accumulate, a, b, true);
}

void GpuDevice::activate(Activation f, const Tensor& x, const Tensor& bias, const Tensor& out) {
  writeEach<Activated>(stream_, out, false, f, x, bias);
}

void GpuDevice::activateBackward(Activation f, const Tensor& y, const Tensor& yGradient,
                                 const Tensor& xGradient, bool accumulate) {
  writeEach<ActivationGradient>(stream_, xGradient, accumulate, f, y, yGradient);
}

void GpuDevice::gatherRows(const Tensor& x, const Tensor& index, double fill, const Tensor& out) {
  writeEach<Gathered>(stream_, out, false, x, index, fill);
}

void GpuDevice::dropout(const Tensor& x, const Tensor& rowIds, double rate, uint32_t seed, const Tensor& out,
                        bool accumulate) {
  writeEach<DroppedOut>(stream_, out, accumulate, x, rowIds, seed, dropoutThreshold(rate), 1 / (1 - rate));
}

void GpuDevice::clamp(const Tensor& x, double limit) { writeEach<Clamped>(stream_, x, false, x, limit); }

void GpuDevice::sgdStep(const Tensor& weights, const Tensor& gradient, const Tensor& velocity,
                        const SgdStep& step) {
  withFloatType(weights.type, [&](auto zero) {
    using T = decltype(zero);
    forEachElement(
        stream_, weights,
        Sgd<T>{weights, gradient, velocity, T(step.rate * step.gradientScale), T(step.rate * step.l2),
               T(step.momentum), T(std::max(step.l1, 0.0)), step.nesterov});
  });
}

void GpuDevice::adamStep(const Tensor& weights, const Tensor& gradient, const Tensor& mean,
                         const Tensor& square, const AdamStep& step) {
  const double meanBias = 1 - std::pow(step.beta1, step.step),
               squareBias = 1 - std::pow(step.beta2, step.step);
  withFloatType(weights.type, [&](auto zero) {
    using T = decltype(zero);
    forEachElement(stream_, weights,
                   Adam<T>{weights, gradient, mean, square, T(step.gradientScale), T(1 - step.beta1),
                           T(1 - step.beta2), T(step.rate / meanBias), T(1 / squareBias), T(step.epsilon),
                           T(1 - step.rate * step.weightDecay)});
  });
}

}  // namespace lw::cuda
