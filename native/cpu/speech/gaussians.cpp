#include "cpu/speech/gaussians.h"

#include <algorithm>
#include <limits>

#include "common/error.h"

namespace lw::speech {

void Mixtures::check() const {
  require(dimension > 0 && scales.size == means.size && means.size == peaks.size * dimension,
          "means and scales must be Gaussians x dimension");
  require(classes() > 0, "there must be a mixture");
  checkRanges(firstGaussian, classes(), peaks.size, "firstGaussian");
}

GaussianEmissions::GaussianEmissions(const Mixtures& mixtures, Span<const float> features)
    : mixtures_(mixtures), features_(features), gathered_(mixtures.dimension), byClass_(mixtures.classes()) {
  require(features.size % mixtures.dimension == 0, "the features must have the Gaussians' dimension");
}

float GaussianEmissions::score(int64_t frame, int32_t emitted) {
  require(emitted >= 0, "Gaussians have no score for unknown speech");
  return scored(frame, emitted).scores.of[frame % kLanes];
}

int32_t GaussianEmissions::bestGaussian(int64_t frame, int32_t emitted) {
  return scored(frame, emitted).gaussians[frame % kLanes];
}

const GaussianEmissions::Scored& GaussianEmissions::scored(int64_t frame, int32_t emitted) {
  const int64_t block = frame / kLanes;
  Scored& result = byClass_[emitted];
  if (result.block == block) return result;
  if (gatheredBlock_ != block) gather(block);
  result.block = block;
  result.scores.of.fill(-std::numeric_limits<float>::infinity());
  const int32_t* range = &mixtures_.firstGaussian[emitted];
  for (int32_t gaussian = range[0]; gaussian < range[1]; ++gaussian) {
    const Lanes density = logDensity(gaussian);
    for (int lane = 0; lane < kLanes; ++lane) {
      result.gaussians[lane] = density.of[lane] > result.scores.of[lane] ? gaussian : result.gaussians[lane];
      result.scores.of[lane] = std::max(result.scores.of[lane], density.of[lane]);
    }
  }
  return result;
}

// The utterance's last frame is repeated to fill its last block.
void GaussianEmissions::gather(int64_t block) {
  const int64_t dimension = mixtures_.dimension;
  for (int lane = 0; lane < kLanes; ++lane) {
    const float* row = features_.data + std::min(block * kLanes + lane, frames() - 1) * dimension;
    for (int64_t column = 0; column < dimension; ++column) gathered_[column].of[lane] = row[column];
  }
  gatheredBlock_ = block;
}

Lanes GaussianEmissions::logDensity(int32_t gaussian) const {
  const float* means = mixtures_.means.data + gaussian * mixtures_.dimension;
  const float* scales = mixtures_.scales.data + gaussian * mixtures_.dimension;
  Lanes density;
  density.of.fill(mixtures_.peaks[gaussian]);
  for (int64_t at = 0; at < mixtures_.dimension; ++at) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const float distance = (gathered_[at].of[lane] - means[at]) * scales[at];
      density.of[lane] -= distance * distance;
    }
  }
  return density;
}

}  // namespace lw::speech
