#include "tests/support/backends.h"

#include "cpu/instruction_sets.h"

namespace lw::test {

const std::vector<Backend>& backends() {
  static const std::vector<Backend> all = [] {
    std::vector<Backend> found;
    for (const cpu::InstructionSet& set : cpu::supportedInstructionSets()) {
      // Three threads cut most sizes unevenly.
      const int threads = found.empty() ? 3 : 1;
      found.push_back({set.name, [=] { return set.openDevice(threads); }});
    }
    return found;
  }();
  return all;
}

}  // namespace lw::test
