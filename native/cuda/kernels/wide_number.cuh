// Probabilities as mantissa * 2^exponent, with an integer exponent.
//
// A float32 log probability near -1000 has four decimals left, and every sum of two costs an exp and a log.
// These keep all of T's digits at any size, add in a few plain instructions, and need no float64 for float32
// logits, which consumer GPUs run at a 64th of the rate.
#pragma once

#include <cuda_runtime.h>
#include <math.h>

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace lw::cuda {

// Exponents stop falling here, so three of them add up without overflow.
constexpr int32_t kZeroExponent = -(1 << 29);
// Anything below this counts as zero: about exp(-1.9e8).
constexpr int32_t kLeastExponent = kZeroExponent / 2;
constexpr double kLn2 = 0.693147180559945309417;

template <typename T>
struct alignas(2 * sizeof(T)) Wide {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr int32_t kBias = std::numeric_limits<T>::max_exponent - 1;

  T mantissa;  // at least 1; below 2 after a product
  int32_t exponent;

  __device__ static Wide zero() { return {1, kZeroExponent}; }
  __device__ static Wide one() { return {1, 0}; }

  // NaN gives zero.
  __device__ static Wide ofLog(T logValue) {
    const T power = fmin(fmax(logValue * T(1 / kLn2), T(kZeroExponent)), T(-kLeastExponent)),
            whole = floor(power);
    return {exp2(power - whole), static_cast<int32_t>(whole)};
  }

  // 0 below T's range.
  __device__ static T powerOfTwo(int32_t power) {
    return ofBits(Bits(max(power + kBias, 0)) << kFractionBits);
  }

  __device__ bool isZero() const { return exponent < kLeastExponent; }
  __device__ double logarithm() const {
    return isZero() ? -INFINITY : log(double{mantissa}) + exponent * kLn2;
  }

  __device__ Wide operator+(const Wide& other) const {
    const int32_t larger = max(exponent, other.exponent);
    return {mantissa * powerOfTwo(exponent - larger) + other.mantissa * powerOfTwo(other.exponent - larger),
            larger};
  }

  __device__ Wide operator*(const Wide& other) const {
    const T product = mantissa * other.mantissa;
    Bits bits;
    memcpy(&bits, &product, sizeof bits);
    const int32_t carried = static_cast<int32_t>(bits >> kFractionBits) - kBias;
    return {ofBits((bits & ((Bits{1} << kFractionBits) - 1)) | Bits{kBias} << kFractionBits),
            max(exponent + other.exponent + carried, int32_t{kZeroExponent})};
  }

  // Both mantissas must be below 2.
  __device__ bool operator>(const Wide& other) const {
    return exponent > other.exponent || (exponent == other.exponent && mantissa > other.mantissa);
  }

 private:
  __device__ static T ofBits(Bits bits) {
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
  }
};

}  // namespace lw::cuda
