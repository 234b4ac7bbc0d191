// The lattice criteria straight from their definitions, in float64. Every arc is aligned on its own.
#pragma once

#include "common/sequence.h"
#include "tests/support/matrix.h"

namespace lw::test {

struct LatticeAnswer {
  LatticeFigures figures{};
  bool isScored = false;
  std::vector<int32_t> labels, bestPath;
  std::vector<double> arcPosteriors;
  Matrix gamma, gradient;
};

// `logits` are the utterance's own rows; the batch's tensors are not used.
LatticeAnswer latticeReference(const Matrix& logits, const LatticeBatch& batch,
                               const LatticeUtterance& utterance);

}  // namespace lw::test
