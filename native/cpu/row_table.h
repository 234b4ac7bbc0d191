// Fills a minibatch of shuffled frames. Each row misses the cache, so rows are fetched well ahead of their
// copying.
#pragma once

#include <cstdint>
#include <vector>

#include "common/tensor.h"

namespace lw::cpu {

// Borrowed sequences of frames, by id. Any type of four bytes passes as int32_t.
class RowTable {
 public:
  // A row is a frame of `dim` values, stacked with so many before and after. A sequence's ends are repeated.
  RowTable(int32_t ids, int32_t dim, int32_t before, int32_t after);

  void set(int32_t id, Span<const int32_t> values);
  void forget(int32_t id) { sequences_.at(id) = {}; }
  // Row r is frame `frames[r]` of sequence `ids[r]`.
  void gather(Span<const int32_t> ids, Span<const int32_t> frames, Span<int32_t> out) const;

 private:
  struct Sequence {
    const int32_t* values = nullptr;
    int64_t frames = 0;
  };

  std::vector<Sequence> sequences_;
  int64_t dim_, before_, after_;
};

// The index of the first NaN or infinity; -1 if there is none.
int64_t firstNotFinite(Span<const float> values);

}  // namespace lw::cpu
