#pragma once

#include <napi.h>

namespace lw::binding {

// `WordSearch` in backend/word-search.ts is its type.
Napi::Function defineWordSearchClass(Napi::Env env);

}  // namespace lw::binding
