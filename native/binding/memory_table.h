#pragma once

#include <napi.h>

#include <memory>
#include <unordered_map>

#include "common/device.h"

namespace lw::binding {

// Owns a device and the memory that JavaScript has taken from it. JavaScript holds only handles, so a stale,
// foreign or oversized tensor is refused here and never reaches a kernel.
class MemoryTable {
 public:
  explicit MemoryTable(std::unique_ptr<Device> device) : device_(std::move(device)) {}
  ~MemoryTable();
  MemoryTable(const MemoryTable&) = delete;
  MemoryTable& operator=(const MemoryTable&) = delete;

  Device& device() const { return *device_; }
  int64_t allocate(size_t bytes);
  // Releasing twice is harmless.
  void release(int64_t handle);
  // Null gives an absent tensor.
  Tensor tensor(Napi::Value value) const;

 private:
  struct Block {
    void* memory;
    size_t bytes;
  };

  std::unique_ptr<Device> device_;
  std::unordered_map<int64_t, Block> blocks_;
};

}  // namespace lw::binding
