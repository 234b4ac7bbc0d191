// In Open MPI's binary interface every handle is the address of an exported object, so no header is needed.
#include "common/open_mpi.h"

#include <algorithm>
#include <chrono>
#include <climits>
#include <thread>
#include <vector>

#include "common/error.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace lw {
namespace {

constexpr int kThreadFunneled = 1;
void* const kInPlace = reinterpret_cast<void*>(1);
void* const kStatusIgnore = nullptr;
constexpr int kWaitedPerNap = 50;
constexpr std::chrono::microseconds kShortestNap{50}, kLongestNap{5000};

int toInt(int64_t count) {
  require(count <= INT_MAX, "MPI cannot send ", count, " elements at once");
  return static_cast<int>(count);
}

}  // namespace

OpenMpi& OpenMpi::instance() {
  static OpenMpi mpi;
  return mpi;
}

void* OpenMpi::symbol(const char* name) const {
#ifndef _WIN32
  if (void* const address = dlsym(library_, name)) return address;
#endif
  throw DeviceError(
      concat("The MPI library has no ", name, ", so it is not Open MPI. Use Open MPI 3 or later."));
}

template <typename... Arguments>
void OpenMpi::call(const char* name, Arguments... arguments) const {
  const int status = reinterpret_cast<int (*)(Arguments...)>(symbol(name))(arguments...);
  if (status != 0)
    throw DeviceError(concat(name, " failed with code ", status, ". Resume the run to go on."));
}

OpenMpi::OpenMpi() {
#ifndef _WIN32
  // Global, since Open MPI's plug-ins look for its symbols.
  for (const char* name : {"libmpi.so.40", "libmpi.40.dylib", "libmpi.so"}) {
    if (!library_) library_ = dlopen(name, RTLD_NOW | RTLD_GLOBAL);
  }
#endif
  if (!library_)
    throw DeviceError("Open MPI's library (libmpi.so.40) was not found. Add its folder to LD_LIBRARY_PATH.");
  world_ = symbol("ompi_mpi_comm_world");
  int provided = 0;
  call("MPI_Init_thread", static_cast<void*>(nullptr), static_cast<void*>(nullptr), kThreadFunneled,
       &provided);
  call("MPI_Comm_rank", world_, &rank_);
  call("MPI_Comm_size", world_, &ranks_);
}

void OpenMpi::sum(void* values, int64_t count, const char* type) const {
  call("MPI_Allreduce", kInPlace, values, toInt(count), symbol(type), symbol("ompi_mpi_op_sum"), world_);
}

void OpenMpi::allReduce(Span<float> values) const { sum(values.data, values.size, "ompi_mpi_float"); }
void OpenMpi::allReduce(Span<double> values) const { sum(values.data, values.size, "ompi_mpi_double"); }

// MPI's own wait spins, which would take the cores from a rank that is making features or lattices for
// minutes. Naps are a small share of the time waited so far, so they delay nobody by much.
void OpenMpi::await(void* request) const {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  for (int isDone = 0;;) {
    call("MPI_Test", &request, &isDone, kStatusIgnore);
    if (isDone) return;
    const Clock::duration nap = (Clock::now() - start) / kWaitedPerNap;
    if (nap < kShortestNap) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(nap, kLongestNap));
    }
  }
}

void OpenMpi::allGather(Span<const uint8_t> own, const std::function<void(Span<const uint8_t>)>& take) const {
  const int size = toInt(own.size);
  void *const intType = symbol("ompi_mpi_int"), *const byteType = symbol("ompi_mpi_byte");
  std::vector<int> sizes(ranks_), starts(ranks_ + 1);
  void* request = nullptr;
  call("MPI_Iallgather", &size, 1, intType, sizes.data(), 1, intType, world_, &request);
  await(request);
  for (int rank = 0; rank < ranks_; ++rank) starts[rank + 1] = toInt(int64_t{starts[rank]} + sizes[rank]);
  std::vector<uint8_t> all(starts.back());
  call("MPI_Allgatherv", own.data, size, byteType, all.data(), sizes.data(), starts.data(), byteType, world_);
  for (int rank = 0; rank < ranks_; ++rank) take({all.data() + starts[rank], sizes[rank]});
}

void OpenMpi::finish() const { call("MPI_Finalize"); }

}  // namespace lw
