#pragma once

#include <napi.h>

namespace lw::binding {

// Adds the reader's kernels; backend/reader-kernels.ts has their types.
void exportReaderFunctions(Napi::Env env, Napi::Object exports);

}  // namespace lw::binding
