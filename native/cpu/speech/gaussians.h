// One diagonal Gaussian for each class: the acoustic model of a flat start.
#pragma once

#include <cstdint>

#include "common/tensor.h"

namespace lw::speech {

// `features` is [frames, dimension]; `means` and `variances` are [classes, dimension]. Writes the columns of
// `scores`, [frames, classes], that `wanted` lists: natural log densities.
void gaussianScores(Span<const float> features, int64_t dimension, Span<const float> means,
                    Span<const float> variances, Span<const int32_t> wanted, Span<float> scores);

}  // namespace lw::speech
