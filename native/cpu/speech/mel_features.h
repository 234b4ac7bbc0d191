#pragma once

#include <cstdint>
#include <vector>

#include "common/tensor.h"
#include "cpu/speech/power_spectrum.h"

namespace lw::speech {

struct MelOptions {
  double sampleRate;
  int frameSamples;
  int shiftSamples;
  int bins;
  double lowHz;
  double highHz;
  int cepstra;  // 0 gives the log filter bank
  bool energy;  // cepstra only: log energy takes the place of C0
};

// Log mel filter bank or cepstra, by Kaldi's conventions.
class MelFeatures {
 public:
  explicit MelFeatures(const MelOptions& options);

  int dimension() const { return options_.cepstra > 0 ? options_.cepstra : options_.bins; }
  int64_t frameCount(int64_t samples) const;

  // `features` is [frameCount, dimension]. Samples are on the 16-bit scale.
  void compute(Span<const float> samples, Span<float> features);

 private:
  struct Filter {
    int firstBin = 0;
    std::vector<float> weights;
  };

  void makeFilters();
  void makeCosineTransform();
  // Removes the mean, pre-emphasises and windows `frame_`. Returns the energy after the first of these.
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

}  // namespace lw::speech
