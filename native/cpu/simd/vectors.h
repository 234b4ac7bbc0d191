// Loops and functions over SIMD vectors.
#pragma once

#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <utility>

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

// Calls body(0) to body(Count - 1) with no loop, so that arrays indexed by them can live in registers.
template <typename Body, int... Index>
HWY_INLINE void unrolled(const Body& body, std::integer_sequence<int, Index...>) {
  (body(std::integral_constant<int, Index>()), ...);
}
template <int Count, typename Body>
HWY_INLINE void unrolled(const Body& body) {
  unrolled(body, std::make_integer_sequence<int, Count>());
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

// Folds term(at) over a run, in four chains so that no step waits for the one before.
template <typename T, typename Term, typename Fold>
HWY_INLINE Vector<T> foldOver(int64_t count, Vector<T> neutral, const Term& term, const Fold& fold) {
  Vector<T> a = neutral, b = neutral, c = neutral, d = neutral;
  int64_t index = 0;
  for (; index + 4 * kLanes<T> <= count; index += 4 * kLanes<T>) {
    a = fold(term(WholeVector<T>{index}), a);
    b = fold(term(WholeVector<T>{index + kLanes<T>}), b);
    c = fold(term(WholeVector<T>{index + 2 * kLanes<T>}), c);
    d = fold(term(WholeVector<T>{index + 3 * kLanes<T>}), d);
  }
  for (; index + kLanes<T> <= count; index += kLanes<T>) a = fold(term(WholeVector<T>{index}), a);
  if (index < count) b = fold(term(PartVector<T>{index, count - index}), b);
  return fold(fold(a, b), fold(c, d));
}

// The sum of term(at) over a run. Terms must be 0 in the padding.
template <typename T, typename Term>
HWY_INLINE double sumOver(int64_t count, const Term& term) {
  const auto add = [](Vector<T> x, Vector<T> y) { return x + y; };
  return hn::GetLane(hn::SumOfLanes(Tag<T>(), foldOver<T>(count, splat<T>(0), term, add)));
}

// Highway's own turns NaN into 0, which would hide a diverging model, and is undefined far above overflow.
HWY_INLINE Vector<double> exponential(Vector<double> x) {
  return hn::IfThenElse(x == x, hn::Exp(Tag<double>(), hn::Min(x, splat<double>(720))), x);
}

// Half the work of Highway's, and within a relative 3e-7. It is 0 below -87.
HWY_INLINE Vector<float> exponential(Vector<float> x) {
  const auto number = splat<float>;
  const Vector<float> bounded = hn::Max(hn::Min(x, number(89)), number(-87.3));
  // exp(x) = 2^(n - 1) * 2 exp(r), as 2^n itself may overflow. The sum rounds x / ln 2 to n, and leaves the
  // exponent field of 2^(n - 1) in its low bits.
  const Vector<float> rounder = number(0x1.8p23 + 126);
  const Vector<float> shifted = hn::MulAdd(bounded, number(1.4426950408889634), rounder),
                      n = shifted - rounder;
  const auto power = hn::BitCast(Tag<float>(), hn::ShiftLeft<23>(hn::BitCast(Tag<uint32_t>(), shifted)));
  // ln 2 is taken in two parts, the first short enough for its product to be exact.
  const Vector<float> r =
      hn::NegMulAdd(n, number(-2.1219444005469057e-4), hn::NegMulAdd(n, number(0.693359375), bounded));
  // A minimax fit of 2 exp(r) for |r| <= ln 2 / 2, summed in pairs to keep the chain of dependent steps
  // short.
  const Vector<float> square = r * r, linear = hn::MulAdd(r, number(2), number(2)),
                      low = hn::MulAdd(r, number(0.333342294), number(0.999984632)),
                      high = hn::MulAdd(r, number(0.0166250178), number(0.0837802798));
  return hn::IfThenElse(x == x, hn::MulAdd(hn::MulAdd(high, square, low), square, linear) * power, x);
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
  const auto term = [&](auto at) { return at.load(x, -INFINITY); };
  const auto larger = [](Vector<T> a, Vector<T> b) { return hn::Max(a, b); };
  return hn::GetLane(hn::MaxOfLanes(Tag<T>(), foldOver<T>(count, splat<T>(-INFINITY), term, larger)));
}

// The place of the first element whose lane `test` sets, or `count`. `test` gives a mask for a vector.
template <typename T, typename Test>
HWY_INLINE int64_t findIn(const T* x, int64_t count, const Test& test) {
  int64_t index = 0;
  for (; index + kLanes<T> <= count; index += kLanes<T>) {
    const int64_t lane = hn::FindFirstTrue(Tag<T>(), test(WholeVector<T>{index}.load(x)));
    if (lane >= 0) return index + lane;
  }
  while (index < count && hn::AllFalse(Tag<T>(), test(splat<T>(x[index])))) ++index;
  return index;
}

// Whether no score is NaN or +infinity.
template <typename T>
bool areUsable(const T* scores, int64_t count) {
  return findIn(scores, count, [](Vector<T> x) { return hn::Not(x < splat<T>(INFINITY)); }) == count;
}

// Returns log(sum(exp(x))), and writes factor * softmax(x) to `out` unless that is null.
// The result is NaN for a row with NaN or +infinity in it, or with nothing but -infinity.
// The runs `upcoming`, where they are not null, are fetched into the cache meanwhile.
template <typename T>
double softmaxRow(const T* x, int64_t count, T* out, double factor = 1,
                  std::array<const T*, 2> upcoming = {}) {
  const T largest = largestOf(x, count);
  const Vector<T> shift = splat<T>(largest);
  // One chain of sums is enough here: the exponential takes longer than an addition, and needs the registers.
  Vector<T> sums = splat<T>(0);
  forVectors<T>(count, [&](auto at) {
    const Vector<T> power = exponential(at.load(x, -INFINITY) - shift);
    if (out) at.store(power, out);
    for (const T* run : upcoming) hwy::Prefetch((run ? run : x) + at.index);
    sums = sums + power;
  });
  const double sum = hn::GetLane(hn::SumOfLanes(Tag<T>(), sums));
  const Vector<T> scale = splat<T>(factor / sum);
  if (out) writeRun(out, count, false, [&](auto at) { return at.load(out) * scale; });
  return largest + std::log(sum);
}

}  // namespace lw::cpu::LW_ISA
