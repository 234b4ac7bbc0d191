#pragma once

#include <napi.h>

namespace lw::binding {

// Adds the MPI calls of data-parallel training. backend/mpi.ts has their types.
void exportMpiFunctions(Napi::Env env, Napi::Object exports);

}  // namespace lw::binding
