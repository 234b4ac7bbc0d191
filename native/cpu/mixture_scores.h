// One mixture of diagonal Gaussians on a block of frames.
#pragma once

#include <array>
#include <cstdint>

namespace lw::cpu {

constexpr int kMixtureFrames = 16;

// A Gaussian's weighted log density is its peak less the sum of squares of (x - mean) * scale.
struct Mixture {
  int64_t dimension;
  int32_t gaussians;
  const float *means, *scales;  // [gaussians, dimension]
  const float* peaks;
};

// For each frame, the best Gaussian's log density and its place in the mixture. The first wins a tie.
struct MixtureScores {
  std::array<float, kMixtureFrames> scores;
  std::array<int32_t, kMixtureFrames> gaussians;
};

// `frames` is [dimension, kMixtureFrames].
using ScoreMixture = void(const Mixture& mixture, const float* frames, MixtureScores& best);

}  // namespace lw::cpu
