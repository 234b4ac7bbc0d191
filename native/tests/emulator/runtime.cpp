// The CUDA runtime's calls. Queued work runs as late as it may, when something waits for it, so a missing
// wait shows as a wrong result. New memory is full of NaN.
#include <algorithm>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "tests/emulator/emulator.h"

namespace {

// They are all the same one.
constexpr int kGpus = 2;

struct Queue {
  std::deque<std::function<void()>> work;
  uint64_t queued = 0;

  void push(std::function<void()> task) {
    work.push_back(std::move(task));
    ++queued;
  }
  void runUpTo(uint64_t count) {
    while (queued - work.size() < count) {
      const std::function<void()> task = std::move(work.front());
      work.pop_front();
      task();
    }
  }
};

class Blocks {
 public:
  void add(const void* memory, size_t bytes) {
    sizes_[static_cast<const char*>(memory)] = bytes;
    bytes_ += bytes;
  }
  bool remove(const void* memory) {
    const auto block = sizes_.extract(static_cast<const char*>(memory));
    if (block) bytes_ -= block.mapped();
    return bool(block);
  }
  bool hold(const void* memory, size_t bytes) const {
    auto block = sizes_.upper_bound(static_cast<const char*>(memory));
    return block != sizes_.begin() &&
           (--block, static_cast<const char*>(memory) + bytes <= block->first + block->second);
  }
  size_t bytes() const { return bytes_; }

 private:
  std::map<const char*, size_t> sizes_;
  size_t bytes_ = 0;
};

// Never destroyed, since a device may be closed as the process ends.
struct State {
  std::recursive_mutex mutex;
  Blocks onDevice, pinned;
  std::set<Queue*> queues;
  std::string fault;
}& state = *new State;

template <typename Body>
cudaError_t call(const Body& body) {
  const std::lock_guard lock(state.mutex);
  const cudaError_t status = body();
  return state.fault.empty() ? status : cudaErrorLaunchFailure;
}

template <typename Body>
cudaError_t callIf(const std::function<bool()>& isValid, const Body& body) {
  return call([&] { return isValid() ? (body(), cudaSuccess) : cudaErrorInvalidValue; });
}

template <typename Body>
cudaError_t always(const Body& body) {
  return call([&] { return body(), cudaSuccess; });
}

void* allocate(Blocks& blocks, size_t bytes) {
  void* const memory = std::memset(std::malloc(bytes), 0xff, bytes);
  blocks.add(memory, bytes);
  ++lw::emulator::counts().allocations;
  return memory;
}

// Not memcpy, which AddressSanitizer would stop at the padding between a parcel's arrays.
void copyBytes(void* to, const void* from, size_t bytes) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

}  // namespace

struct EmulatedStream {
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

struct EmulatedEvent {
  std::shared_ptr<Queue> queue;
  uint64_t position = 0;
};

namespace lw::emulator {

Settings& settings() {
  static Settings current = [] {
    Settings made;
    if (const char* const size = std::getenv("LATTICEWORK_EMULATOR_MIB"))
      made.memoryBytes = std::stoull(size) << 20;
    made.skipsKernels = std::getenv("LATTICEWORK_EMULATOR_FAULTY") != nullptr;
    return made;
  }();
  return current;
}

Counts& counts() {
  static Counts current{};
  return current;
}

std::string takeFault() { return std::exchange(state.fault, ""); }

cudaError_t launch(const cudaLaunchConfig_t& config, std::function<void()> thread) {
  const dim3 blocks = config.gridDim, threads = config.blockDim;
  const bool fits = blocks.x - 1 < INT32_MAX && blocks.y - 1 < 65535 && blocks.z == 1 && threads.z == 1 &&
                    uint64_t{threads.x} * threads.y - 1 < 1024;
  if (!fits) return cudaErrorInvalidConfiguration;
  return always([&] {
    ++counts().launches;
    config.stream->queue->push([=] {
      if (state.fault.empty() && !settings().skipsKernels) state.fault = runGrid(blocks, threads, thread);
    });
  });
}

}  // namespace lw::emulator

using lw::emulator::counts;
using lw::emulator::settings;

const char* cudaGetErrorString(cudaError_t status) {
  if (status == cudaErrorLaunchFailure) return state.fault.c_str();
  return status == cudaErrorInvalidConfiguration ? "invalid configuration" : "invalid argument";
}

cudaError_t cudaDriverGetVersion(int* version) {
  return always([&] { *version = CUDART_VERSION; });
}
cudaError_t cudaGetDeviceCount(int* count) {
  return always([&] { *count = kGpus; });
}

// Few multiprocessors, so that small products take every tiling.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  return always([&] { *properties = {"Emulated GPU", 7, 5, settings().memoryBytes, 4}; });
}

cudaError_t cudaSetDevice(int device) {
  return callIf([&] { return device >= 0 && device < kGpus; }, [] {});
}

cudaError_t cudaDeviceSynchronize() {
  return always([] {
    for (Queue* const queue : state.queues) queue->runUpTo(queue->queued);
  });
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return call([&] {
    if (state.onDevice.bytes() + bytes > settings().memoryBytes) return cudaErrorMemoryAllocation;
    *memory = allocate(state.onDevice, bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* memory) {
  return callIf([&] { return state.onDevice.remove(memory); }, [&] { std::free(memory); });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return always([&] { *free = (*total = settings().memoryBytes) - state.onDevice.bytes(); });
}

cudaError_t cudaMallocHost(void** memory, size_t bytes) {
  return always([&] { *memory = allocate(state.pinned, bytes); });
}

cudaError_t cudaFreeHost(void* memory) {
  return callIf([&] { return state.pinned.remove(memory); }, [&] { std::free(memory); });
}

cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned) {
  return callIf([&] { return !state.pinned.hold(memory, 1); }, [&] { state.pinned.add(memory, bytes); });
}

cudaError_t cudaHostUnregister(void* memory) {
  return callIf([&] { return state.pinned.remove(memory); }, [] {});
}

// Stricter than CUDA: the host's side must be pinned, since a pageable copy would wait for the GPU.
cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  const auto fits = [&](const void* memory, size_t pitch, bool isOnHost) {
    return pitch >= width &&
           (isOnHost ? state.pinned : state.onDevice).hold(memory, (height - 1) * pitch + width);
  };
  return callIf(
      [&] {
        return fits(to, toPitch, kind == cudaMemcpyDeviceToHost) &&
               fits(from, fromPitch, kind == cudaMemcpyHostToDevice);
      },
      [&] {
        ++counts().copies;
        stream->queue->push([=] {
          for (size_t row = 0; row < height; ++row)
            copyBytes(static_cast<char*>(to) + row * toPitch,
                      static_cast<const char*>(from) + row * fromPitch, width);
        });
      });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  return callIf([&] { return state.onDevice.hold(memory, bytes); },
                [&] { stream->queue->push([=] { std::memset(memory, value, bytes); }); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return always([&] { state.queues.insert((*stream = new EmulatedStream)->queue.get()); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return always([&] {
    stream->queue->runUpTo(stream->queue->queued);
    state.queues.erase(stream->queue.get());
    delete stream;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return always([&] {
    ++counts().synchronizations;
    // In one order the other streams run as early as they may instead.
    for (Queue* const other : state.queues) {
      if (settings().order == lw::emulator::Order::kDescending && other != stream->queue.get())
        other->runUpTo(other->queued);
    }
    stream->queue->runUpTo(stream->queue->queued);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return always([&] {
    if (event->queue)
      stream->queue->push([recorded = *event] { recorded.queue->runUpTo(recorded.position); });
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return always([&] { *event = new EmulatedEvent; });
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return always([&] { delete event; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return always([&] { *event = {stream->queue, stream->queue->queued}; });
}
