#include "cpu/instruction_sets.h"

#if defined(LW_HAS_AVX) && defined(_MSC_VER)
#include <windows.h>
#endif

namespace lw::cpu {

namespace portable {
std::unique_ptr<Device> openDevice(int threads);
}
namespace avx2 {
std::unique_ptr<Device> openDevice(int threads);
}
namespace avx512 {
std::unique_ptr<Device> openDevice(int threads);
}

std::vector<InstructionSet> supportedInstructionSets() {
  std::vector<InstructionSet> sets;
#ifdef LW_HAS_AVX
#ifdef _MSC_VER
  const bool hasAvx2 = IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE);
  const bool hasAvx512 = IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE);
#else
  const bool hasAvx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool hasAvx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                         __builtin_cpu_supports("avx512vl");
#endif
  if (hasAvx512) sets.push_back({"avx512", avx512::openDevice});
  if (hasAvx2) sets.push_back({"avx2", avx2::openDevice});
#endif
  sets.push_back({"portable", portable::openDevice});
  return sets;
}

}  // namespace lw::cpu
