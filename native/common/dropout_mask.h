// Dropout's random numbers, shared so that every back end drops the same elements.
#pragma once

#include "common/tensor.h"

namespace lw {

// A bijection on 32 bits in which every input bit moves about half of the output bits.
LW_HOST_DEVICE inline uint32_t scramble(uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
  return bits ^ (bits >> 16);
}

// Without `rowIds`, a row's id is its number.
LW_HOST_DEVICE inline uint32_t dropoutRowKey(uint32_t seed, const Tensor& rowIds, int64_t row) {
  return scramble(scramble(seed) + static_cast<uint32_t>(rowIds ? rowIds.row<int32_t>(row)[0] : row));
}

// `rate` is in [0, 1).
LW_HOST_DEVICE inline uint32_t dropoutThreshold(double rate) {
  return static_cast<uint32_t>(rate * 4294967296.0);
}

LW_HOST_DEVICE inline bool isKept(uint32_t rowKey, uint32_t column, uint32_t threshold) {
  return scramble(rowKey + column * 0x9e3779b9U) >= threshold;
}

}  // namespace lw
