#include "binding/speech_functions.h"

#include "binding/alignment_functions.h"
#include "binding/values.h"
#include "cpu/instruction_sets.h"
#include "cpu/speech/resample.h"

namespace lw::binding {
namespace {

Napi::Value melFeatures(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "melFeatures", [&] {
    const Fields options(call[0], "options");
    const cpu::MelOptions mel{options.number("sampleRate"),  options.count("frameSamples"),
                              options.count("shiftSamples"), options.count("bins"),
                              options.number("lowHz"),       options.number("highHz"),
                              options.count("cepstra"),      options.boolean("energy")};
    cpu::chosenInstructionSet().computeMelFeatures(mel, toSpan<const float>(call[1], "samples"),
                                                   toSpan<float>(call[2], "features"));
  });
}

Napi::Value resample(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "resample", [&] {
    speech::resample(
        toSpan<const float>(call[0], "input"), static_cast<int>(toCount(call[1], "fromRate", INT32_MAX)),
        toSpan<float>(call[2], "output"), static_cast<int>(toCount(call[3], "toRate", INT32_MAX)));
  });
}

}  // namespace

void exportSpeechFunctions(Napi::Env env, Napi::Object exports) {
  exports.Set("melFeatures", Napi::Function::New(env, melFeatures));
  exports.Set("resample", Napi::Function::New(env, resample));
  exportAlignmentFunctions(env, exports);
}

}  // namespace lw::binding
