#pragma once

#include "common/tensor.h"

namespace lw::cpu {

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

// Log mel filter bank or cepstra, by Kaldi's conventions. Samples are on the 16-bit scale, and `features` has
// a row for each whole frame.
using ComputeMelFeatures = void(const MelOptions& options, Span<const float> samples, Span<float> features);

}  // namespace lw::cpu
