// The addon's exports; `Addon` in backend/addon.ts is their type.
#include <napi.h>

#include "binding/beam_functions.h"
#include "binding/device_object.h"
#include "binding/mpi_functions.h"
#include "binding/reader_functions.h"
#include "binding/speech_functions.h"
#include "binding/word_search.h"
#include "cpu/instruction_sets.h"
#include "cuda/cuda_device.h"

namespace {

Napi::Value instructionSets(const Napi::CallbackInfo& call) {
  Napi::Array names = Napi::Array::New(call.Env());
  for (const auto& set : lw::cpu::supportedInstructionSets()) names.Set(names.Length(), set.name);
  return names;
}

Napi::Value findGpu(const Napi::CallbackInfo& call) {
  const lw::cuda::GpuSearch search = lw::cuda::findGpu();
  Napi::Object result = Napi::Object::New(call.Env());
  result.Set("found", search.gpu.has_value());
  if (search.gpu) {
    result.Set("name", search.gpu->name);
    result.Set("computeCapability", search.gpu->computeCapability);
    result.Set("driver", search.gpu->driver);
    result.Set("memoryBytes", static_cast<double>(search.gpu->memoryBytes));
    result.Set("ordinal", search.gpu->ordinal);
  } else {
    result.Set("reason", search.whyNone);
    result.Set("isUnusable", search.isUnusable);
  }
  return result;
}

Napi::Object exportAll(Napi::Env env, Napi::Object exports) {
  exports.Set("Device", lw::binding::defineDeviceClass(env));
  exports.Set("WordSearch", lw::binding::defineWordSearchClass(env));
  exports.Set("instructionSets", Napi::Function::New(env, instructionSets));
  exports.Set("findGpu", Napi::Function::New(env, findGpu));
  lw::binding::exportBeamFunctions(env, exports);
  lw::binding::exportMpiFunctions(env, exports);
  lw::binding::exportReaderFunctions(env, exports);
  lw::binding::exportSpeechFunctions(env, exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(latticework, exportAll)
