#pragma once

#include <napi.h>

namespace lw::binding {

// `AlignmentAddon` in backend/alignment-kernels.ts is their type.
void exportAlignmentFunctions(Napi::Env env, Napi::Object exports);

}  // namespace lw::binding
