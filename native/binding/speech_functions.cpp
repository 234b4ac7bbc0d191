#include "binding/speech_functions.h"

namespace lw::binding {

void exportSpeechFunctions(Napi::Env, Napi::Object) {}

}  // namespace lw::binding
