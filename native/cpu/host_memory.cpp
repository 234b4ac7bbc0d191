#include "cpu/host_memory.h"

#include <new>

#include "common/error.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

namespace lw::cpu {
namespace {

constexpr size_t kLargeBytes = 1 << 18;
constexpr std::align_val_t kAlignment{64};

void* mapPages(size_t bytes) {
#ifdef _WIN32
  return VirtualAlloc(nullptr, bytes, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
#else
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
#endif
}

}  // namespace

void* allocateHostMemory(size_t bytes) {
  if (bytes < kLargeBytes) return ::operator new(bytes, kAlignment);
  if (void* const memory = mapPages(bytes)) return memory;
  throw DeviceError(
      concat("Out of memory: could not take ", bytes >> 20, " MiB more. Use a smaller minibatch or model."));
}

void releaseHostMemory(void* memory, size_t bytes) noexcept {
  if (bytes < kLargeBytes) return ::operator delete(memory, kAlignment);
#ifdef _WIN32
  VirtualFree(memory, 0, MEM_RELEASE);
#else
  munmap(memory, bytes);
#endif
}

}  // namespace lw::cpu
