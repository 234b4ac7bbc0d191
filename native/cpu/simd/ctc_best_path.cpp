// Viterbi through CTC's trellis, a vector of labels at a time. State 2k is the blank before label k, and
// 2k + 1 is label k.
#include <utility>

#include "cpu/host_memory.h"
#include "cpu/simd/ctc_trellis.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int64_t kStep = kLanes<double>;
static_assert(kStep <= 8, "a vector's lanes must fit in a byte");

// Where the states of one vector came from, a bit a lane.
struct Moves {
  uint8_t blankArrived, labelArrived, labelSkipped;
};

HWY_INLINE uint8_t bitsOf(hn::Mask<Tag<double>> mask) {
  uint8_t bits[8];
  hn::StoreMaskBits(Tag<double>(), mask, bits);
  return bits[0];
}

class BestScores {
 public:
  BestScores(const CtcEmissions& emissions, double* memory)
      : emissions_(emissions),
        width_(widthFor(emissions)),
        emitted_(memory),
        skipCost_(emitted_ + width_),
        blankBarredFrom_(skipCost_ + width_),
        blanks_(blankBarredFrom_ + width_),
        labels_(blanks_ + width_ + 1) {
    std::fill_n(memory, doublesFor(emissions), -INFINITY);
    blanks_[0] = 0;
    for (int64_t k = 0; k < width_; ++k) {
      if (emissions.canSkipTo(k)) skipCost_[k] = 0;
      blankBarredFrom_[k] = emissions.blankBarredFrom(k);
    }
  }

  static int64_t widthFor(const CtcEmissions& emissions) {
    return (emissions.labels.size + kStep) / kStep * kStep;
  }
  static int64_t doublesFor(const CtcEmissions& emissions) { return 5 * widthFor(emissions) + 1; }

  // All that changes from frame to frame.
  Span<double> state() const { return {blanks_, 2 * width_ + 1}; }

  int64_t bestFinalState() const {
    const int64_t last = emissions_.labels.size;
    return 2 * last - (labels_[last - 1] > blanks_[last]);
  }

  // In place, so it runs from the last state down. Ties stay, and otherwise come through the blank.
  void advance(int64_t frame, Moves* moves) const {
    emissions_.gather(frame, emitted_);
    const Vector<double> blankEmitted =
        splat<double>(std::exchange(emitted_[emissions_.labels.size], -INFINITY));
    const Vector<double> now = splat<double>(static_cast<double>(frame)), never = splat<double>(-INFINITY);
    const double *const emitted = emitted_, *const skipCost = skipCost_, *const barredFrom = blankBarredFrom_;
    double *const blanks = blanks_, *const labels = labels_;
    for (int64_t vector = width_ / kStep - 1; vector >= 0; --vector) {
      const WholeVector<double> at{vector * kStep};
      const Vector<double> blank = at.load(blanks), stay = at.load(labels), before = at.load(labels - 1);
      const Vector<double> skip = before + at.load(skipCost), arrive = hn::Max(blank, skip);
      moves[vector] = {bitsOf(before > blank), bitsOf(arrive > stay), bitsOf(skip > blank)};
      at.store(hn::Max(stay, arrive) + at.load(emitted), labels);
      at.store(hn::IfThenElse(now < at.load(barredFrom), hn::Max(blank, before) + blankEmitted, never),
               blanks);
    }
  }

 private:
  const CtcEmissions& emissions_;
  const int64_t width_;
  double *const emitted_, *const skipCost_, *const blankBarredFrom_, *const blanks_;
  double* const labels_;  // the element before the first stays -infinity
};

int64_t stateBefore(int64_t state, const Moves* ofFrame) {
  const Moves& moves = ofFrame[state / 2 / kStep];
  const auto has = [&](uint8_t bits) { return bits >> (state / 2 % kStep) & 1; };
  return state -
         (state % 2 == 0 ? has(moves.blankArrived) : has(moves.labelArrived) << has(moves.labelSkipped));
}

}  // namespace

void ctcBestPath(const CtcEmissions& emissions, Span<int32_t> path) {
  thread_local Scratch<double> scoreMemory, startMemory;
  thread_local Scratch<Moves> moveMemory;
  const BestScores scores(emissions, scoreMemory.take(BestScores::doublesFor(emissions)));
  const Span<double> current = scores.state();
  const int64_t frames = path.size, vectors = BestScores::widthFor(emissions) / kStep;
  const int64_t blockFrames = framesPerBlock(frames, vectors * sizeof(Moves), 8 << 20);
  const int64_t blocks = (frames + blockFrames - 1) / blockFrames;
  double* const blockStarts = startMemory.take(blocks * current.size);
  Moves* const moves = moveMemory.take(blockFrames * vectors);

  const auto endOf = [&](int64_t block) { return std::min(frames, (block + 1) * blockFrames); };
  const auto runBlock = [&](int64_t block) {
    for (int64_t first = block * blockFrames, frame = first; frame < endOf(block); ++frame)
      scores.advance(frame, moves + (frame - first) * vectors);
  };

  for (int64_t block = 0; block < blocks; ++block) {
    std::copy(current.begin(), current.end(), blockStarts + block * current.size);
    runBlock(block);
  }

  int64_t state = scores.bestFinalState();
  for (int64_t block = blocks - 1; block >= 0; --block) {
    if (block < blocks - 1) {
      std::copy_n(blockStarts + block * current.size, current.size, current.data);
      runBlock(block);
    }
    for (int64_t first = block * blockFrames, frame = endOf(block) - 1; frame >= first; --frame) {
      path[frame] = static_cast<int32_t>(state);
      state = stateBefore(state, moves + (frame - first) * vectors);
    }
  }
}

}  // namespace lw::cpu::LW_ISA
