#include "cpu/speech/resample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "common/error.h"
#include "cpu/lanes.h"

namespace lw::speech {
namespace {

constexpr int kMaxRate = 2'000'000;
// The filter is flat to 94% of the lower Nyquist frequency and 74 dB down from 103% of it.
constexpr double kZeroCrossings = 64;
constexpr double kCutoff = 0.985;

// `distance` is in input samples, and `bandwidth` a share of the input's Nyquist frequency.
double blackmanSinc(double distance, double bandwidth) {
  const double angle = kPi * distance * bandwidth, windowAngle = angle / kZeroCrossings;
  if (std::abs(windowAngle) >= kPi) return 0;
  const double cosine = std::cos(windowAngle), window = 0.34 + cosine * (0.5 + 0.16 * cosine);
  return bandwidth * window * (angle == 0 ? 1 : std::sin(angle) / angle);
}

// `count` is a multiple of twice the lanes.
float dot(const float* a, const float* b, int64_t count) {
  Lanes sums[2];
  for (int64_t index = 0; index < count; index += 2 * kLanes) {
    for (int half = 0; half < 2; ++half) {
      for (int lane = 0; lane < kLanes; ++lane)
        sums[half].of[lane] += a[index + half * kLanes + lane] * b[index + half * kLanes + lane];
    }
  }
  const Lanes sum = sums[0] + sums[1];
  return std::accumulate(sum.of.begin(), sum.of.end(), 0.0f);
}

}  // namespace

void resample(Span<const float> input, int fromRate, Span<float> output, int toRate) {
  require(fromRate >= 1 && fromRate <= kMaxRate && toRate >= 1 && toRate <= kMaxRate,
          "sample rates must be from 1 to ", kMaxRate);
  require(output.size == input.size * toRate / fromRate, "the output must last as long as the input");
  const double bandwidth = kCutoff * std::min(1.0, static_cast<double>(toRate) / fromRate);
  const int64_t reach = static_cast<int64_t>(std::ceil(kZeroCrossings / bandwidth / kLanes)) * kLanes;
  std::vector<float> padded(input.size + 2 * reach), taps(2 * reach);
  std::copy(input.begin(), input.end(), padded.begin() + reach - 1);

  // Outputs that lie `phases` apart fall alike between two inputs, and so share their taps.
  const int64_t common = std::gcd(fromRate, toRate), phases = toRate / common, step = fromRate / common;
  for (int64_t phase = 0; phase < std::min(phases, output.size); ++phase) {
    const double fraction = static_cast<double>(phase * step % phases) / phases;
    for (int64_t tap = 0; tap < 2 * reach; ++tap)
      taps[tap] = static_cast<float>(blackmanSinc(tap - (reach - 1) - fraction, bandwidth));
    const float* source = padded.data() + phase * step / phases;
    for (int64_t index = phase, offset = 0; index < output.size; index += phases, offset += step)
      output[index] = dot(taps.data(), source + offset, 2 * reach);
  }
}

}  // namespace lw::speech
