// Probabilities as mantissa * 2^exponent, with both parts doubles.
//
// Log probabilities pay an exp and a log for every sum. Plain ones, rescaled each frame, lose the states that
// matter when scores are peaky and mismatched. These have the range of the first and nearly the speed of the
// second.
#pragma once

#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {

using Doubles = Vector<double>;

// Zero is any number with an exponent this low. It is finite, so that differences of exponents are never NaN.
constexpr double kZeroExponent = -1e200;
// Exponents are exact whole numbers down to here; anything smaller counts as zero.
constexpr double kLeastExponent = -1e15;
constexpr double kLn2 = 0.693147180559945309417;
// Adding this to a small whole number leaves that number in the low bits of the double.
constexpr double kTwoTo52 = 4503599627370496.0;

// For whole exponents up to 1023. Results below 2^-1022 are 0.
HWY_INLINE Doubles powerOfTwo(Doubles exponent) {
  const Doubles biased = hn::Max(exponent, splat<double>(-1023)) + splat<double>(kTwoTo52 + 1023);
  return hn::BitCast(Tag<double>(), hn::ShiftLeft<52>(hn::BitCast(Tag<uint64_t>(), biased)));
}

struct Wide {
  Doubles mantissa;
  Doubles exponent;

  static HWY_INLINE Wide ofLog(Doubles logValue) {
    const Doubles log2 = hn::Max(logValue * splat<double>(1 / kLn2), splat<double>(kZeroExponent));
    const Doubles whole = hn::Floor(log2);
    return {hn::Exp(Tag<double>(), (log2 - whole) * splat<double>(kLn2)), whole};
  }

  HWY_INLINE Wide operator+(const Wide& other) const {
    const Doubles larger = hn::Max(exponent, other.exponent);
    return {mantissa * powerOfTwo(exponent - larger) + other.mantissa * powerOfTwo(other.exponent - larger),
            larger};
  }

  // Brings the mantissa back into [1, 2).
  HWY_INLINE Wide operator*(const Wide& other) const {
    const Tag<uint64_t> bits;
    const Doubles product = mantissa * other.mantissa;
    const Doubles biased = hn::Or(hn::BitCast(Tag<double>(), hn::ShiftRight<52>(hn::BitCast(bits, product))),
                                  splat<double>(kTwoTo52));
    const Doubles fraction =
        hn::And(product, hn::BitCast(Tag<double>(), hn::Set(bits, (uint64_t{1} << 52) - 1)));
    return {hn::Or(fraction, splat<double>(1)),
            exponent + other.exponent + (biased - splat<double>(kTwoTo52 + 1023))};
  }
};

HWY_INLINE Wide choose(hn::Mask<Tag<double>> condition, const Wide& yes, const Wide& no) {
  return {hn::IfThenElse(condition, yes.mantissa, no.mantissa),
          hn::IfThenElse(condition, yes.exponent, no.exponent)};
}

// A borrowed array of wide numbers, with each part contiguous.
struct WideArray {
  double* mantissas;
  double* exponents;

  HWY_INLINE Wide load(int64_t index) const {
    return {hn::LoadU(Tag<double>(), mantissas + index), hn::LoadU(Tag<double>(), exponents + index)};
  }
  HWY_INLINE Wide splatOf(int64_t index) const {
    return {splat<double>(mantissas[index]), splat<double>(exponents[index])};
  }
  HWY_INLINE void store(int64_t index, const Wide& value) const {
    hn::StoreU(value.mantissa, Tag<double>(), mantissas + index);
    hn::StoreU(value.exponent, Tag<double>(), exponents + index);
  }
  void set(int64_t index, double exponent) const {
    mantissas[index] = 1;
    exponents[index] = exponent;
  }
};

}  // namespace lw::cpu::LW_ISA
