#pragma once

#include <algorithm>
#include <vector>

#include "common/sequence.h"

namespace lw::cuda {

// Writes the index of the utterance that each row of a minibatch belongs to; -1 in a gap.
template <typename Utterance>
void writeRowOwners(const std::vector<Utterance>& utterances, int64_t rows, int32_t* owners) {
  std::fill_n(owners, rows, -1);
  for (size_t index = 0; index < utterances.size(); ++index) {
    const RowSpan& span = utterances[index].rows;
    for (int64_t frame = 0; frame < span.frames; ++frame)
      owners[span.firstRow + frame * span.rowStep] = static_cast<int32_t>(index);
  }
}

// Rows are counted in 32 bits, where division is several times faster.
LW_HOST_DEVICE inline int32_t frameOfRow(const RowSpan& span, int64_t row) {
  return static_cast<int32_t>(row - span.firstRow) / static_cast<int32_t>(span.rowStep);
}

}  // namespace lw::cuda
