// The innermost part of a matrix product: a tile of the result, held in registers from first term to last.
#pragma once

#include <hwy/cache_control.h>

#include <array>
#include <utility>

#include "cpu/simd/matmul/bfloat16.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {

// A tile takes kTileRows * kTileVectors registers, a row of the right operand kTileVectors, and the left one
// more.
constexpr bool kHas32Registers = HWY_ARCH_X86 ? HWY_TARGET < HWY_AVX2 : HWY_TARGET != HWY_SCALAR;
constexpr int kTileRows = kHas32Registers ? 8 : 6;
constexpr int kTileVectors = kHas32Registers ? 3 : 2;
// Where Highway has no vectors, the compiler makes its own of 16 bytes from plain loops.
template <typename T>
constexpr int64_t kTileLanes = HWY_TARGET == HWY_SCALAR ? 16 / sizeof(T) : kLanes<T>;
template <typename T>
constexpr int64_t kTileColumns = kTileVectors* kTileLanes<T>;

template <typename T>
struct Tile {
  const T* left[kTileRows];  // each row's first element
  int64_t leftStep;          // from one element of a row to the next
  const T* panel;            // the right operand: [depth, kTileColumns], padded with zeros
  int64_t depth;             // at least 1
  T* out[kTileRows];
  int64_t firstColumn, columns;
  bool accumulate;
};

#if HWY_TARGET == HWY_SCALAR
template <typename T, bool IsPaired, int Rows, int Vectors>
HWY_FLATTEN void multiplyTile(const Tile<T>& tile) {
  T sums[Rows][Vectors * kTileLanes<T>] = {};
  for (int64_t k = 0; k < tile.depth; ++k) {
    const T* const right = tile.panel + k * kTileColumns<T>;
    unrolled<Rows>([&](auto row) {
      const T factor = tile.left[row][k * tile.leftStep];
      unrolled<Vectors>([&](auto vector) {
        // Unrolled first, this loop would no longer be recognised as one vector.
        HWY_UNROLL(1)
        for (int lane = 0; lane < kTileLanes<T>; ++lane)
          sums[row][vector * kTileLanes<T> + lane] += factor * right[vector * kTileLanes<T> + lane];
      });
    });
  }
  for (int row = 0; row < Rows; ++row) {
    T* const out = tile.out[row] + tile.firstColumn;
    for (int column = 0; column < tile.columns; ++column)
      out[column] = tile.accumulate ? out[column] + sums[row][column] : sums[row][column];
  }
}
#else
template <typename T, bool IsPaired, int Rows, int Vectors>
HWY_FLATTEN void multiplyTile(const Tile<T>& tile) {
  const Tag<T> tag;
  Vector<T> sums[Rows][Vectors];
  const T* left[Rows];
  unrolled<Rows>([&](auto row) {
    left[row] = tile.left[row];
    unrolled<Vectors>([&](auto vector) {
      sums[row][vector] = hn::Zero(tag);
      hwy::Prefetch(tile.out[row] + tile.firstColumn + vector * kLanes<T>);
    });
  });

  const int64_t step = tile.leftStep;
  const T *panel = tile.panel, *const end = panel + tile.depth * kTileColumns<T>;
  int64_t at = 0;
  do {
    Vector<T> right[Vectors];
    unrolled<Vectors>([&](auto vector) { right[vector] = hn::Load(tag, panel + vector * kLanes<T>); });
    unrolled<Rows>([&](auto row) {
      const Vector<T> factor = hn::Set(tag, left[row][at]);
      unrolled<Vectors>([&](auto vector) {
        if constexpr (IsPaired) {
          sums[row][vector] = addPairProducts(factor, right[vector], sums[row][vector]);
        } else {
          sums[row][vector] = hn::MulAdd(factor, right[vector], sums[row][vector]);
        }
      });
    });
    at += step;
    panel += kTileColumns<T>;
  } while (panel != end);

  const bool accumulate = tile.accumulate;
  const int64_t firstColumn = tile.firstColumn, inLast = tile.columns - (Vectors - 1) * kLanes<T>;
  unrolled<Rows>([&](auto row) {
    T* const out = tile.out[row] + firstColumn;
    unrolled<Vectors>([&](auto vector) {
      const Vector<T> sum = sums[row][vector];
      const auto put = [&](auto place) { place.store(accumulate ? place.load(out) + sum : sum, out); };
      if (vector + 1 < Vectors || inLast == kLanes<T>) {
        put(WholeVector<T>{vector * kLanes<T>});
      } else {
        put(PartVector<T>{vector * kLanes<T>, inLast});
      }
    });
  });
}
#endif

template <typename T, bool IsPaired, int... Shape>
constexpr auto tileKernels(std::integer_sequence<int, Shape...>) {
  return std::array{&multiplyTile<T, IsPaired, 1 + Shape / kTileVectors, 1 + Shape % kTileVectors>...};
}

// Takes any tile of up to kTileRows by kTileColumns.
template <bool IsPaired, typename T>
void multiplyTile(const Tile<T>& tile, int64_t rows) {
  static constexpr auto kernels =
      tileKernels<T, IsPaired>(std::make_integer_sequence<int, kTileRows * kTileVectors>());
  kernels[(rows - 1) * kTileVectors + (tile.columns - 1) / kTileLanes<T>](tile);
}

}  // namespace lw::cpu::LW_ISA
