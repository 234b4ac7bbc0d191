// Eigen is column-major, so it is given the transposed problem: our right operand is its left.
// Its inner kernels are called directly, so that the packing buffers are ours and outlive the call.
#include "cpu/simd/matmul.h"

#include <Eigen/Core>

#include "cpu/simd/simd_device.h"

namespace lw::cpu::LW_ISA {
namespace {

namespace ei = Eigen::internal;
using Eigen::Index;

// A block of the left operand, kBlockRows x kBlockDepth, stays in the L2 cache while the right one streams
// past.
constexpr int64_t kBlockDepth = 288;
constexpr int64_t kBlockRows = 192;
constexpr int64_t kBlockColumns = 1536;
// Multiples of the kernel's tile on every instruction set.
constexpr int64_t kRowGranule = 4;
constexpr int64_t kColumnGranule = 48;

// The size of the fewest equal blocks of at most `most`, rounded up to `granule`.
int64_t evenBlock(int64_t count, int64_t most, int64_t granule) {
  const int64_t blocks = (count + most - 1) / most;
  return ((count + blocks - 1) / blocks + granule - 1) / granule * granule;
}

template <typename T, int Order>
using Mapper = ei::const_blas_data_mapper<T, Index, Order>;

template <typename T, int Order>
void packRight(T* block, const Tensor& b, Index firstDepth, Index depth, Index columns) {
  using Traits = ei::gebp_traits<T, T>;
  ei::gemm_pack_lhs<T, Index, Mapper<T, Order>, Traits::mr, Traits::LhsProgress,
                    typename Traits::LhsPacket4Packing, Order>
      pack;
  pack(block, Mapper<T, Order>(b.row<T>(0), b.stride).getSubMapper(0, firstDepth), depth, columns);
}

template <typename T, int Order>
void packLeft(T* block, const Tensor& a, Index firstRow, Index rows, Index firstDepth, Index depth) {
  ei::gemm_pack_rhs<T, Index, Mapper<T, Order>, ei::gebp_traits<T, T>::nr, Order> pack;
  pack(block, Mapper<T, Order>(a.row<T>(0), a.stride).getSubMapper(firstDepth, firstRow), depth, rows);
}

Tensor rowsOf(const Tensor& x, bool transposed, int64_t first, int64_t count) {
  return transposed ? x.columnRange(first, count) : x.rowRange(first, count);
}
Tensor columnsOf(const Tensor& x, bool transposed, int64_t first, int64_t count) {
  return rowsOf(x, !transposed, first, count);
}

// Packs one block of b at a time, so that it is still in the cache when it is used.
template <typename T>
void multiplyInBlocks(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out) {
  thread_local PackedMatrix<T> packed;
  const int64_t depth = transposeA ? a.rows : a.cols;
  if (depth == 0) return;
  const int64_t blockDepth = evenBlock(depth, kBlockDepth, 8),
                blockColumns = evenBlock(out.cols, kBlockColumns, kColumnGranule);
  for (int64_t column = 0; column < out.cols; column += blockColumns) {
    const int64_t columns = std::min(blockColumns, out.cols - column);
    for (int64_t first = 0; first < depth; first += blockDepth) {
      const int64_t count = std::min(blockDepth, depth - first);
      packed.pack(rowsOf(columnsOf(b, transposeB, column, columns), transposeB, first, count), transposeB);
      packed.multiplyInto(columnsOf(a, transposeA, first, count), transposeA,
                          out.columnRange(column, columns));
    }
  }
}

}  // namespace

template <typename T>
void PackedMatrix<T>::pack(const Tensor& b, bool transpose) {
  const int64_t columns = transpose ? b.rows : b.cols;
  depth_ = transpose ? b.cols : b.rows;
  blockDepth_ = evenBlock(depth_, kBlockDepth, 8);
  blockSize_ = (blockDepth_ * columns + 15) / 16 * 16;  // keeps each block aligned
  blocks_ = memory_.take((depth_ + blockDepth_ - 1) / blockDepth_ * blockSize_);
  const auto packBlock = transpose ? packRight<T, Eigen::RowMajor> : packRight<T, Eigen::ColMajor>;
  for (int64_t first = 0; first < depth_; first += blockDepth_) {
    packBlock(blocks_ + first / blockDepth_ * blockSize_, b, first, std::min(blockDepth_, depth_ - first),
              columns);
  }
}

template <typename T>
void PackedMatrix<T>::multiplyInto(const Tensor& a, bool transposeA, const Tensor& out) const {
  using Traits = ei::gebp_traits<T, T>;
  using Result = ei::blas_data_mapper<T, Index, Eigen::ColMajor, Eigen::Unaligned, 1>;
  thread_local Scratch<T> scratch;
  T* const left = scratch.take(kBlockRows * kBlockDepth);
  const auto packBlock = transposeA ? packLeft<T, Eigen::RowMajor> : packLeft<T, Eigen::ColMajor>;
  ei::gebp_kernel<T, T, Index, Result, Traits::mr, Traits::nr, false, false> kernel;
  const int64_t blockRows = evenBlock(out.rows, kBlockRows, kRowGranule);
  for (int64_t first = 0; first < depth_; first += blockDepth_) {
    const int64_t depth = std::min(blockDepth_, depth_ - first);
    for (int64_t row = 0; row < out.rows; row += blockRows) {
      const int64_t rows = std::min(blockRows, out.rows - row);
      packBlock(left, a, row, rows, first, depth);
      kernel(Result(out.row<T>(row), out.stride), blocks_ + first / blockDepth_ * blockSize_, left, out.cols,
             depth, rows, T{1});
    }
  }
}

template class PackedMatrix<float>;
template class PackedMatrix<double>;

void SimdDevice::matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
                        bool accumulate) {
  if (out.size() == 0) return;
  const auto multiply = [&](const Tensor& left, const Tensor& right, const Tensor& part) {
    if (!accumulate) clear(part);
    withFloatType(out.type, [&](auto zero) {
      multiplyInBlocks<decltype(zero)>(left, transposeA, right, transposeB, part);
    });
  };
  // An element-wise kernel gets through one element in about the time of 16 multiply-adds.
  const int64_t costPerOutput = 1 + (transposeA ? a.rows : a.cols) / 16;
  // Every thread packs the whole of the operand that is not split, so that should be the smaller one.
  if (out.rows >= out.cols) {
    forRanges(out.rows, out.cols * costPerOutput, kRowGranule, [&](int64_t first, int64_t end) {
      multiply(rowsOf(a, transposeA, first, end - first), b, out.rowRange(first, end - first));
    });
  } else {
    forRanges(out.cols, out.rows * costPerOutput, 16, [&](int64_t first, int64_t end) {
      multiply(a, columnsOf(b, transposeB, first, end - first), out.columnRange(first, end - first));
    });
  }
}

}  // namespace lw::cpu::LW_ISA
