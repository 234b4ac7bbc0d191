#include "cpu/cpu_device.h"

#include "cpu/instruction_sets.h"

namespace lw::cpu {

std::unique_ptr<Device> openDevice(int threads) { return chosenInstructionSet().openDevice(threads); }

}  // namespace lw::cpu
