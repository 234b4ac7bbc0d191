// Large blocks come straight from the operating system: Electron's allocator ends the process on them.
#pragma once

#include <cstddef>
#include <type_traits>

namespace lw::cpu {

// Aligned to 64 bytes and never null. Throws DeviceError when memory runs out.
void* allocateHostMemory(size_t bytes);
void releaseHostMemory(void* memory, size_t bytes) noexcept;

// Working memory that only grows, so that a warm kernel allocates nothing.
template <typename T>
class Scratch {
  static_assert(std::is_trivial_v<T>);

 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { releaseHostMemory(memory_, capacity_ * sizeof(T)); }

  // Room for `count` uninitialised elements. What an earlier call returned is no longer valid.
  T* take(size_t count) {
    if (count > capacity_ || !memory_) {
      const size_t capacity = count + count / 4;
      void* const larger = allocateHostMemory(capacity * sizeof(T));
      releaseHostMemory(memory_, capacity_ * sizeof(T));
      memory_ = larger;
      capacity_ = capacity;
    }
    return static_cast<T*>(memory_);
  }

 private:
  void* memory_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace lw::cpu
