// Tensors for the benchmarks. pytorch_peer.py makes the same numbers, so both sides can compare answers.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/device.h"
#include "common/dropout_mask.h"

namespace lw::bench {

inline uint32_t bitsAt(uint32_t seed, int64_t index) {
  return scramble(static_cast<uint32_t>(index) + seed * 0x9e3779b9U);
}

// Owns float32 tensors on a device that outlives it.
class Workbench {
 public:
  explicit Workbench(Device& device) : device(device) {}

  Tensor filled(int64_t rows, int64_t cols, double value = 0, DataType type = DataType::kFloat32) {
    const size_t bytes = rows * cols * bytesPerElement(type);
    blocks_.emplace_back(device.allocate(bytes),
                         [&owner = device, bytes](void* memory) { owner.release(memory, bytes); });
    const Tensor made{blocks_.back().get(), type, rows, cols, cols};
    device.fill(made, value);
    return made;
  }

  // Each call takes the next seed.
  std::vector<float> randomValues(int64_t count, double spread) {
    std::vector<float> values(count);
    ++seed_;
    for (int64_t index = 0; index < count; ++index)
      values[index] = static_cast<float>((bitsAt(seed_, index) / 2147483648.0 - 1) * spread);
    return values;
  }

  Tensor random(int64_t rows, int64_t cols, double spread) {
    const Tensor made = filled(rows, cols);
    device.upload(randomValues(rows * cols, spread).data(), made);
    return made;
  }

  // From 1 up, since CTC's blank is 0.
  static std::vector<int32_t> labels(int64_t count, int32_t classes) {
    std::vector<int32_t> values(count);
    for (int64_t index = 0; index < count; ++index) values[index] = 1 + bitsAt(0, index) % (classes - 1);
    return values;
  }

  Device& device;

 private:
  std::vector<std::shared_ptr<void>> blocks_;
  uint32_t seed_ = 0;
};

}  // namespace lw::bench
