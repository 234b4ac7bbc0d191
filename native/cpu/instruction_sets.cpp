#include "cpu/instruction_sets.h"

#include <cstdlib>

#include "common/error.h"

#if defined(LW_HAS_AVX) && defined(_MSC_VER)
#include <windows.h>
#endif

namespace lw::cpu {

namespace portable {
std::unique_ptr<Device> openDevice(int threads);
ComputeMelFeatures computeMelFeatures;
ScoreMixture scoreMixture;
}  // namespace portable
namespace avx2 {
std::unique_ptr<Device> openDevice(int threads);
ComputeMelFeatures computeMelFeatures;
ScoreMixture scoreMixture;
}  // namespace avx2
namespace avx512 {
std::unique_ptr<Device> openDevice(int threads);
ComputeMelFeatures computeMelFeatures;
ScoreMixture scoreMixture;
}  // namespace avx512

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
  if (hasAvx512)
    sets.push_back({"avx512", avx512::openDevice, avx512::computeMelFeatures, avx512::scoreMixture});
  if (hasAvx2) sets.push_back({"avx2", avx2::openDevice, avx2::computeMelFeatures, avx2::scoreMixture});
#endif
  sets.push_back({"portable", portable::openDevice, portable::computeMelFeatures, portable::scoreMixture});
  return sets;
}

InstructionSet chosenInstructionSet() {
  const char* const wanted = std::getenv("LATTICEWORK_ISA");
  std::string names;
  for (const InstructionSet& set : supportedInstructionSets()) {
    if (!wanted || !*wanted || std::string(wanted) == set.name) return set;
    names += concat(names.empty() ? "" : ", ", set.name);
  }
  throw DeviceError(concat("LATTICEWORK_ISA is \"", wanted, "\", but this processor runs only ", names,
                           ". Unset it or choose one of those."));
}

}  // namespace lw::cpu
