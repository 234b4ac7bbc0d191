#pragma once

#include "common/sequence.h"

namespace lw::cpu {

// Aligns one utterance's segments and sums over its lattice's paths, in double. Fills the utterance's outputs
// and, if the figures are finite, adds to its rows of `batch.gamma`. The logits must hold no NaN or
// +infinity.
LatticeFigures sumLatticePaths(const LatticeBatch& batch, const LatticeUtterance& utterance);

}  // namespace lw::cpu
