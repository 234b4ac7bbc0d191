#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace lw::speech {

// A hash table that numbers triples in the order in which they come. Emptying it costs only what it holds.
class TripleIndex {
 public:
  void clear() {
    for (const uint32_t place : used_) slots_[place].index = -1;
    used_.clear();
  }

  // A new triple's number is the count of those before it.
  int32_t numberOf(int32_t first, int32_t second, int32_t third) {
    if (3 * used_.size() >= slots_.size()) grow();
    uint64_t hash = static_cast<uint64_t>(first) * 0x9E3779B97F4A7C15;
    hash += static_cast<uint64_t>(second) * 0xC2B2AE3D27D4EB4F +
            static_cast<uint64_t>(third) * 0x165667B19E3779F9;
    for (auto place = static_cast<uint32_t>(hash >> 32);; ++place) {
      place &= mask_;
      Slot& slot = slots_[place];
      if (slot.index < 0) {
        slot = {first, second, third, static_cast<int32_t>(used_.size())};
        used_.push_back(place);
        return slot.index;
      }
      if (slot.first == first && slot.second == second && slot.third == third) return slot.index;
    }
  }

 private:
  struct Slot {
    int32_t first = 0, second = 0, third = 0;
    int32_t index = -1;
  };

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    mask_ = 2 * mask_ + 1;
    for (const uint32_t place : std::exchange(used_, {}))
      numberOf(old[place].first, old[place].second, old[place].third);
  }

  uint32_t mask_ = 1023;
  std::vector<Slot> slots_ = std::vector<Slot>(mask_ + 1);
  std::vector<uint32_t> used_;
};

}  // namespace lw::speech
