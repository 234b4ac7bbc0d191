// The real back ends. emulator/backends.cpp takes this file's place in the emulated suite.
#include "tests/support/backends.h"

#include "cpu/instruction_sets.h"
#include "cuda/cuda_device.h"

namespace lw::test {

const std::vector<Backend>& backends() {
  static const std::vector<Backend> all = [] {
    std::vector<Backend> found;
    for (const cpu::InstructionSet& set : cpu::supportedInstructionSets()) {
      // Three threads cut most sizes unevenly.
      const int threads = found.empty() ? 3 : 1;
      found.push_back({set.name, [=] { return set.openDevice(threads); }});
    }
    if (!cuda::findGpu().gpu) return found;
    found.push_back({"cuda", [] {
                       return cuda::openDevice(2, {true, cuda::Options::fromEnvironment().cublasFile, false});
                     }});
    found.push_back({"cuda_without_cublas",
                     [] {
                       return cuda::openDevice(2, {false, "", false});
                     },
                     CaseSize::kSmall});
    return found;
  }();
  return all;
}

}  // namespace lw::test
