// Rearranges a matrix product's operands into panels: narrow strips, each [depth, Width] and contiguous.
#pragma once

#include <cstring>

#include "common/tensor.h"
#include "cpu/host_memory.h"
#include "cpu/simd/matmul/bfloat16.h"

namespace lw::cpu::LW_ISA {

// Some rows of a matrix: those that `listed` names or, if it is null, consecutive ones.
struct RowChoice {
  const int64_t* listed;
  int64_t first, count;

  int64_t operator[](int64_t index) const { return listed ? listed[first + index] : first + index; }
  RowChoice range(int64_t from, int64_t length) const { return {listed, first + from, length}; }
};

// Elements from one panel to the next. An odd number of cache lines spreads the panels over the cache's sets.
template <typename T>
int64_t panelPitch(int64_t depth, int64_t width) {
  constexpr int64_t kLine = 64 / sizeof(T);
  return ((depth * width + kLine - 1) / kLine | 1) * kLine;
}

template <typename T>
void prefetchRun(const T* x, int64_t count) {
  for (int64_t at = 0; at < count; at += 64 / sizeof(T)) hwy::Prefetch(x + at);
}

// Cuts the chosen rows of x into panels of Width columns.
template <typename Form, int64_t Width, typename T>
void packColumns(const Tensor& x, const RowChoice& rows, T* panels) {
  thread_local Scratch<T> memory;
  T* const line = memory.take(Form::kIsPaired ? x.cols : 0);
  const int64_t pitch = panelPitch<T>(Form::depthOf(rows.count), Width);
  const int64_t whole = x.cols / Width, rest = x.cols % Width;
  for (int64_t k = 0; k < rows.count; k += Form::kEach) {
    const T* from = x.row<T>(rows[k]);
    T* to = panels + k / Form::kEach * Width;
    // Each row's part is too short for the processor to learn to fetch it ahead.
    for (int64_t ahead = 8; ahead < 8 + Form::kEach; ++ahead)
      prefetchRun(x.row<T>(rows[std::min(k + ahead, rows.count - 1)]), x.cols);
    if constexpr (Form::kIsPaired) {
      pairRows(from, k + 1 < rows.count ? x.row<T>(rows[k + 1]) : nullptr, x.cols, line);
      from = line;
    }
    for (int64_t panel = 0; panel < whole; ++panel, from += Width, to += pitch)
      std::memcpy(to, from, Width * sizeof(T));
    if (rest > 0) std::fill_n(std::copy_n(from, rest, to), Width - rest, T{0});
  }
}

// Turns four rows of x into four columns of a panel. Returns how many of their elements it has done.
template <typename T, int64_t Width>
int64_t transposeFourRows([[maybe_unused]] const Tensor& x, [[maybe_unused]] T* panel) {
  int64_t k = 0;
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, float>) {
    const hn::FixedTag<float, 4> tag;
    const T* const from = x.row<T>(0);
    for (const int64_t stride = x.stride, end = x.cols - 3; k < end; k += 4) {
      // A line of each of the next four rows in turn. Past the matrix's end it is harmless.
      hwy::Prefetch(from + (4 + k / 4 % 4) * stride + k);
      const auto a = hn::LoadU(tag, from + k), b = hn::LoadU(tag, from + stride + k),
                 c = hn::LoadU(tag, from + 2 * stride + k), d = hn::LoadU(tag, from + 3 * stride + k);
      const auto acLow = hn::InterleaveLower(tag, a, c), acHigh = hn::InterleaveUpper(tag, a, c),
                 bdLow = hn::InterleaveLower(tag, b, d), bdHigh = hn::InterleaveUpper(tag, b, d);
      hn::StoreU(hn::InterleaveLower(tag, acLow, bdLow), tag, panel + k * Width);
      hn::StoreU(hn::InterleaveUpper(tag, acLow, bdLow), tag, panel + (k + 1) * Width);
      hn::StoreU(hn::InterleaveLower(tag, acHigh, bdHigh), tag, panel + (k + 2) * Width);
      hn::StoreU(hn::InterleaveUpper(tag, acHigh, bdHigh), tag, panel + (k + 3) * Width);
    }
  }
#endif
  return k;
}

// Cuts the transpose of x into panels of Width columns.
template <typename T, int64_t Width>
void packTransposed(const Tensor& x, T* panels) {
  const int64_t pitch = panelPitch<T>(x.cols, Width);
  if (x.rows % Width != 0) std::fill_n(panels + x.rows / Width * pitch, x.cols * Width, T{0});
  for (int64_t row = 0; row < x.rows;) {
    T* const to = panels + row / Width * pitch + row % Width;
    const int64_t rows = Width % 4 == 0 && row + 4 <= x.rows ? 4 : 1;
    const int64_t done = rows == 4 ? transposeFourRows<T, Width>(x.rowRange(row, 4), to) : 0;
    for (int64_t column = 0; column < rows; ++column, ++row) {
      for (int64_t k = done; k < x.cols; ++k) to[k * Width + column] = x.row<T>(row)[k];
    }
  }
}

// x with the neighbours in each row paired, if that is the form.
template <typename Form, typename T>
Tensor alongRowsIn(const Tensor& x, Scratch<T>& memory) {
  if constexpr (Form::kIsPaired) {
    const int64_t cols = Form::depthOf(x.cols), pitch = panelPitch<T>(1, cols);
    const Tensor words{memory.take(x.rows * pitch), x.type, x.rows, cols, pitch};
    for (int64_t row = 0; row < x.rows; ++row) {
      prefetchRun(x.row<T>(std::min(row + 4, x.rows - 1)), x.cols);
      pairNeighbours(x.row<T>(row), x.cols, words.row<T>(row));
    }
    return words;
  }
  return x;
}

}  // namespace lw::cpu::LW_ISA
