#include "cpu/speech/mel_features.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "common/error.h"

namespace lw::speech {
namespace {

constexpr float kPreemphasis = 0.97f;
constexpr double kPoveyExponent = 0.85;
constexpr double kLifter = 22;

double melOf(double hertz) { return 1127 * std::log1p(hertz / 700); }

Lanes flooredLog(const Lanes& values) {
  return eachLane(values, values, [](float value, float) { return std::log(std::max(value, FLT_EPSILON)); });
}

int checkedTransformSize(const MelOptions& options) {
  require(options.frameSamples >= 4 && options.frameSamples <= 1 << 16,
          "a frame must have 4 to 65536 samples");
  require(options.shiftSamples >= 1, "the frame shift must be at least one sample");
  require(options.bins >= 1 && options.bins <= 1024, "there must be 1 to 1024 filters");
  require(options.cepstra <= options.bins, "there cannot be more cepstra than filters");
  require(options.lowHz >= 0 && options.lowHz < options.highHz && options.highHz <= options.sampleRate / 2,
          "the filters must lie between 0 Hz and half the sample rate");
  int size = 4;
  while (size < options.frameSamples) size *= 2;
  return size;
}

}  // namespace

MelFeatures::MelFeatures(const MelOptions& options)
    : options_(options),
      transformSize_(checkedTransformSize(options)),
      spectrum_(transformSize_),
      frame_(transformSize_),
      powers_(transformSize_ / 2),
      logMel_(options.bins) {
  for (int index = 0; index < options.frameSamples; ++index) {
    const double hann = 0.5 - 0.5 * std::cos(2 * kPi * index / (options.frameSamples - 1));
    window_.push_back(static_cast<float>(std::pow(hann, kPoveyExponent)));
  }
  makeFilters();
  makeCosineTransform();
}

// Triangles, evenly spaced and linear on the mel scale.
void MelFeatures::makeFilters() {
  const double low = melOf(options_.lowHz), spacing = (melOf(options_.highHz) - low) / (options_.bins + 1);
  filters_.resize(options_.bins);
  for (int bin = 0; bin < transformSize_ / 2; ++bin) {
    const double position = (melOf(bin * options_.sampleRate / transformSize_) - low) / spacing - 1;
    const int below = static_cast<int>(std::floor(position));
    for (int index = std::max(below, 0); index <= std::min(below + 1, options_.bins - 1); ++index) {
      Filter& filter = filters_[index];
      if (filter.weights.empty()) filter.firstBin = bin;
      filter.weights.push_back(static_cast<float>(1 - std::abs(position - index)));
    }
  }
}

void MelFeatures::makeCosineTransform() {
  for (int index = 0; index < options_.cepstra; ++index) {
    const double lifter = 1 + kLifter / 2 * std::sin(kPi * index / kLifter);
    const double scale = lifter * std::sqrt((index == 0 ? 1.0 : 2.0) / options_.bins);
    for (int bin = 0; bin < options_.bins; ++bin)
      cosineTransform_.push_back(
          static_cast<float>(scale * std::cos(kPi / options_.bins * (bin + 0.5) * index)));
  }
}

int64_t MelFeatures::frameCount(int64_t samples) const {
  return samples < options_.frameSamples ? 0 : 1 + (samples - options_.frameSamples) / options_.shiftSamples;
}

Lanes MelFeatures::shapeFrames() {
  const int length = options_.frameSamples;
  Lanes sum, energy;
  for (int index = 0; index < length; ++index) sum = sum + frame_[index];
  const Lanes mean = sum * (1.0f / length);
  Lanes previous = frame_[0] - mean;
  for (int index = 0; index < length; ++index) {
    const Lanes centred = frame_[index] - mean;
    energy = energy + centred * centred;
    frame_[index] = (centred - previous * kPreemphasis) * window_[index];
    previous = centred;
  }
  return energy;
}

void MelFeatures::applyFilters() {
  for (int index = 0; index < options_.bins; ++index) {
    const Filter& filter = filters_[index];
    Lanes sum;
    for (size_t tap = 0; tap < filter.weights.size(); ++tap)
      sum = sum + powers_[filter.firstBin + tap] * filter.weights[tap];
    logMel_[index] = flooredLog(sum);
  }
}

Lanes MelFeatures::cepstrum(int index) const {
  Lanes sum;
  for (int bin = 0; bin < options_.bins; ++bin)
    sum = sum + logMel_[bin] * cosineTransform_[index * options_.bins + bin];
  return sum;
}

void MelFeatures::compute(Span<const float> samples, Span<float> features) {
  const int64_t frames = frameCount(samples.size);
  const int columns = dimension();
  require(features.size == frames * columns, "the output must hold ", frames, " frames of ", columns);
  for (int64_t first = 0; first < frames; first += kLanes) {
    const int used = static_cast<int>(std::min<int64_t>(kLanes, frames - first));
    const float* starts[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      starts[lane] = samples.data + (first + std::min(lane, used - 1)) * options_.shiftSamples;
    for (int index = 0; index < options_.frameSamples; ++index) {
      for (int lane = 0; lane < kLanes; ++lane) frame_[index].of[lane] = starts[lane][index];
    }
    const Lanes energy = shapeFrames();
    spectrum_.compute(frame_.data(), powers_.data());
    applyFilters();
    for (int column = 0; column < columns; ++column) {
      const Lanes values = options_.cepstra == 0            ? logMel_[column]
                           : column == 0 && options_.energy ? flooredLog(energy)
                                                            : cepstrum(column);
      for (int lane = 0; lane < used; ++lane) features[(first + lane) * columns + column] = values.of[lane];
    }
  }
}

}  // namespace lw::speech
