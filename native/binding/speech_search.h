#pragma once

#include <napi.h>

namespace lw::binding {

// Adds alignment and decoding; `SearchAddon` in search/search-addon.ts is their type.
void exportSearchFunctions(Napi::Env env, Napi::Object exports);

}  // namespace lw::binding
