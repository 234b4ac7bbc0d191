#pragma once

#include <napi.h>

namespace lw::binding {

// Adds the beam criterion's kernels, which always run on the host. backend/beam-kernels.ts has their types.
void exportBeamFunctions(Napi::Env env, Napi::Object exports);

}  // namespace lw::binding
