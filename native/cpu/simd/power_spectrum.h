#pragma once

#include <vector>

#include "cpu/lanes.h"

namespace lw::cpu::LW_ISA {

using speech::kPi;
using speech::Lanes;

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

  // The value times exp(-2 pi i k / size).
  Complex turned(const Complex& value, int k) const;
  void transform();

  int half_;
  std::vector<int> bitReversed_;
  std::vector<float> cosines_, sines_;  // of -2 pi k / size
  std::vector<Complex> values_;
};

}  // namespace lw::cpu::LW_ISA
