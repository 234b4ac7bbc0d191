#pragma once

#include <memory>
#include <vector>

#include "common/device.h"

namespace lw::cpu {

struct InstructionSet {
  const char* name;
  std::unique_ptr<Device> (*openDevice)(int threads);
};

// Those that this processor and operating system can run, best first.
std::vector<InstructionSet> supportedInstructionSets();

}  // namespace lw::cpu
