#include "cpu/speech/gaussians.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/error.h"
#include "cpu/speech/lanes.h"
#include "cpu/speech/state_graph.h"

namespace lw::speech {

void gaussianScores(Span<const float> features, int64_t dimension, Span<const float> means,
                    Span<const float> variances, Span<const int32_t> wanted, Span<float> scores) {
  require(dimension > 0 && features.size % dimension == 0 && means.size % dimension == 0 &&
              variances.size == means.size,
          "features, means and variances must have one dimension");
  const int64_t frames = features.size / dimension, classes = means.size / dimension;
  require(scores.size == frames * classes, "the scores must be frames x classes");
  checkIndices(wanted, 0, classes, "wanted");

  // Each lane holds one Gaussian.
  std::vector<Lanes> mean(dimension), halfPrecision(dimension);
  for (int64_t first = 0; first < wanted.size; first += kLanes) {
    const int used = static_cast<int>(std::min<int64_t>(kLanes, wanted.size - first));
    Lanes peak;
    for (int lane = 0; lane < used; ++lane) {
      for (int64_t column = 0, at = wanted[first + lane] * dimension; column < dimension; ++column, ++at) {
        mean[column].of[lane] = means[at];
        halfPrecision[column].of[lane] = 0.5f / variances[at];
        peak.of[lane] -= 0.5f * std::log(static_cast<float>(2 * kPi) * variances[at]);
      }
    }
    for (int64_t frame = 0; frame < frames; ++frame) {
      Lanes score = peak;
      for (int64_t column = 0; column < dimension; ++column) {
        const float value = features[frame * dimension + column];
        const Lanes distance =
            eachLane(mean[column], mean[column], [value](float m, float) { return value - m; });
        score = score - distance * distance * halfPrecision[column];
      }
      for (int lane = 0; lane < used; ++lane) scores[frame * classes + wanted[first + lane]] = score.of[lane];
    }
  }
}

}  // namespace lw::speech
