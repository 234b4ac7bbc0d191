#include "cpu/cpu_device.h"

#include <cstdlib>

#include "common/error.h"
#include "cpu/instruction_sets.h"

namespace lw::cpu {

std::unique_ptr<Device> openDevice(int threads) {
  const char* const wanted = std::getenv("LATTICEWORK_ISA");
  std::string names;
  for (const InstructionSet& set : supportedInstructionSets()) {
    if (!wanted || !*wanted || std::string(wanted) == set.name) return set.openDevice(threads);
    names += concat(names.empty() ? "" : ", ", set.name);
  }
  throw DeviceError(concat("LATTICEWORK_ISA is \"", wanted, "\", but this processor runs only ", names,
                           ". Unset it or choose one of those."));
}

}  // namespace lw::cpu
