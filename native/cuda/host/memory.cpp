#include "cuda/host/memory.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) (void(memory), void(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) (void(memory), void(bytes))
#endif

namespace lw::cuda {
namespace {

// Beyond this, idle blocks are given back, for the sake of other programs on the GPU.
constexpr size_t kMostIdleBytes = size_t{1} << 30;

// Eight sizes an octave: similar requests share blocks, and waste an eighth at most.
size_t blockSizeFor(size_t bytes) {
  size_t step = 512;
  while (step * 16 <= bytes) step *= 2;
  return bytes == 0 ? step : (bytes + step - 1) / step * step;
}

}  // namespace

void markUsed(void* memory, size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(memory, bytes); }
void markUnused(void* memory, size_t bytes) { ASAN_POISON_MEMORY_REGION(memory, bytes); }

void* MemoryPool::allocate(size_t bytes) {
  const size_t size = blockSizeFor(bytes);
  std::vector<void*>& idle = idleBySize_[size];
  void* memory = nullptr;
  if (!idle.empty()) {
    memory = idle.back();
    idle.pop_back();
    idleBytes_ -= size;
    // Queued work may still use more of the block than its next owner asks for.
    markUsed(memory, bytes);
    return memory;
  }
  if (idleBytes_ > kMostIdleBytes) freeIdle();
  cudaError_t status = cudaMalloc(&memory, size);
  if (status == cudaErrorMemoryAllocation) {
    freeIdle();
    status = cudaMalloc(&memory, size);
  }
  if (status == cudaErrorMemoryAllocation) {
    size_t free = 0, total = 0;
    LW_CUDA(cudaMemGetInfo(&free, &total));
    throw DeviceError(concat("Out of GPU memory: ", divideUp(size, 1 << 20), " MiB more are needed, and ",
                             free >> 20, " of ", total >> 20,
                             " MiB are free. Use a smaller minibatch or model."));
  }
  checkStatus(status, "cudaMalloc");
  markUnused(static_cast<char*>(memory) + bytes, size - bytes);
  return memory;
}

void MemoryPool::release(void* memory, size_t bytes) noexcept {
  const size_t size = blockSizeFor(bytes);
  idleBySize_[size].push_back(memory);
  idleBytes_ += size;
}

void MemoryPool::freeIdle() noexcept {
  if (idleBytes_ == 0) return;
  // A failure here is the device's, and the next checked call reports it.
  cudaDeviceSynchronize();
  for (auto& [size, idle] : idleBySize_) {
    for (void* const memory : idle) cudaFree(memory);
    idle.clear();
  }
  idleBytes_ = 0;
}

char* DeviceBuffer::reserve(size_t bytes) {
  if (data_ && bytes <= capacity_) return data_;
  // One that has grown will grow again.
  const size_t capacity = data_ ? bytes + bytes / 4 : bytes;
  clear();
  data_ = static_cast<char*>(pool_.allocate(capacity));
  capacity_ = capacity;
  return data_;
}

void DeviceBuffer::clear() {
  if (data_) pool_.release(data_, capacity_);
  data_ = nullptr;
  capacity_ = 0;
}

char* PinnedBuffer::reserve(size_t bytes) {
  if (bytes <= capacity_) return data();
  memory_.reset();
  capacity_ = 0;
  void* memory = nullptr;
  LW_CUDA(cudaMallocHost(&memory, bytes + bytes / 4));
  memory_.reset(memory);
  capacity_ = bytes + bytes / 4;
  return data();
}

}  // namespace lw::cuda
