// The kernels outside Device, on every instruction set. The engine's tests reach only the best one.
#include <gtest/gtest.h>

#include <algorithm>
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

std::vector<float> randomFloats(Random& random, int64_t count) {
  const Matrix drawn = random.matrix(1, count, 1);
  return {drawn.values.begin(), drawn.values.end()};
}

double logDensityAt(const cpu::Mixture& mixture, int32_t gaussian, const float* frame) {
  double density = mixture.peaks[gaussian];
  for (int64_t column = 0; column < mixture.dimension; ++column) {
    const int64_t at = gaussian * mixture.dimension + column;
    const double value = frame[column * cpu::kMixtureFrames];
    density -= std::pow((value - mixture.means[at]) * mixture.scales[at], 2);
  }
  return density;
}

TEST(MixtureScores, AreThoseOfTheBestGaussianOnEveryInstructionSet) {
  constexpr int32_t kGaussians = 5;
  Random random;
  for (const int64_t dimension : {1, 2, 3, 4, 39}) {
    const auto means = randomFloats(random, kGaussians * dimension);
    const auto scales = randomFloats(random, kGaussians * dimension);
    const auto peaks = randomFloats(random, kGaussians);
    const auto frames = randomFloats(random, dimension * cpu::kMixtureFrames);
    const cpu::Mixture mixture{dimension, kGaussians, means.data(), scales.data(), peaks.data()};
    cpu::MixtureScores portable;
    cpu::supportedInstructionSets().back().scoreMixture(mixture, frames.data(), portable);
    for (const cpu::InstructionSet& set : cpu::supportedInstructionSets()) {
      SCOPED_TRACE(set.name);
      cpu::MixtureScores best;
      set.scoreMixture(mixture, frames.data(), best);
      ASSERT_EQ(best.scores, portable.scores);
      for (int frame = 0; frame < cpu::kMixtureFrames; ++frame) {
        std::vector<double> densities;
        for (int32_t gaussian = 0; gaussian < kGaussians; ++gaussian)
          densities.push_back(logDensityAt(mixture, gaussian, &frames[frame]));
        const auto expected = std::max_element(densities.begin(), densities.end());
        ASSERT_NEAR(best.scores[frame], *expected, 1e-4);
        ASSERT_EQ(best.gaussians[frame], expected - densities.begin());
      }
    }
  }
}

}  // namespace
}  // namespace lw::test
