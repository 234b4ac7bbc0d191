#pragma once

#include <memory>

#include "common/device.h"

namespace lw::cpu {

// Uses the best instruction set, or the one that the environment variable LATTICEWORK_ISA names.
std::unique_ptr<Device> openDevice(int threads);

}  // namespace lw::cpu
