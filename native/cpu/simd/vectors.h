// Loops and functions over SIMD vectors.
#pragma once

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace lw::cpu::LW_ISA {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
template <typename T>
constexpr int64_t kLanes = hn::MaxLanes(Tag<T>());

template <typename T>
HWY_INLINE Vector<T> splat(double value) {
  return hn::Set(Tag<T>(), static_cast<T>(value));
}

// One vector's place in a run of elements.
template <typename T>
struct WholeVector {
  int64_t index;

  HWY_INLINE Vector<T> load(const T* run, T = 0) const { return hn::LoadU(Tag<T>(), run + index); }
  HWY_INLINE void store(Vector<T> value, T* run) const { hn::StoreU(value, Tag<T>(), run + index); }
};

// The end of a run goes through the same vector code as the rest, so a result never depends on its position.
template <typename T>
struct PartVector {
  int64_t index;
  int64_t count;

  Vector<T> load(const T* run, T padding = 0) const {
    T lanes[kLanes<T>];
    for (int64_t lane = 0; lane < kLanes<T>; ++lane) lanes[lane] = lane < count ? run[index + lane] : padding;
    return hn::LoadU(Tag<T>(), lanes);
  }
  void store(Vector<T> value, T* run) const {
    T lanes[kLanes<T>];
    hn::StoreU(value, Tag<T>(), lanes);
    std::copy_n(lanes, count, run + index);
  }
};

// Calls body(at) for each vector of a run of `count` elements; `at` loads from and stores to any run at that
// place.
template <typename T, typename Body>
HWY_INLINE void forVectors(int64_t count, const Body& body) {
  int64_t index = 0;
  for (; index + kLanes<T> <= count; index += kLanes<T>) body(WholeVector<T>{index});
  if (index < count) body(PartVector<T>{index, count - index});
}

// Stores compute(at) for each vector of `out`, or adds it.
template <typename T, typename Compute>
HWY_INLINE void writeRun(T* out, int64_t count, bool accumulate, const Compute& compute) {
  if (accumulate) {
    forVectors<T>(count, [&](auto at) { at.store(at.load(out) + compute(at), out); });
  } else {
    forVectors<T>(count, [&](auto at) { at.store(compute(at), out); });
  }
}

// The sum of term(at) over a run. Terms must be 0 in the padding.
template <typename T, typename Term>
HWY_INLINE double sumOver(int64_t count, const Term& term) {
  Vector<T> sum = splat<T>(0);
  forVectors<T>(count, [&](auto at) { sum = sum + term(at); });
  return hn::GetLane(hn::SumOfLanes(Tag<T>(), sum));
}

// Highway's own turns NaN into 0, which would hide a diverging model, and is undefined far above overflow.
template <typename V>
HWY_INLINE V exponential(V x) {
  using T = hn::TFromV<V>;
  const V overflowing = splat<T>(std::is_same_v<T, float> ? 100 : 720);
  return hn::IfThenElse(x == x, hn::Exp(Tag<T>(), hn::Min(x, overflowing)), x);
}

template <typename V>
HWY_INLINE V sigmoid(V x) {
  const V one = splat<hn::TFromV<V>>(1);
  return one / (one + exponential(hn::Neg(x)));
}

template <typename V>
HWY_INLINE V hyperbolicTangent(V x) {
  const V half = sigmoid(x + x);
  return half + half - splat<hn::TFromV<V>>(1);
}

// Ignores NaN on some instruction sets and not on others.
template <typename T>
HWY_INLINE T largestOf(const T* x, int64_t count) {
  Vector<T> largest = splat<T>(-INFINITY);
  forVectors<T>(count, [&](auto at) { largest = hn::Max(at.load(x, -INFINITY), largest); });
  return hn::GetLane(hn::MaxOfLanes(Tag<T>(), largest));
}

// Returns log(sum(exp(x))), and writes factor * softmax(x) to `out` unless that is null.
// The result is NaN for a row with NaN or +infinity in it, or with nothing but -infinity.
template <typename T>
double softmaxRow(const T* x, int64_t count, T* out, double factor = 1) {
  const T largest = largestOf(x, count);
  const Vector<T> shift = splat<T>(largest);
  const double sum = sumOver<T>(count, [&](auto at) {
    const Vector<T> power = exponential(at.load(x, -INFINITY) - shift);
    if (out) at.store(power, out);
    return power;
  });
  const Vector<T> scale = splat<T>(factor / sum);
  if (out) writeRun(out, count, false, [&](auto at) { return at.load(out) * scale; });
  return largest + std::log(sum);
}

}  // namespace lw::cpu::LW_ISA
