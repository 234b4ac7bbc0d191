#pragma once

#include <functional>

#include "common/tensor.h"

namespace lw {

// Open MPI's world communicator. The library is loaded on first use, so neither building nor running alone
// needs it. One thread makes all the calls. Failures are DeviceErrors.
class OpenMpi {
 public:
  static OpenMpi& instance();

  int rank() const { return rank_; }
  int ranks() const { return ranks_; }
  // Sums in place.
  void allReduce(Span<float> values) const;
  void allReduce(Span<double> values) const;
  // Calls `take` with each rank's bytes, in order. A rank that waits long here sleeps.
  void allGather(Span<const uint8_t> own, const std::function<void(Span<const uint8_t>)>& take) const;
  // A process that ends without this makes mpirun end all the others.
  void finish() const;

 private:
  OpenMpi();
  void* symbol(const char* name) const;
  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const;
  void await(void* request) const;
  void sum(void* values, int64_t count, const char* type) const;

  void* library_ = nullptr;
  void* world_ = nullptr;
  int rank_ = 0;
  int ranks_ = 1;
};

}  // namespace lw
