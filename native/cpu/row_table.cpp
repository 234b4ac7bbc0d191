#include "cpu/row_table.h"

#include <algorithm>
#include <cstring>

#include "common/error.h"

namespace lw::cpu {
namespace {

constexpr int64_t kRowsAhead = 16;
constexpr int64_t kValuesInCacheLine = 16;
// The processor sees for itself that a longer row is being read in order.
constexpr int64_t kMostPrefetched = 4 * kValuesInCacheLine;

void prefetch([[maybe_unused]] const int32_t* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

// By its bits, so that a loop over it is vectorised.
uint32_t isNotFinite(const float& value) {
  constexpr uint32_t kExponent = 0x7f800000;
  uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits & kExponent) == kExponent;
}

}  // namespace

RowTable::RowTable(int32_t ids, int32_t dim, int32_t before, int32_t after)
    : sequences_(ids), dim_(dim), before_(before), after_(after) {
  require(dim >= 1 && dim_ * (1 + before_ + after_) <= INT32_MAX, "a row must have 1 to 2^31 values");
}

void RowTable::set(int32_t id, Span<const int32_t> values) {
  require(id >= 0 && static_cast<size_t>(id) < sequences_.size(), "there is no sequence ", id);
  require(values.size > 0 && values.size % dim_ == 0, "a sequence must have whole frames of ", dim_);
  sequences_[id] = {values.data, values.size / dim_};
}

void RowTable::gather(Span<const int32_t> ids, Span<const int32_t> frames, Span<int32_t> out) const {
  const int64_t rows = ids.size, stacked = 1 + before_ + after_, size = stacked * dim_;
  require(frames.size == rows && out.size / size == rows, "the output must hold ", rows, " rows of ", size);
  for (int64_t row = 0; row < rows; ++row) {
    const bool isKnown = ids[row] >= 0 && static_cast<size_t>(ids[row]) < sequences_.size();
    require(isKnown && sequences_[ids[row]].values, "sequence ", ids[row], " has not been set");
  }
  const auto frameOf = [&](int64_t row, int64_t shift) {
    const Sequence& sequence = sequences_[ids[row]];
    return sequence.values + dim_ * std::clamp<int64_t>(frames[row] + shift, 0, sequence.frames - 1);
  };
  const int64_t fetched = std::min(dim_, kMostPrefetched);
  for (int64_t row = -kRowsAhead; row < rows; ++row) {
    if (row + kRowsAhead < rows) {
      const int32_t* upcoming = frameOf(row + kRowsAhead, -before_);
      for (int64_t at = 0; at < fetched - 1; at += kValuesInCacheLine) prefetch(upcoming + at);
      prefetch(upcoming + fetched - 1);
    }
    if (row < 0) continue;
    for (int64_t part = 0; part < stacked; ++part)
      std::memmove(out.data + row * size + part * dim_, frameOf(row, part - before_), dim_ * sizeof(int32_t));
  }
}

int64_t firstNotFinite(Span<const float> values) {
  uint32_t found = 0;
  for (int64_t at = 0; at < values.size; ++at) found |= isNotFinite(values.data[at]);
  return found ? std::find_if(values.data, values.data + values.size, isNotFinite) - values.data : -1;
}

}  // namespace lw::cpu
