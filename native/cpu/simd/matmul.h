// Single-threaded matrix products on Eigen's kernel, for callers that reuse a packed right operand.
#pragma once

#include "common/tensor.h"
#include "cpu/host_memory.h"

namespace lw::cpu::LW_ISA {

// The right operand of a product, rearranged for the kernel. Packing costs as much as multiplying by a few
// dozen rows.
template <typename T>
class PackedMatrix {
 public:
  // Replaces the contents with b, or its transpose.
  void pack(const Tensor& b, bool transpose);
  // out += a * this, or with a transposed. Several threads may call it at once.
  void multiplyInto(const Tensor& a, bool transposeA, const Tensor& out) const;

 private:
  Scratch<T> memory_;
  T* blocks_ = nullptr;
  int64_t depth_ = 0;
  int64_t blockDepth_ = 0;
  int64_t blockSize_ = 0;
};

}  // namespace lw::cpu::LW_ISA
