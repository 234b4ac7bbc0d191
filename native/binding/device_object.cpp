#include "binding/device_object.h"

#include <tuple>

#include "binding/kernel_arguments.h"
#include "common/checks.h"
#include "cpu/cpu_device.h"
#include "cpu/instruction_sets.h"
#include "cuda/cuda_device.h"

namespace lw::binding {
namespace {

constexpr int kMaxThreads = 1024;

std::unique_ptr<Device> openDevice(const std::string& kind, int threads) {
  if (kind == "cpu") return cpu::openDevice(threads);
  if (kind == "cuda") return cuda::openDevice(threads);
  for (const cpu::InstructionSet& set : cpu::supportedInstructionSets()) {
    if (kind == set.name) return set.openDevice(threads);
  }
  throw std::invalid_argument(concat("there is no kind of device called \"", kind, '"'));
}

// A typed array with the element type and size of a tensor.
void* hostSideOf(const Tensor& tensor, Napi::Value array) {
  require(bool(tensor), "the tensor is missing");
  const auto checked = [&](auto span) -> void* {
    check::hasLength("the array", span.size, tensor.size());
    return span.data;
  };
  if (tensor.type == DataType::kInt32) return checked(toSpan<int32_t>(array, "the array"));
  return withFloatType(tensor.type,
                       [&](auto zero) { return checked(toSpan<decltype(zero)>(array, "the array")); });
}

template <typename... Arguments>
constexpr size_t arityOf(void (*)(Arguments...)) {
  return sizeof...(Arguments);
}

class DeviceObject : public Napi::ObjectWrap<DeviceObject> {
 public:
  using Call = const Napi::CallbackInfo&;

  explicit DeviceObject(Call call) : ObjectWrap(call) {
    guarded(call.Env(), "Device", [&] {
      const auto threads = static_cast<int>(toCount(call[1], "threads", kMaxThreads));
      require(threads > 0, "there must be at least one thread");
      memory_ = std::make_unique<MemoryTable>(openDevice(toString(call[0], "the kind"), threads));
    });
  }

  static Napi::Function define(Napi::Env env);

 private:
  template <auto Body>
  static PropertyDescriptor method(const char* name) {
    return InstanceMethod(name, &DeviceObject::guardedMethod<Body>, napi_default, const_cast<char*>(name));
  }

  template <auto Body>
  Napi::Value guardedMethod(Call call) {
    return guarded(call.Env(), static_cast<const char*>(call.Data()), [&] { return (this->*Body)(call); });
  }

  template <typename... Arguments, size_t... Index>
  std::tuple<std::decay_t<Arguments>...> argumentsOf(void (*)(Arguments...), Call call,
                                                     std::index_sequence<Index...>) {
    const KernelArguments arguments(memory());
    return {arguments.get<std::decay_t<Arguments>>(call[Index])...};
  }

  template <auto Check, auto Kernel>
  auto kernel(Call call) {
    const auto arguments = argumentsOf(Check, call, std::make_index_sequence<arityOf(Check)>());
    std::apply(Check, arguments);
    return std::apply([&](const auto&... each) { return (device().*Kernel)(each...); }, arguments);
  }

  MemoryTable& memory() const {
    require(memory_ != nullptr, "the device is closed");
    return *memory_;
  }
  Device& device() const { return memory().device(); }

  std::string describe(Call) { return device().describe(); }
  double allocate(Call call) { return static_cast<double>(memory().allocate(toCount(call[0], "the size"))); }
  void release(Call call) {
    if (memory_) memory_->release(toCount(call[0], "the handle"));
  }
  void upload(Call call) {
    const Tensor to = memory().tensor(call[1]);
    device().upload(hostSideOf(to, call[0]), to);
  }
  void download(Call call) {
    const Tensor from = memory().tensor(call[0]);
    device().download(from, hostSideOf(from, call[1]));
  }
  void pin(Call call) {
    const auto bytes = toSpan<uint8_t>(call[0], "the memory");
    if (bytes.size > 0) device().pin(bytes.data, bytes.size);
  }
  void unpin(Call call) {
    const auto bytes = toSpan<uint8_t>(call[0], "the memory");
    if (memory_ && bytes.size > 0) device().unpin(bytes.data);
  }
  void synchronize(Call) { device().synchronize(); }
  bool allowBfloat16(Call call) { return device().allowBfloat16(toBoolean(call[0], "the flag")); }
  void close(Call) { memory_.reset(); }

  std::unique_ptr<MemoryTable> memory_;
};

Napi::Function DeviceObject::define(Napi::Env env) {
#define LW_METHOD(name) method<&DeviceObject::name>(#name)
#define LW_KERNEL(name) method<&DeviceObject::kernel<&check::name, &Device::name>>(#name)
  return DefineClass(env, "Device",
                     {LW_METHOD(describe),
                      LW_METHOD(allocate),
                      LW_METHOD(release),
                      LW_METHOD(upload),
                      LW_METHOD(download),
                      LW_METHOD(pin),
                      LW_METHOD(unpin),
                      LW_METHOD(synchronize),
                      LW_METHOD(allowBfloat16),
                      LW_METHOD(close),
                      LW_KERNEL(fill),
                      LW_KERNEL(scale),
                      LW_KERNEL(add),
                      LW_KERNEL(multiply),
                      LW_KERNEL(sumInto),
                      LW_KERNEL(matmul),
                      LW_KERNEL(activate),
                      LW_KERNEL(activateBackward),
                      LW_KERNEL(gatherRows),
                      LW_KERNEL(scatterAddRows),
                      LW_KERNEL(logSoftmax),
                      LW_KERNEL(logSoftmaxBackward),
                      LW_KERNEL(argmax),
                      LW_KERNEL(layerNorm),
                      LW_KERNEL(layerNormBackward),
                      LW_KERNEL(dropout),
                      LW_KERNEL(lstmForward),
                      LW_KERNEL(lstmBackward),
                      LW_KERNEL(batchNorm),
                      LW_KERNEL(batchNormBackward),
                      LW_KERNEL(mixRows),
                      LW_KERNEL(mixRowsWeightGradient),
                      LW_KERNEL(attention),
                      LW_KERNEL(attentionBackward),
                      LW_KERNEL(sumOfSquares),
                      LW_KERNEL(clamp),
                      LW_KERNEL(sgdStep),
                      LW_KERNEL(adamStep),
                      LW_KERNEL(crossEntropy),
                      LW_KERNEL(ctc),
                      LW_KERNEL(lattice),
                      LW_KERNEL(forwardBackward)});
#undef LW_KERNEL
#undef LW_METHOD
}

}  // namespace

Napi::Function defineDeviceClass(Napi::Env env) { return DeviceObject::define(env); }

}  // namespace lw::binding
