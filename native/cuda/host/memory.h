#pragma once

#include <map>
#include <vector>

#include "common/tensor.h"
#include "cuda/host/stream.h"

namespace lw::cuda {

// Tell AddressSanitizer, under which the tests run the kernels, which parts of a block are in use.
void markUsed(void* memory, size_t bytes);
void markUnused(void* memory, size_t bytes);

// Keeps released blocks, since cudaMalloc and cudaFree wait for the GPU. A block is handed out again at once,
// which is safe because work on one stream runs in order.
class MemoryPool {
 public:
  MemoryPool() = default;
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { freeIdle(); }

  void* allocate(size_t bytes);
  void release(void* memory, size_t bytes) noexcept;

 private:
  void freeIdle() noexcept;

  std::map<size_t, std::vector<void*>> idleBySize_;
  size_t idleBytes_ = 0;
};

// Device memory that goes back to its pool.
class DeviceBuffer {
 public:
  explicit DeviceBuffer(MemoryPool& pool) : pool_(pool) {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() { clear(); }

  char* data() const { return data_; }
  size_t capacity() const { return capacity_; }
  // Both lose the contents.
  char* reserve(size_t bytes);
  Tensor tensor(DataType type, int64_t rows, int64_t cols) {
    return {reserve(rows * cols * bytesPerElement(type)), type, rows, cols, cols};
  }

 private:
  void clear();

  MemoryPool& pool_;
  char* data_ = nullptr;
  size_t capacity_ = 0;
};

// Page-locked host memory, which the GPU copies from and to on its own.
class PinnedBuffer {
 public:
  char* data() const { return static_cast<char*>(memory_.get()); }
  // Loses the contents. No copy may be using them.
  char* reserve(size_t bytes);

 private:
  Owned<void*> memory_{nullptr, cudaFreeHost};
  size_t capacity_ = 0;
};

}  // namespace lw::cuda
