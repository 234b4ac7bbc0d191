// The engine's tests hold the best instruction set to the definition. This holds the others to it.
#include <gtest/gtest.h>

#include <cmath>

#include "cpu/instruction_sets.h"
#include "tests/support/matrix.h"

namespace lw::test {
namespace {

TEST(MelFeatures, AreTheSameOnEveryInstructionSet) {
  constexpr int kFrames = 11;
  const cpu::MelOptions settings[] = {{16000, 400, 160, 23, 20, 8000, 0, false},
                                      {8000, 200, 80, 23, 20, 4000, 13, true},
                                      {44100, 1102, 441, 40, 20, 22050, 20, false}};
  for (const cpu::MelOptions& options : settings) {
    const Matrix noise =
        Random().matrix(1, options.frameSamples + (kFrames - 1) * options.shiftSamples, 1000);
    std::vector<float> samples(noise.values.begin(), noise.values.end()), best;
    samples.back() = NAN;
    for (const cpu::InstructionSet& set : cpu::supportedInstructionSets()) {
      SCOPED_TRACE(set.name);
      const size_t columns = options.cepstra > 0 ? options.cepstra : options.bins;
      std::vector<float> features(kFrames * columns);
      set.computeMelFeatures(options, viewOf(samples), spanOf(features));
      if (best.empty()) best = features;
      for (size_t at = 0; at < features.size() - columns; ++at) ASSERT_NEAR(features[at], best[at], 1e-3);
      EXPECT_TRUE(std::isnan(features.back()));
    }
  }
}

}  // namespace
}  // namespace lw::test
