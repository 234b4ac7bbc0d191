#include "binding/memory_table.h"

#include <atomic>

#include "binding/values.h"

namespace lw::binding {

MemoryTable::~MemoryTable() {
  for (const auto& [handle, block] : blocks_) device_->release(block.memory, block.bytes);
}

int64_t MemoryTable::allocate(size_t bytes) {
  // One count for the whole process, so that another device's handle is never mistaken for ours.
  static std::atomic<int64_t> lastHandle{0};
  const int64_t handle = ++lastHandle;
  blocks_.emplace(handle, Block{device_->allocate(bytes), bytes});
  return handle;
}

void MemoryTable::release(int64_t handle) {
  if (const auto entry = blocks_.extract(handle))
    device_->release(entry.mapped().memory, entry.mapped().bytes);
}

Tensor MemoryTable::tensor(Napi::Value value) const {
  if (isAbsent(value)) return {};
  const auto descriptor = Fields(value, "a tensor").span<const double>("descriptor");
  require(descriptor.size == 6, "an operand is not a tensor");
  const auto block = blocks_.find(toCount(descriptor[0], "a handle"));
  require(block != blocks_.end(), "a tensor has been released or belongs to another device");

  const auto type = static_cast<DataType>(toCount(descriptor[1], "an element type", int(DataType::kInt32)));
  const int64_t byteOffset = toCount(descriptor[2], "a tensor's offset");
  const int64_t rows = toCount(descriptor[3], "a tensor's row count", INT32_MAX);
  const int64_t cols = toCount(descriptor[4], "a tensor's column count", INT32_MAX);
  const int64_t stride = toCount(descriptor[5], "a tensor's stride", INT32_MAX);
  char* const memory = static_cast<char*>(block->second.memory);
  if (rows == 0 || cols == 0) return {memory, type, rows, cols, cols};

  const int64_t elementBytes = bytesPerElement(type);
  const int64_t room = (static_cast<int64_t>(block->second.bytes) - byteOffset) / elementBytes;
  require(byteOffset % elementBytes == 0 && stride >= cols && (rows - 1) * stride + cols <= room,
          "a tensor of ", rows, " x ", cols, " does not fit its memory");
  return {memory + byteOffset, type, rows, cols, stride};
}

}  // namespace lw::binding
