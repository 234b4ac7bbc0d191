// Single-threaded matrix products, for callers that reuse a packed right operand.
#pragma once

#include "common/tensor.h"
#include "cpu/host_memory.h"

namespace lw::cpu::LW_ISA {

// Device::matmul, for a caller that is itself one of several threads.
void multiplyOnThisThread(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB,
                          const Tensor& out, bool accumulate);

// The right operand of a product, rearranged for the kernel.
template <typename T>
class PackedMatrix {
 public:
  // Replaces the contents with b, or its transpose.
  void pack(const Tensor& b, bool transpose);
  // out += a * this. Meant for an `a` of a few rows. Several threads may call it at once.
  void multiplyInto(const Tensor& a, const Tensor& out) const;

 private:
  Scratch<T> memory_;
  T* panels_ = nullptr;
};

}  // namespace lw::cpu::LW_ISA
