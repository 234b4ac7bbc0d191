// Converts a JavaScript value to each type that a kernel takes.
#pragma once

#include "binding/memory_table.h"
#include "binding/values.h"

namespace lw::binding {

class KernelArguments {
 public:
  explicit KernelArguments(const MemoryTable& memory) : memory_(memory) {}

  template <typename T>
  T get(Napi::Value value) const {
    T converted{};
    read(value, converted);
    return converted;
  }

 private:
  void read(Napi::Value value, bool& out) const { out = toBoolean(value, "a flag"); }
  void read(Napi::Value value, double& out) const { out = toNumber(value, "an argument"); }
  void read(Napi::Value value, uint32_t& out) const {
    out = static_cast<uint32_t>(toCount(value, "a seed", UINT32_MAX));
  }
  void read(Napi::Value value, Tensor& out) const { out = memory_.tensor(value); }
  template <typename T>
  void read(Napi::Value value, Span<T>& out) const {
    out = toSpan<T>(value, "an argument");
  }
  void read(Napi::Value value, Activation& out) const;
  void read(Napi::Value value, SgdStep& out) const;
  void read(Napi::Value value, AdamStep& out) const;
  void read(Napi::Value value, LstmPass& out) const;
  void read(Napi::Value value, LstmForward& out) const;
  void read(Napi::Value value, LstmBackward& out) const;
  void read(Napi::Value value, BatchNormPass& out) const;
  void read(Napi::Value value, AttentionPass& out) const;
  void read(Napi::Value value, AcceptorBatch& out) const;
  void read(Napi::Value value, CtcBatch& out) const;
  void read(Napi::Value value, LatticeBatch& out) const;

  const MemoryTable& memory_;
};

}  // namespace lw::binding
