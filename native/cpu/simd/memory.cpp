// Allocation, and kernels that only move data.
#include <cstring>
#include <memory>

#include "common/error.h"
#include "cpu/host_memory.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

void copyRows(const Tensor& from, const Tensor& to) {
  const size_t rowBytes = to.cols * bytesPerElement(to.type);
  if (from.isContiguous() && to.isContiguous()) {
    std::memcpy(to.data, from.data, to.rows * rowBytes);
    return;
  }
  for (int64_t row = 0; row < to.rows; ++row)
    std::memcpy(to.rowRange(row, 1).data, from.rowRange(row, 1).data, rowBytes);
}

Tensor hostSideOf(const Tensor& x, const void* data) {
  return {const_cast<void*>(data), x.type, x.rows, x.cols, x.cols};
}

}  // namespace

std::unique_ptr<Device> openDevice(int threads) { return std::make_unique<SimdDevice>(threads); }

void clear(const Tensor& out) {
  for (int64_t row = 0; row < out.rows; ++row)
    std::memset(out.rowRange(row, 1).data, 0, out.cols * bytesPerElement(out.type));
}

std::string SimdDevice::describe() const {
  const char* const name = HWY_TARGET == HWY_AVX2                  ? "AVX2"
                           : HWY_ARCH_X86 && HWY_TARGET < HWY_AVX2 ? "AVX-512"
                                                                   : "portable";
  return concat("CPU (", name, usesBfloat16_ ? " with bfloat16, " : ", ", pool_.threads(),
                pool_.threads() == 1 ? " thread)" : " threads)");
}

void* SimdDevice::allocate(size_t bytes) { return allocateHostMemory(bytes); }
void SimdDevice::release(void* memory, size_t bytes) noexcept { releaseHostMemory(memory, bytes); }
void SimdDevice::upload(const void* from, const Tensor& to) { copyRows(hostSideOf(to, from), to); }
void SimdDevice::download(const Tensor& from, void* to) { copyRows(from, hostSideOf(from, to)); }

void SimdDevice::fill(const Tensor& out, double value) {
  if (out.type == DataType::kInt32) {
    for (int64_t row = 0; row < out.rows; ++row)
      std::fill_n(out.row<int32_t>(row), out.cols, static_cast<int32_t>(value));
    return;
  }
  forRuns(out, [&](auto zero, int64_t row, int64_t first, int64_t count) {
    using T = decltype(zero);
    std::fill_n(out.row<T>(row) + first, count, static_cast<T>(value));
  });
}

void SimdDevice::gatherRows(const Tensor& x, const Tensor& index, double fill, const Tensor& out) {
  forRows(out, [&](auto zero, int64_t row) {
    using T = decltype(zero);
    const int32_t source = *index.row<int32_t>(row);
    if (source >= 0 && source < x.rows) {
      std::copy_n(x.row<T>(source), out.cols, out.row<T>(row));
    } else {
      std::fill_n(out.row<T>(row), out.cols, static_cast<T>(fill));
    }
  });
}

void SimdDevice::scatterAddRows(const Tensor& x, const Tensor& index, const Tensor& out) {
  withFloatType(x.type, [&](auto zero) {
    using T = decltype(zero);
    // Each thread owns a range of the output's rows, so repeated indices need no lock.
    forRanges(out.rows, std::min(x.size(), out.cols), 1, [&](int64_t first, int64_t end) {
      for (int64_t row = 0; row < x.rows; ++row) {
        const int32_t target = *index.row<int32_t>(row);
        const T* const from = x.row<T>(row);
        if (target >= first && target < end)
          writeRun(out.row<T>(target), x.cols, true, [&](auto at) { return at.load(from); });
      }
    });
  });
}

}  // namespace lw::cpu::LW_ISA
