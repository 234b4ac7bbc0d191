#include "cuda/cuda_device.h"

#include <cstdlib>

#include "cuda/gpu_device.h"

namespace lw::cuda {
namespace {

constexpr int kTuring = 75;
constexpr int kMostHostThreads = 8;

std::string versionName(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

// The ranks on one machine take its GPUs in turn. The names are Open MPI's, MPICH's and Slurm's.
int ordinalOfThisRank(int gpus) {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    if (const char* const rank = std::getenv(name))
      return static_cast<int>(std::strtoul(rank, nullptr, 10) % gpus);
  }
  return 0;
}

}  // namespace

GpuSearch findGpu() {
  int driver = 0, count = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return {std::nullopt, "No NVIDIA driver was found."};
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) return {std::nullopt, "No CUDA GPU was found."};
  if (status == cudaErrorInsufficientDriver) {
    return {std::nullopt,
            concat("The NVIDIA driver runs CUDA ", versionName(driver), ", but this build needs ",
                   CUDART_VERSION / 1000, ".0: update the driver, or build with an older nvcc."),
            true};
  }
  const int ordinal = ordinalOfThisRank(std::max(count, 1));
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, ordinal);
  if (status != cudaSuccess)
    return {std::nullopt, concat("CUDA did not start: ", cudaGetErrorString(status), '.'), true};
  if (properties.major * 10 + properties.minor < kTuring)
    return {std::nullopt, concat(properties.name, " is older than Turing, the oldest GPU that is supported."),
            true};
  return {GpuInfo{properties.name, concat(properties.major, '.', properties.minor), versionName(driver),
                  properties.totalGlobalMem, ordinal, properties.multiProcessorCount},
          ""};
}

Options Options::fromEnvironment() {
  const std::string cublas = environment("LATTICEWORK_CUBLAS");
  return {cublas != "off", cublas, environment("LATTICEWORK_TF32") == "1"};
}

std::unique_ptr<Device> openDevice(int threads, const Options& options) {
  const GpuSearch search = findGpu();
  if (!search.gpu) throw DeviceError(concat(search.whyNone, " Use the device \"cpu\" meanwhile."));
  // This holds for the calling thread, which is the one that uses the device.
  LW_CUDA(cudaSetDevice(search.gpu->ordinal));
  return std::make_unique<GpuDevice>(*search.gpu, std::min(threads, kMostHostThreads), options);
}

GpuDevice::GpuDevice(const GpuInfo& gpu, int threads, const Options& options)
    : name_(gpu.name),
      multiprocessors_(gpu.multiprocessors),
      transfers_(stream_, pool_),
      courier_(stream_, pool_),
      cublas_(Cublas::open(options, stream_)),
      hostThreads_(threads) {}

// Queued work may still use the memory that the members are about to free.
GpuDevice::~GpuDevice() { cudaStreamSynchronize(stream_.handle()); }

std::string GpuDevice::describe() const {
  return concat(name_, " (CUDA, ", cublas_ ? cublas_->describe() : "without cuBLAS", ')');
}

}  // namespace lw::cuda
