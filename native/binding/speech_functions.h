#pragma once

#include <napi.h>

namespace lw::binding {

// Adds the kernels that always run on the host: features, alignment and decoding.
void exportSpeechFunctions(Napi::Env env, Napi::Object exports);

}  // namespace lw::binding
