#include "cpu/speech/gaussians.h"

#include <algorithm>

#include "common/error.h"

namespace lw::speech {

using cpu::kMixtureFrames;

cpu::Mixture Mixtures::of(int32_t emitted) const {
  const int32_t first = firstGaussian[emitted];
  return {dimension, firstGaussian[emitted + 1] - first, means.data + first * dimension,
          scales.data + first * dimension, peaks.data + first};
}

void Mixtures::check() const {
  require(dimension > 0 && scales.size == means.size && means.size == peaks.size * dimension,
          "means and scales must be Gaussians x dimension");
  require(classes() > 0, "there must be a mixture");
  checkRanges(firstGaussian, classes(), peaks.size, "firstGaussian");
}

GaussianEmissions::GaussianEmissions(const Mixtures& mixtures, Span<const float> features,
                                     cpu::ScoreMixture* scoreMixture)
    : mixtures_(mixtures),
      features_(features),
      scoreMixture_(scoreMixture),
      gathered_(mixtures.dimension * kMixtureFrames),
      byClass_(mixtures.classes()) {
  require(features.size % mixtures.dimension == 0, "the features must have the Gaussians' dimension");
}

float GaussianEmissions::score(int64_t frame, int32_t emitted) {
  require(emitted >= 0, "Gaussians have no score for unknown speech");
  return scored(frame, emitted).scores[frame % kMixtureFrames];
}

int32_t GaussianEmissions::bestGaussian(int64_t frame, int32_t emitted) {
  return mixtures_.firstGaussian[emitted] + scored(frame, emitted).gaussians[frame % kMixtureFrames];
}

const cpu::MixtureScores& GaussianEmissions::scored(int64_t frame, int32_t emitted) {
  const int64_t block = frame / kMixtureFrames;
  Scored& result = byClass_[emitted];
  if (result.block == block) return result.best;
  if (gatheredBlock_ != block) gather(block);
  result.block = block;
  scoreMixture_(mixtures_.of(emitted), gathered_.data(), result.best);
  return result.best;
}

// The utterance's last frame is repeated to fill its last block.
void GaussianEmissions::gather(int64_t block) {
  const int64_t dimension = mixtures_.dimension;
  for (int lane = 0; lane < kMixtureFrames; ++lane) {
    const float* row = features_.data + std::min(block * kMixtureFrames + lane, frames() - 1) * dimension;
    for (int64_t column = 0; column < dimension; ++column)
      gathered_[column * kMixtureFrames + lane] = row[column];
  }
  gatheredBlock_ = block;
}

}  // namespace lw::speech
