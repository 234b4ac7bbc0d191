#include "cpu/simd/power_spectrum.h"

#include <cmath>

namespace lw::cpu::LW_ISA {

PowerSpectrum::PowerSpectrum(int size) : half_(size / 2), bitReversed_(half_), values_(half_) {
  for (int k = 0; k < half_; ++k) {
    bitReversed_[k] = bitReversed_[k / 2] / 2 + (k % 2) * (half_ / 2);
    cosines_.push_back(static_cast<float>(std::cos(kPi * k / half_)));
    sines_.push_back(static_cast<float>(-std::sin(kPi * k / half_)));
  }
}

inline PowerSpectrum::Complex PowerSpectrum::turned(const Complex& value, int k) const {
  return {value.real * cosines_[k] - value.imaginary * sines_[k],
          value.real * sines_[k] + value.imaginary * cosines_[k]};
}

// Two doublings in each pass over the values, as loads and stores cost more here than arithmetic.
void PowerSpectrum::transform() {
  const auto sum = [](const Complex& a, const Complex& b) {
    return Complex{a.real + b.real, a.imaginary + b.imaginary};
  };
  const auto difference = [](const Complex& a, const Complex& b) {
    return Complex{a.real - b.real, a.imaginary - b.imaginary};
  };
  Complex* const values = values_.data();
  int span = 1;
  for (; 4 * span <= half_; span *= 4) {
    for (int first = 0, step = half_ / (2 * span); first < half_; first += 4 * span) {
      for (int k = 0; k < span; ++k) {
        Complex* const at = values + first + k;
        const Complex b = turned(at[span], 2 * k * step), d = turned(at[3 * span], 2 * k * step);
        const Complex even = sum(at[0], b), odd = difference(at[0], b);
        const Complex up = turned(sum(at[2 * span], d), k * step),
                      down = turned(difference(at[2 * span], d), k * step);
        at[0] = sum(even, up);
        at[span] = {odd.real + down.imaginary, odd.imaginary - down.real};
        at[2 * span] = difference(even, up);
        at[3 * span] = {odd.real - down.imaginary, odd.imaginary + down.real};
      }
    }
  }
  for (int k = 0; span < half_ && k < span; ++k) {
    const Complex even = values[k], odd = turned(values[k + span], 2 * k);
    values[k] = sum(even, odd);
    values[k + span] = difference(even, odd);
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

}  // namespace lw::cpu::LW_ISA
