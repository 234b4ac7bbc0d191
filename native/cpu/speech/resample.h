#pragma once

#include "common/tensor.h"

namespace lw::speech {

// Band-limited interpolation with a windowed sinc. `output[n]` is the signal at time n / toRate, with silence
// before and after the input.
void resample(Span<const float> input, int fromRate, Span<float> output, int toRate);

}  // namespace lw::speech
