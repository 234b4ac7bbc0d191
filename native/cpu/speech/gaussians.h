// Mixtures of diagonal Gaussians: the acoustic model of the fast start.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cpu/lanes.h"
#include "cpu/speech/viterbi.h"

namespace lw::speech {

// A Gaussian's weighted log density is its peak less the sum of squares of (x - mean) * scale. `means` and
// `scales` are [gaussians, dimension]. Class c owns the Gaussians from firstGaussian[c] up to firstGaussian[c
// + 1].
struct Mixtures {
  int64_t dimension;
  Span<const float> means;
  Span<const float> scales;
  Span<const float> peaks;
  Span<const int32_t> firstGaussian;

  int64_t classes() const { return firstGaussian.size - 1; }
  void check() const;
};

// A class scores as its best Gaussian. It is computed when first asked for, for a block of frames at once.
class GaussianEmissions final : public Emissions {
 public:
  // `features` is [frames, dimension].
  GaussianEmissions(const Mixtures& mixtures, Span<const float> features);
  int64_t frames() const override { return features_.size / mixtures_.dimension; }
  int64_t classes() const override { return mixtures_.classes(); }
  float score(int64_t frame, int32_t emitted) override;
  int32_t bestGaussian(int64_t frame, int32_t emitted);

 private:
  struct Scored {
    Lanes scores;
    std::array<int32_t, kLanes> gaussians{};
    int64_t block = -1;
  };

  const Scored& scored(int64_t frame, int32_t emitted);
  void gather(int64_t block);
  Lanes logDensity(int32_t gaussian) const;

  const Mixtures& mixtures_;
  Span<const float> features_;
  // [dimension]: one frame of the block in each lane.
  std::vector<Lanes> gathered_;
  int64_t gatheredBlock_ = -1;
  std::vector<Scored> byClass_;
};

}  // namespace lw::speech
