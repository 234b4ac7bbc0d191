// The CUDA back end. In a build without nvcc, no_cuda.cpp stands in for it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "common/device.h"

namespace lw::cuda {

struct GpuInfo {
  std::string name;
  std::string computeCapability;
  std::string driver;  // the CUDA version that it runs
  size_t memoryBytes;
  int ordinal;
  int multiprocessors;
};

struct GpuSearch {
  std::optional<GpuInfo> gpu;  // the first visible one or, under MPI, this rank's
  std::string whyNone;         // a sentence
  bool isUnusable = false;     // there is a driver or a GPU, so the user expects to use it
};

GpuSearch findGpu();

struct Options {
  bool usesCublas = true;   // if it can be loaded
  std::string cublasFile;   // empty to search the system's library path
  bool allowsTf32 = false;  // cuBLAS may then round float32 operands to 10 bits

  // From LATTICEWORK_CUBLAS ("off", or a file) and LATTICEWORK_TF32 ("1").
  static Options fromEnvironment();
};

// `threads` host threads prepare lattices. Throws DeviceError if there is no GPU.
std::unique_ptr<Device> openDevice(int threads, const Options& options = Options::fromEnvironment());

}  // namespace lw::cuda
