#include "tests/support/backends.h"

#include "cuda/cuda_device.h"
#include "tests/emulator/emulator.h"

namespace lw::test {
namespace {

Backend emulated(const char* name, emulator::Order order, bool usesCublas, CaseSize largestCase) {
  return {name,
          [=] {
            return cuda::openDevice(2, {usesCublas, "", false});
          },
          largestCase, [=] { emulator::settings().order = order; }};
}

}  // namespace

const std::vector<Backend>& backends() {
  static const std::vector<Backend> all = {
      emulated("emulated_ascending", emulator::Order::kAscending, true, CaseSize::kSmall),
      emulated("emulated_descending", emulator::Order::kDescending, false, CaseSize::kLarge),
      emulated("emulated_shuffled", emulator::Order::kShuffled, false, CaseSize::kLarge)};
  return all;
}

}  // namespace lw::test
