#include "cpu/speech/gaussians.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "common/error.h"
#include "cpu/lanes.h"
#include "cpu/speech/state_graph.h"

namespace lw::speech {
namespace {

// [dimension]: one frame in each lane, the last repeated to fill them.
void gatherFrames(Span<const float> features, int64_t first, int used, std::vector<Lanes>& frames) {
  const auto dimension = static_cast<int64_t>(frames.size());
  for (int lane = 0; lane < kLanes; ++lane) {
    const float* row = features.data + (first + std::min(lane, used - 1)) * dimension;
    for (int64_t column = 0; column < dimension; ++column) frames[column].of[lane] = row[column];
  }
}

// A Gaussian's log density is its peak less the sum of squares of (x - mean) * scale.
struct Gaussian {
  int32_t number;
  int64_t column;
  float peak;
  const float* means;
  std::vector<float> scales;

  Lanes logDensity(const std::vector<Lanes>& frames) const {
    Lanes sum;
    for (size_t at = 0; at < frames.size(); ++at) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const float distance = (frames[at].of[lane] - means[at]) * scales[at];
        sum.of[lane] += distance * distance;
      }
    }
    return eachLane(sum, sum, [this](float squares, float) { return peak - squares; });
  }
};

Gaussian prepare(const Mixtures& mixtures, int32_t number, int64_t column) {
  const int64_t first = number * mixtures.dimension;
  Gaussian gaussian{number, column, mixtures.logWeights[number], mixtures.means.data + first, {}};
  gaussian.scales.reserve(mixtures.dimension);
  for (int64_t at = first; at < first + mixtures.dimension; ++at) {
    gaussian.scales.push_back(std::sqrt(0.5f / mixtures.variances[at]));
    gaussian.peak -= 0.5f * std::log(static_cast<float>(2 * kPi) * mixtures.variances[at]);
  }
  return gaussian;
}

}  // namespace

void scoreMixtures(const Mixtures& mixtures, Span<const float> features, Span<const int32_t> wanted,
                   Span<float> scores, Span<int32_t> best) {
  const int64_t dimension = mixtures.dimension, count = mixtures.firstGaussian.size - 1;
  require(dimension > 0 && features.size % dimension == 0 && mixtures.variances.size == mixtures.means.size &&
              mixtures.means.size == mixtures.logWeights.size * dimension,
          "features, means and variances must have one dimension");
  const int64_t frameCount = features.size / dimension;
  require(scores.size == frameCount * wanted.size && (!best || best.size == scores.size),
          "the scores must be frames x wanted mixtures");
  require(count > 0, "there must be a mixture");
  checkRanges(mixtures.firstGaussian, count, mixtures.logWeights.size, "firstGaussian");
  checkIndices(wanted, 0, count, "wanted");

  std::vector<Gaussian> gaussians;
  for (int64_t column = 0; column < wanted.size; ++column) {
    const int32_t* range = &mixtures.firstGaussian[wanted[column]];
    for (int32_t number = range[0]; number < range[1]; ++number)
      gaussians.push_back(prepare(mixtures, number, column));
  }
  std::fill(scores.begin(), scores.end(), -std::numeric_limits<float>::infinity());
  std::vector<Lanes> frames(dimension);
  for (int64_t first = 0; first < frameCount; first += kLanes) {
    const int used = static_cast<int>(std::min<int64_t>(kLanes, frameCount - first));
    gatherFrames(features, first, used, frames);
    for (const Gaussian& gaussian : gaussians) {
      const Lanes density = gaussian.logDensity(frames);
      for (int lane = 0; lane < used; ++lane) {
        const int64_t at = (first + lane) * wanted.size + gaussian.column;
        if (best) best[at] = density.of[lane] > scores[at] ? gaussian.number : best[at];
        scores[at] = std::max(scores[at], density.of[lane]);
      }
    }
  }
}

}  // namespace lw::speech
