#include "cuda/host/transfers.h"

#include <algorithm>
#include <cstring>

namespace lw::cuda {
namespace {

constexpr size_t kStagingBytes = 16 << 20;
// Below this, copying on the host costs less than the events of a second stream.
constexpr size_t kLeastOverlappedBytes = 64 << 10;

size_t bytesOf(const Tensor& x) { return x.size() * bytesPerElement(x.type); }

}  // namespace

Transfers::Transfers(Stream& compute, MemoryPool& pool)
    : compute_(compute),
      pool_(pool),
      landings_{{{DeviceBuffer(pool)}, {DeviceBuffer(pool)}, {DeviceBuffer(pool)}, {DeviceBuffer(pool)}}} {
  staging_.reserve(kStagingBytes);
}

Transfers::~Transfers() {
  for (const auto& [memory, bytes] : pinnedBytes_) cudaHostUnregister(const_cast<char*>(memory));
}

void Transfers::upload(const void* from, const Tensor& to) {
  const auto* const source = static_cast<const char*>(from);
  const size_t bytes = bytesOf(to);
  if (bytes == 0) return;
  if (bytes >= kLeastOverlappedBytes && isPinned(source, bytes)) return uploadAlongside(source, to);
  if (to.isContiguous()) return uploadStaged(source, static_cast<char*>(to.data), bytes);
  DeviceBuffer buffer(pool_);
  const Tensor packed = buffer.tensor(to.type, to.rows, to.cols);
  uploadStaged(source, buffer.data(), bytes);
  copyOnDevice(packed, to);
}

void Transfers::uploadAlongside(const char* from, const Tensor& to) {
  Landing& landing = landings_[nextLanding_++ % landings_.size()];
  const bool grows = bytesOf(to) > landing.buffer.capacity();
  const Tensor packed = landing.buffer.tensor(to.type, to.rows, to.cols);
  // A block fresh from the pool is free only once the kernels queued so far have run.
  if (grows) compute_.record(landing.emptied);
  copying_.waitFor(landing.emptied);
  copying_.copy(packed.data, from, bytesOf(to), cudaMemcpyHostToDevice);
  copying_.record(landing.filled);
  compute_.waitFor(landing.filled);
  copyOnDevice(packed, to);
  compute_.record(landing.emptied);
}

void Transfers::uploadStaged(const char* from, char* to, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    if (stagedBytes_ == kStagingBytes && stagedSince_ == compute_.synchronizations()) compute_.synchronize();
    if (stagedSince_ != compute_.synchronizations()) stagedBytes_ = 0;
    stagedSince_ = compute_.synchronizations();
    const size_t piece = std::min(bytes - done, kStagingBytes - stagedBytes_);
    std::memcpy(staging_.data() + stagedBytes_, from + done, piece);
    compute_.copy(to + done, staging_.data() + stagedBytes_, piece, cudaMemcpyHostToDevice);
    stagedBytes_ += divideUp(piece, 256) * 256;
    done += piece;
  }
}

void Transfers::download(const Tensor& from, void* to) {
  const size_t bytes = bytesOf(from);
  if (bytes == 0) return compute_.synchronize();
  DeviceBuffer buffer(pool_);
  Tensor packed = from;
  if (!from.isContiguous()) copyOnDevice(from, packed = buffer.tensor(from.type, from.rows, from.cols));
  // Uploads that are staged in the same buffer come earlier in the stream.
  for (size_t done = 0; done < bytes; done += kStagingBytes) {
    const size_t piece = std::min(bytes - done, kStagingBytes);
    compute_.copy(staging_.data(), static_cast<const char*>(packed.data) + done, piece,
                  cudaMemcpyDeviceToHost);
    compute_.synchronize();
    std::memcpy(static_cast<char*>(to) + done, staging_.data(), piece);
  }
}

void Transfers::copyOnDevice(const Tensor& from, const Tensor& to) {
  if (from.isContiguous() && to.isContiguous())
    return compute_.copy(to.data, from.data, bytesOf(to), cudaMemcpyDeviceToDevice);
  const size_t each = bytesPerElement(to.type);
  LW_CUDA(cudaMemcpy2DAsync(to.data, to.stride * each, from.data, from.stride * each, to.cols * each, to.rows,
                            cudaMemcpyDeviceToDevice, compute_.handle()));
}

void Transfers::pin(void* memory, size_t bytes) {
  if (cudaHostRegister(memory, bytes, cudaHostRegisterDefault) == cudaSuccess)
    pinnedBytes_[static_cast<const char*>(memory)] = bytes;
}

void Transfers::unpin(void* memory) {
  const auto pinned = pinnedBytes_.find(static_cast<const char*>(memory));
  if (pinned == pinnedBytes_.end()) return;
  compute_.synchronize();
  pinnedBytes_.erase(pinned);
  LW_CUDA(cudaHostUnregister(memory));
}

bool Transfers::isPinned(const char* memory, size_t bytes) const {
  auto range = pinnedBytes_.upper_bound(memory);
  if (range == pinnedBytes_.begin()) return false;
  --range;
  return memory + bytes <= range->first + range->second;
}

}  // namespace lw::cuda
