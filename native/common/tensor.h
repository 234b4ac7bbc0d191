#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define LW_HOST_DEVICE __host__ __device__
#else
#define LW_HOST_DEVICE
#endif

namespace lw {

// In the order of `dataTypeCodes` in tensor.ts.
enum class DataType { kFloat32, kFloat64, kInt32 };

constexpr size_t bytesPerElement(DataType type) { return type == DataType::kFloat64 ? 8 : 4; }

// A borrowed row-major matrix in some device's memory. The default one stands for an absent operand.
struct Tensor {
  void* data = nullptr;
  DataType type = DataType::kFloat32;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t stride = 0;  // elements from one row to the next

  LW_HOST_DEVICE explicit operator bool() const { return data != nullptr; }
  LW_HOST_DEVICE int64_t size() const { return rows * cols; }
  LW_HOST_DEVICE bool isContiguous() const { return rows <= 1 || stride == cols; }

  template <typename T>
  LW_HOST_DEVICE T* row(int64_t index) const {
    return static_cast<T*>(data) + index * stride;
  }

  Tensor rowRange(int64_t first, int64_t count, int64_t step = 1) const {
    return {static_cast<char*>(data) + first * stride * bytesPerElement(type), type, count, cols,
            stride * step};
  }
  Tensor columnRange(int64_t first, int64_t count) const {
    return {static_cast<char*>(data) + first * bytesPerElement(type), type, rows, count, stride};
  }
};

// A borrowed array in host memory. The default one stands for an absent array; an empty array is present.
template <typename T>
struct Span {
  T* data = nullptr;
  int64_t size = 0;

  explicit operator bool() const { return data != nullptr; }
  T& operator[](int64_t index) const { return data[index]; }
  T* begin() const { return data; }
  T* end() const { return data + size; }
};

// Calls `body` with a zero of the float type that `type` names.
template <typename Body>
auto withFloatType(DataType type, Body&& body) {
  return type == DataType::kFloat64 ? body(0.0) : body(0.0f);
}

}  // namespace lw
