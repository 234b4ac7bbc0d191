#include "cpu/mel_features.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include "common/error.h"
#include "cpu/simd/matmul/pack.h"
#include "cpu/simd/power_spectrum.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int kFramesAtOnce = speech::kLanes;
constexpr float kPreemphasis = 0.97f;
constexpr double kPoveyExponent = 0.85;
constexpr double kLifter = 22;

double melOf(double hertz) { return 1127 * std::log1p(hertz / 700); }

// What is not finite stays as it is, so that bad samples are noticed.
Lanes flooredLog(const Lanes& values) {
  const hn::CappedTag<float, kFramesAtOnce> tag;
  Lanes logs;
  for (size_t lane = 0; lane < kFramesAtOnce; lane += hn::Lanes(tag)) {
    const auto value = hn::LoadU(tag, &values.of[lane]);
    const auto log = hn::Log(tag, hn::Max(value, hn::Set(tag, FLT_EPSILON)));
    hn::StoreU(hn::IfThenElse(hn::IsFinite(value), log, value), tag, &logs.of[lane]);
  }
  return logs;
}

// The sum of term(0) to term(count - 1), in four chains so that no addition waits for the one before.
template <typename Term>
Lanes sumOfTerms(int count, const Term& term) {
  Lanes a, b, c, d;
  int index = 0;
  for (; index + 4 <= count; index += 4) {
    a = a + term(index);
    b = b + term(index + 1);
    c = c + term(index + 2);
    d = d + term(index + 3);
  }
  for (; index < count; ++index) a = a + term(index);
  return (a + b) + (c + d);
}

auto fieldsOf(const MelOptions& x) {
  return std::tie(x.sampleRate, x.frameSamples, x.shiftSamples, x.bins, x.lowHz, x.highHz, x.cepstra,
                  x.energy);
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

class MelFeatures {
 public:
  explicit MelFeatures(const MelOptions& options);

  const MelOptions& options() const { return options_; }
  int dimension() const { return options_.cepstra > 0 ? options_.cepstra : options_.bins; }
  int64_t frameCount(int64_t samples) const;

  void compute(Span<const float> samples, Span<float> features);

 private:
  struct Filter {
    int firstBin = 0;
    std::vector<float> weights;
  };

  void makeFilters();
  void makeCosineTransform();
  // Removes the mean, pre-emphasises and windows `frame_`. Returns the energy after the first of these, if
  // that is wanted.
  Lanes shapeFrames();
  void applyFilters();
  Lanes cepstrum(int index) const;

  MelOptions options_;
  int transformSize_;
  PowerSpectrum spectrum_;
  std::vector<float> window_;
  std::vector<Filter> filters_;
  std::vector<float> cosineTransform_;  // [cepstra, bins], lifter included
  std::vector<Lanes> frame_, powers_, logMel_;
};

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
  Lanes* const frame = frame_.data();
  const Lanes mean = sumOfTerms(length, [&](int index) { return frame[index]; }) * (1.0f / length);
  const Lanes energy = sumOfTerms(options_.cepstra > 0 && options_.energy ? length : 0,
                                  [&](int index) { return (frame[index] - mean) * (frame[index] - mean); });
  Lanes previous = frame[0] - mean;
  for (int index = 0; index < length; ++index) {
    const Lanes centred = frame[index] - mean;
    frame[index] = (centred - previous * kPreemphasis) * window_[index];
    previous = centred;
  }
  return energy;
}

void MelFeatures::applyFilters() {
  for (int index = 0; index < options_.bins; ++index) {
    const Filter& filter = filters_[index];
    logMel_[index] = flooredLog(sumOfTerms(static_cast<int>(filter.weights.size()), [&](int tap) {
      return powers_[filter.firstBin + tap] * filter.weights[tap];
    }));
  }
}

Lanes MelFeatures::cepstrum(int index) const {
  return sumOfTerms(options_.bins,
                    [&](int bin) { return logMel_[bin] * cosineTransform_[index * options_.bins + bin]; });
}

void MelFeatures::compute(Span<const float> samples, Span<float> features) {
  const int64_t frames = frameCount(samples.size);
  const int columns = dimension();
  require(features.size == frames * columns, "the output must hold ", frames, " frames of ", columns);
  const Tensor overlapping{const_cast<float*>(samples.data), DataType::kFloat32, frames,
                           options_.frameSamples, options_.shiftSamples};
  for (int64_t first = 0; first < frames; first += kFramesAtOnce) {
    const int used = static_cast<int>(std::min<int64_t>(kFramesAtOnce, frames - first));
    packTransposed<float, kFramesAtOnce>(overlapping.rowRange(first, used),
                                         reinterpret_cast<float*>(frame_.data()));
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

}  // namespace

void computeMelFeatures(const MelOptions& options, Span<const float> samples, Span<float> features) {
  // Making the tables takes as long as a second of sound.
  thread_local std::optional<MelFeatures> latest;
  if (!latest || fieldsOf(latest->options()) != fieldsOf(options)) latest.emplace(options);
  latest->compute(samples, features);
}

}  // namespace lw::cpu::LW_ISA
