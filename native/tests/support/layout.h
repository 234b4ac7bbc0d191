// Where utterances lie in a minibatch.
#pragma once

#include <algorithm>

#include "common/sequence.h"
#include "tests/support/matrix.h"

namespace lw::test {

struct Layout {
  int64_t rows = 0;
  std::vector<RowSpan> spans;
};

// Deals utterances out to the channels in turn, each followed by `gap` empty steps.
inline Layout layOut(const std::vector<int32_t>& frames, int64_t channels, int64_t gap) {
  Layout layout;
  std::vector<int64_t> steps(channels);
  for (size_t index = 0; index < frames.size(); ++index) {
    const int64_t channel = index % channels;
    layout.spans.push_back({steps[channel] * channels + channel, channels, frames[index]});
    steps[channel] += frames[index] + gap;
  }
  layout.rows = *std::max_element(steps.begin(), steps.end()) * channels;
  return layout;
}

inline Matrix rowsOf(const Matrix& batch, const RowSpan& span) {
  return tabulate(span.frames, batch.cols, [&](int64_t frame, int64_t col) {
    return batch(span.firstRow + frame * span.rowStep, col);
  });
}

inline void setRows(Matrix& batch, const RowSpan& span, const Matrix& own) {
  for (int64_t frame = 0; frame < own.rows; ++frame) {
    for (int64_t col = 0; col < own.cols; ++col)
      batch(span.firstRow + frame * span.rowStep, col) = own(frame, col);
  }
}

// Random in the utterances and NaN in the gaps, which no kernel may use.
inline Matrix randomLogits(Random& random, const Layout& layout, int64_t classes, double spread) {
  Matrix logits(layout.rows, classes, NAN);
  for (const RowSpan& span : layout.spans) setRows(logits, span, random.matrix(span.frames, classes, spread));
  return logits;
}

}  // namespace lw::test
