// The addon's exports; `Addon` in backend/addon.ts is their type.
#include <napi.h>

#include "binding/beam_functions.h"
#include "binding/device_object.h"
#include "binding/speech_functions.h"
#include "cpu/instruction_sets.h"

namespace {

Napi::Value instructionSets(const Napi::CallbackInfo& call) {
  Napi::Array names = Napi::Array::New(call.Env());
  for (const auto& set : lw::cpu::supportedInstructionSets()) names.Set(names.Length(), set.name);
  return names;
}

Napi::Object exportAll(Napi::Env env, Napi::Object exports) {
  exports.Set("Device", lw::binding::defineDeviceClass(env));
  exports.Set("instructionSets", Napi::Function::New(env, instructionSets));
  lw::binding::exportBeamFunctions(env, exports);
  lw::binding::exportSpeechFunctions(env, exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(latticework, exportAll)
