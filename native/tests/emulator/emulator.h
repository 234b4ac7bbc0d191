// How tests steer and watch the emulated GPU.
#pragma once

#include <cuda_runtime.h>

#include <string>

namespace lw::emulator {

// A kernel with no race gives the same result in every order of blocks, threads and streams.
enum class Order { kAscending, kDescending, kShuffled };

struct Settings {
  Order order = Order::kShuffled;
  size_t memoryBytes = size_t{4} << 30;  // LATTICEWORK_EMULATOR_MIB
  bool skipsKernels = false;             // LATTICEWORK_EMULATOR_FAULTY: a GPU that gives wrong answers
};

struct Counts {
  int64_t launches, copies, synchronizations, allocations;
};

Settings& settings();
Counts& counts();

// Runs a kernel now. Returns what its threads did wrong, or nothing.
std::string runGrid(dim3 blocks, dim3 threads, const std::function<void()>& thread);
// Like a real one, a fault fails every later call. Returns it, and clears it.
std::string takeFault();

}  // namespace lw::emulator
