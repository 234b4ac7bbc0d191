#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace lw::speech {

// A hash table from pairs of numbers to indices, which is emptied in constant time.
class PairIndex {
 public:
  void clear() {
    ++generation_;
    size_ = 0;
  }

  // The pair's index, which becomes `fresh` if the pair is new.
  int32_t findOrAdd(int32_t first, int32_t second, int32_t fresh) {
    if (2 * size_ >= slots_.size()) grow();
    const uint64_t key = static_cast<uint64_t>(first) << 32 | static_cast<uint32_t>(second);
    Slot& slot = slotOf(key);
    if (slot.generation != generation_) {
      slot = {key, generation_, fresh};
      ++size_;
    }
    return slot.index;
  }

 private:
  struct Slot {
    uint64_t key = 0;
    uint32_t generation = 0;
    int32_t index = 0;
  };

  Slot& slotOf(uint64_t key) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    for (uint64_t place = key * kGoldenRatio >> 32;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.generation != generation_ || slot.key == key) return slot;
    }
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.generation == generation_) slotOf(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  uint32_t generation_ = 1;
  size_t size_ = 0;
};

}  // namespace lw::speech
