// Products in bfloat16 with float32 sums. Two neighbouring terms of each sum are rounded into one 32-bit
// word, and the words then go through the float32 product's packing and tiles, at half the depth.
#pragma once

#include "cpu/simd/vectors.h"

// The instructions are written as assembly, so that the file around them still runs where they are missing.
#if HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2 && defined(__GNUC__)
#define LW_BFLOAT16_X86 1
#elif HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE && defined(__linux__)
#define LW_BFLOAT16_ARM 1
#include <sys/auxv.h>
#endif

namespace lw::cpu::LW_ISA {

#if defined(LW_BFLOAT16_X86)
constexpr bool kCompilesBfloat16 = true;
inline bool hasBfloat16() { return __builtin_cpu_supports("avx512bf16"); }

// sum + a.low * b.low + a.high * b.high, in each lane.
HWY_INLINE Vector<float> addPairProducts(Vector<float> a, Vector<float> b, Vector<float> sum) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  return sum;
}

// The 32 elements of `first` and `second`, rounded, in order.
HWY_INLINE __m512i roundBoth(Vector<float> first, Vector<float> second) {
  __m512i rounded;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(rounded) : "v"(first.raw), "v"(second.raw));
  return rounded;
}

// The first `count` lanes, which may be none or all.
HWY_INLINE __mmask16 firstLanes(int64_t count) { return (1U << std::clamp<int64_t>(count, 0, 16)) - 1; }

HWY_INLINE Vector<float> loadFirst(const float* x, int64_t count) {
  return Vector<float>{_mm512_maskz_loadu_ps(firstLanes(count), x)};
}

// Word i is elements 2i and 2i + 1.
inline void pairNeighbours(const float* x, int64_t count, float* words) {
  for (int64_t at = 0; at < count; at += 32) {
    _mm512_mask_storeu_epi32(
        words + at / 2, firstLanes((count - at + 1) / 2),
        roundBoth(loadFirst(x + at, count - at), loadFirst(x + at + 16, count - at - 16)));
  }
}

// Word i is element i of each row. A null `second` is zeros.
inline void pairRows(const float* first, const float* second, int64_t count, float* words) {
  const hn::ScalableTag<uint32_t> tag;
  const auto lane = hn::Iota(tag, 0);
  const __m512i order = hn::Or(lane, hn::ShiftLeft<16>(lane + hn::Set(tag, 16))).raw;
  for (int64_t at = 0; at < count; at += 16) {
    const __m512i rounded = roundBoth(loadFirst(first + at, count - at),
                                      second ? loadFirst(second + at, count - at) : splat<float>(0));
    _mm512_mask_storeu_epi32(words + at, firstLanes(count - at), _mm512_permutexvar_epi16(order, rounded));
  }
}
#elif defined(LW_BFLOAT16_ARM)
constexpr bool kCompilesBfloat16 = true;
inline bool hasBfloat16() {
  constexpr unsigned long kHwcap2Bf16 = 1 << 14;
  return getauxval(AT_HWCAP2) & kHwcap2Bf16;
}

HWY_INLINE Vector<float> addPairProducts(Vector<float> a, Vector<float> b, Vector<float> sum) {
  asm(".arch armv8.2-a+bf16\n bfdot %0.4s, %1.8h, %2.8h" : "+w"(sum.raw) : "w"(a.raw), "w"(b.raw));
  return sum;
}

// Word i is element i of each, rounded.
HWY_INLINE Vector<float> roundPairs(Vector<float> first, Vector<float> second) {
  asm(".arch armv8.2-a+bf16\n bfcvtn %0.4h, %0.4s\n bfcvtn %1.4h, %1.4s\n zip1 %0.8h, %0.8h, %1.8h"
      : "+&w"(first.raw), "+&w"(second.raw));
  return first;
}

inline void pairNeighbours(const float* x, int64_t count, float* words) {
  int64_t at = 0;
  for (; at + 8 <= count; at += 8) {
    const float32x4x2_t both = vld2q_f32(x + at);
    WholeVector<float>{at / 2}.store(roundPairs(Vector<float>(both.val[0]), Vector<float>(both.val[1])),
                                     words);
  }
  if (at < count) {
    const Vector<float> low = PartVector<float>{at, count - at}.load(x),
                        high = PartVector<float>{at + 4, count - at - 4}.load(x);
    PartVector<float>{at / 2, (count - at + 1) / 2}.store(
        roundPairs(hn::ConcatEven(Tag<float>(), high, low), hn::ConcatOdd(Tag<float>(), high, low)), words);
  }
}

inline void pairRows(const float* first, const float* second, int64_t count, float* words) {
  writeRun(words, count, false,
           [&](auto at) { return roundPairs(at.load(first), second ? at.load(second) : splat<float>(0)); });
}
#else
constexpr bool kCompilesBfloat16 = false;
inline bool hasBfloat16() { return false; }
template <typename V>
V addPairProducts(V a, V b, V sum);
template <typename T>
void pairNeighbours(const T* x, int64_t count, T* words);
template <typename T>
void pairRows(const T* first, const T* second, int64_t count, T* words);
#endif

// How a product holds its operands: as they are, or with two terms of each sum in an element.
template <typename T, bool IsPaired = false>
struct Terms {
  using Element = T;
  static constexpr bool kIsPaired = IsPaired;
  static constexpr int64_t kEach = IsPaired ? 2 : 1;
  static constexpr int64_t depthOf(int64_t terms) { return (terms + kEach - 1) / kEach; }
};
using Bfloat16Terms = Terms<float, kCompilesBfloat16>;

}  // namespace lw::cpu::LW_ISA
