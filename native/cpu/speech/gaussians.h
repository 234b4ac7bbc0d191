// Mixtures of diagonal Gaussians: the acoustic model of a flat start.
#pragma once

#include <cstdint>

#include "common/tensor.h"

namespace lw::speech {

// `means` and `variances` are [gaussians, dimension]. Mixture m owns firstGaussian[m] to firstGaussian[m + 1]
// - 1.
struct Mixtures {
  int64_t dimension;
  Span<const float> means;
  Span<const float> variances;
  Span<const float> logWeights;
  Span<const int32_t> firstGaussian;
};

// `features` is [frames, dimension]. Column c of `scores`, [frames, wanted], gets the natural log of the
// weighted density of the best Gaussian of mixture wanted[c], and the same place in `best`, if given, its
// number.
void scoreMixtures(const Mixtures& mixtures, Span<const float> features, Span<const int32_t> wanted,
                   Span<float> scores, Span<int32_t> best);

}  // namespace lw::speech
