// Arguments of the forward-backward kernel. backend/acceptor-kernels.ts describes each field.
#pragma once

#include <vector>

#include "common/sequence.h"

namespace lw {

struct FrameWindow {
  int32_t first, end;
};

struct Acceptor {
  Span<const int32_t> arcFrom, arcTo, arcClass;
  Span<const double> arcLogWeight;
  Span<const double> finalLogWeight;
  Span<const double> leak;
  Span<const FrameWindow> windows;

  int32_t states() const { return static_cast<int32_t>(finalLogWeight.size); }
  int32_t arcs() const { return static_cast<int32_t>(arcFrom.size); }
};

struct AcceptorUtterance {
  RowSpan rows;
  int32_t acceptor = 0;
  Span<int32_t> bestPath;
};

struct AcceptorBatch {
  Tensor scores;
  std::vector<Acceptor> acceptors;
  std::vector<AcceptorUtterance> utterances;
  Tensor occupancy;
  Span<double> logTotals;
};

}  // namespace lw
