// Mixtures of diagonal Gaussians: the acoustic model of the fast start.
#pragma once

#include <cstdint>
#include <vector>

#include "cpu/mixture_scores.h"
#include "cpu/speech/viterbi.h"

namespace lw::speech {

// A cpu::Mixture for each class. Class c owns the Gaussians from firstGaussian[c] up to the next class's.
struct Mixtures {
  int64_t dimension;
  Span<const float> means;
  Span<const float> scales;
  Span<const float> peaks;
  Span<const int32_t> firstGaussian;

  int64_t classes() const { return firstGaussian.size - 1; }
  cpu::Mixture of(int32_t emitted) const;
  void check() const;
};

// A class scores as its best Gaussian. It is computed when first asked for, for a block of frames at once.
class GaussianEmissions final : public Emissions {
 public:
  // `features` is [frames, dimension].
  GaussianEmissions(const Mixtures& mixtures, Span<const float> features, cpu::ScoreMixture* scoreMixture);
  int64_t frames() const override { return features_.size / mixtures_.dimension; }
  int64_t classes() const override { return mixtures_.classes(); }
  float score(int64_t frame, int32_t emitted) override;
  int32_t bestGaussian(int64_t frame, int32_t emitted);

 private:
  struct Scored {
    cpu::MixtureScores best;
    int64_t block = -1;
  };

  const cpu::MixtureScores& scored(int64_t frame, int32_t emitted);
  void gather(int64_t block);

  const Mixtures& mixtures_;
  Span<const float> features_;
  cpu::ScoreMixture* const scoreMixture_;
  // [dimension, frames of a block]
  std::vector<float> gathered_;
  int64_t gatheredBlock_ = -1;
  std::vector<Scored> byClass_;
};

}  // namespace lw::speech
