// Checked calls and owned handles of the CUDA runtime.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <memory>
#include <type_traits>

#include "common/error.h"

#define LW_CUDA(call) ::lw::cuda::checkStatus(call, #call)

namespace lw::cuda {

// A kernel's fault surfaces in whichever call comes next.
inline void checkStatus(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  const std::string text = call;
  throw DeviceError(concat("The GPU failed in ", text.substr(0, text.find('(')), ": ",
                           cudaGetErrorString(status),
                           ". Run \"latticework doctor\", or use the device \"cpu\"."));
}

constexpr int64_t divideUp(int64_t count, int64_t each) { return (count + each - 1) / each; }

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

class Event {
 public:
  Event() {
    cudaEvent_t event;
    LW_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    event_.reset(event);
  }
  cudaEvent_t handle() const { return event_.get(); }

 private:
  Owned<cudaEvent_t> event_{nullptr, cudaEventDestroy};
};

// Blocks along x may be as many as there is work for; along y there can be 65,535.
struct Grid {
  int64_t blocksX;
  int64_t blocksY;
  dim3 threads;
};

class Stream {
 public:
  Stream() {
    cudaStream_t stream;
    LW_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream);
  }
  cudaStream_t handle() const { return stream_.get(); }

  // An empty grid launches nothing.
  template <typename... Parameters, typename... Arguments>
  void launch(void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
    if (grid.blocksX == 0 || grid.blocksY == 0) return;
    if (grid.blocksX > INT32_MAX)
      throw DeviceError("A tensor is too large for the GPU. Use a smaller minibatch.");
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(grid.blocksX), static_cast<unsigned>(grid.blocksY));
    config.blockDim = grid.threads;
    config.stream = handle();
    LW_CUDA(cudaLaunchKernelEx(&config, kernel, arguments...));
  }

  void copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    if (bytes > 0) LW_CUDA(cudaMemcpyAsync(to, from, bytes, kind, handle()));
  }
  void record(const Event& event) { LW_CUDA(cudaEventRecord(event.handle(), handle())); }
  // An event that was never recorded holds nothing up.
  void waitFor(const Event& event) { LW_CUDA(cudaStreamWaitEvent(handle(), event.handle(), 0)); }

  void synchronize() {
    LW_CUDA(cudaStreamSynchronize(handle()));
    ++synchronizations_;
  }
  // When this has changed, everything that was queued before has ended.
  uint64_t synchronizations() const { return synchronizations_; }

 private:
  Owned<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  uint64_t synchronizations_ = 0;
};

}  // namespace lw::cuda
