#include "common/error.h"
#include "cuda/cuda_device.h"

namespace lw::cuda {

GpuSearch findGpu() {
  return {std::nullopt, "This build has no CUDA back end: build it where nvcc 12 or later is installed."};
}

Options Options::fromEnvironment() { return {}; }

std::unique_ptr<Device> openDevice(int, const Options&) {
  throw DeviceError(concat(findGpu().whyNone, " Use the device \"cpu\" meanwhile."));
}

}  // namespace lw::cuda
