// Carries a kernel's host arrays to the GPU in one copy, and its results back in another.
#pragma once

#include <algorithm>

#include "cuda/host/memory.h"

namespace lw::cuda {

// Hands out arrays of one block, one after another. With no block it only counts.
class Carver {
 public:
  explicit Carver(char* base = nullptr) : base_(base) {}

  template <typename T>
  T* take(int64_t count) {
    char* const array = base_ ? base_ + bytes_ : nullptr;
    // Always some padding, so that AddressSanitizer sees an overrun.
    bytes_ += (count * sizeof(T) / kAlignment + 1) * kAlignment;
    if (array) markUsed(array, count * sizeof(T));
    return reinterpret_cast<T*>(array);
  }
  size_t bytes() const { return bytes_; }

 private:
  static constexpr size_t kAlignment = 32;
  char* base_;
  size_t bytes_ = 0;
};

struct Parcel {
  Carver sent, scratch, returned;
};

// One round trip is: `layOut`, write the inputs, `send`, launch, `receive`, read the results. Arrays are
// known by their addresses on the GPU.
class Courier {
 public:
  Courier(Stream& stream, MemoryPool& pool) : stream_(stream), device_(pool) {}

  // Calls carve(parcel) twice: to measure, and then with real addresses.
  template <typename Carve>
  void layOut(const Carve& carve) {
    Parcel measured;
    carve(measured);
    Parcel real = reserve(measured);
    carve(real);
  }

  // The host's side of an array that is sent or returned.
  template <typename T>
  std::remove_const_t<T>* onHost(T* array) const {
    return reinterpret_cast<std::remove_const_t<T>*>(host_.data() +
                                                     (reinterpret_cast<const char*>(array) - device_.data()));
  }
  template <typename T>
  void write(Span<const T> from, const T* array) const {
    std::copy(from.begin(), from.end(), onHost(array));
  }
  // Does nothing if `to` is absent.
  template <typename T>
  void read(const T* array, Span<T> to) const {
    if (to.size > 0) std::copy_n(onHost(array), to.size, to.data);
  }

  void send() { stream_.copy(device_.data(), host_.data(), sentBytes_, cudaMemcpyHostToDevice); }
  void receive() {
    stream_.copy(host_.data() + sentBytes_, device_.data() + sentBytes_, returnedBytes_,
                 cudaMemcpyDeviceToHost);
    stream_.synchronize();
  }

 private:
  Parcel reserve(const Parcel& measured) {
    sentBytes_ = measured.sent.bytes();
    returnedBytes_ = measured.returned.bytes();
    host_.reserve(sentBytes_ + returnedBytes_);
    const size_t bytes = sentBytes_ + returnedBytes_ + measured.scratch.bytes();
    // Queued work may still use the block that the pool gives, which is about to be marked unused.
    if (bytes > device_.capacity()) stream_.synchronize();
    char* const base = device_.reserve(bytes);
    markUnused(base, device_.capacity());
    return {Carver(base), Carver(base + sentBytes_ + returnedBytes_), Carver(base + sentBytes_)};
  }

  Stream& stream_;
  DeviceBuffer device_;
  PinnedBuffer host_;
  size_t sentBytes_ = 0, returnedBytes_ = 0;
};

}  // namespace lw::cuda
