#pragma once

#include <memory>

#include "common/device.h"

namespace lw::cpu {

std::unique_ptr<Device> openDevice(int threads);

}  // namespace lw::cpu
