#pragma once

#include <cuda_runtime.h>
#include <math.h>

#include "common/device.h"

namespace lw::cuda {

template <typename T>
__device__ T sigmoid(T x) {
  return 1 / (1 + exp(-x));
}

template <typename T>
__device__ T activation(Activation f, T x) {
  switch (f) {
    case Activation::kSigmoid:
      return sigmoid(x);
    case Activation::kTanh:
      return tanh(x);
    case Activation::kRelu:
      return x < 0 ? 0 : x;
    case Activation::kExp:
      return exp(x);
    default:
      return x;
  }
}

// The derivative of f at the point where it gives y.
template <typename T>
__device__ T slopeAtOutput(Activation f, T y) {
  switch (f) {
    case Activation::kSigmoid:
      return y * (1 - y);
    case Activation::kTanh:
      return 1 - y * y;
    case Activation::kRelu:
      return y > 0 ? 1 : 0;
    case Activation::kExp:
      return y;
    default:
      return 1;
  }
}

}  // namespace lw::cuda
