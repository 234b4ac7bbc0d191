#include "cpu/speech/power_spectrum.h"

#include <cmath>

namespace lw::speech {

PowerSpectrum::PowerSpectrum(int size) : half_(size / 2), bitReversed_(half_), values_(half_) {
  for (int k = 0; k < half_; ++k) {
    bitReversed_[k] = bitReversed_[k / 2] / 2 + (k % 2) * (half_ / 2);
    cosines_.push_back(static_cast<float>(std::cos(kPi * k / half_)));
    sines_.push_back(static_cast<float>(-std::sin(kPi * k / half_)));
  }
}

void PowerSpectrum::transform() {
  for (int span = 1; span < half_; span *= 2) {
    for (int k = 0; k < span; ++k) {
      const float cosine = cosines_[k * (half_ / span)], sine = sines_[k * (half_ / span)];
      for (int index = k; index < half_; index += 2 * span) {
        const Complex even = values_[index], odd = values_[index + span];
        const Lanes real = odd.real * cosine - odd.imaginary * sine;
        const Lanes imaginary = odd.real * sine + odd.imaginary * cosine;
        values_[index] = {even.real + real, even.imaginary + imaginary};
        values_[index + span] = {even.real - real, even.imaginary - imaginary};
      }
    }
  }
}

void PowerSpectrum::compute(const Lanes* samples, Lanes* powers) {
  for (int k = 0; k < half_; ++k) values_[bitReversed_[k]] = {samples[2 * k], samples[2 * k + 1]};
  transform();
  // Separates twice the transforms of the even and of the odd samples, and joins them.
  for (int k = 0; k < half_; ++k) {
    const Complex &value = values_[k], &mirror = values_[k == 0 ? 0 : half_ - k];
    const Lanes oddReal = value.imaginary + mirror.imaginary, oddImaginary = mirror.real - value.real;
    const Lanes real = value.real + mirror.real + oddReal * cosines_[k] - oddImaginary * sines_[k];
    const Lanes imaginary =
        value.imaginary - mirror.imaginary + oddReal * sines_[k] + oddImaginary * cosines_[k];
    powers[k] = (real * real + imaginary * imaginary) * 0.25f;
  }
}

}  // namespace lw::speech
