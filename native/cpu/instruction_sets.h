#pragma once

#include <memory>
#include <vector>

#include "common/device.h"
#include "cpu/mel_features.h"
#include "cpu/mixture_scores.h"

namespace lw::cpu {

struct InstructionSet {
  const char* name;
  std::unique_ptr<Device> (*openDevice)(int threads);
  ComputeMelFeatures* computeMelFeatures;
  ScoreMixture* scoreMixture;
};

// Those that this processor and operating system can run, best first.
std::vector<InstructionSet> supportedInstructionSets();
// The best, or the one that the environment variable LATTICEWORK_ISA names.
InstructionSet chosenInstructionSet();

}  // namespace lw::cpu
