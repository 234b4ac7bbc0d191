#pragma once

#include <vector>

#include "cpu/speech/lanes.h"

namespace lw::speech {

// Squared magnitudes of the Fourier transform of real frames, through a complex transform of half the size.
class PowerSpectrum {
 public:
  // `size` is a power of two, 4 or more.
  explicit PowerSpectrum(int size);

  // Reads `size` samples and writes `size / 2` powers: from 0 Hz up to, but without, half the sample rate.
  void compute(const Lanes* samples, Lanes* powers);

 private:
  struct Complex {
    Lanes real, imaginary;
  };

  void transform();

  int half_;
  std::vector<int> bitReversed_;
  std::vector<float> cosines_, sines_;  // of -2 pi k / size
  std::vector<Complex> values_;
};

}  // namespace lw::speech
