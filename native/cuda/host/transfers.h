// Copies of tensors between host and GPU.
#pragma once

#include <array>

#include "cuda/host/memory.h"

namespace lw::cuda {

class Transfers {
 public:
  Transfers(Stream& compute, MemoryPool& pool);
  ~Transfers();

  // Never waits for the GPU once warm, unless more than the staging buffer holds is sent from pageable
  // memory.
  void upload(const void* from, const Tensor& to);
  void download(const Tensor& from, void* to);
  // Memory that the system will not lock stays pageable, which is only slower.
  void pin(void* memory, size_t bytes);
  void unpin(void* memory);

 private:
  // Where an upload from pinned memory lands while the kernels before it still use its destination.
  struct Landing {
    DeviceBuffer buffer;
    Event filled{}, emptied{};
  };

  bool isPinned(const char* memory, size_t bytes) const;
  void uploadAlongside(const char* from, const Tensor& to);
  void uploadStaged(const char* from, char* to, size_t bytes);
  void copyOnDevice(const Tensor& from, const Tensor& to);

  Stream& compute_;
  MemoryPool& pool_;
  Stream copying_;
  std::array<Landing, 4> landings_;
  size_t nextLanding_ = 0;
  std::map<const char*, size_t> pinnedBytes_;
  PinnedBuffer staging_;
  size_t stagedBytes_ = 0;
  uint64_t stagedSince_ = 0;
};

}  // namespace lw::cuda
