#pragma once

#include <napi.h>

namespace lw::binding {

// The JavaScript class `Device`; `NativeDevice` in backend/addon.ts is its type.
Napi::Function defineDeviceClass(Napi::Env env);

}  // namespace lw::binding
