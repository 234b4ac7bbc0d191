// CTC's forward-backward. Labels and blanks lie in separate arrays, blank k being the one before label k, so
// that neighbouring states are neighbouring lanes. Only the labels' alphas are kept: the blank has what they
// leave of 1.
#include "cpu/host_memory.h"
#include "cpu/simd/ctc_trellis.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/wide_number.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int64_t kStep = kLanes<double>;
// Room after each array for its element past the end and for the next array's element before the start.
constexpr int64_t kSpare = std::max<int64_t>(kStep, 2);

class Trellis {
 public:
  Trellis(const CtcEmissions& emissions, Scratch<double>& memory)
      : emissions_(emissions),
        frames_(emissions.logits.rows),
        labels_(emissions.labels.size),
        width_((labels_ + kStep) / kStep * kStep),
        pitch_(width_ + kSpare),
        blockFrames_(framesPerBlock(frames_, 4 * pitch_ * sizeof(double), 64 << 20)),
        blocks_((frames_ + blockFrames_ - 1) / blockFrames_) {
    const int64_t arrays = kFixedArrays + 2 * blocks_ + 2 * blockFrames_;
    base_ = memory.take(kSpare + arrays * 2 * pitch_) + kSpare;
    for (int64_t k = 0; k < width_; ++k) {
      canSkip()[k] = emissions.canSkipTo(k);
      blankBarredFrom()[k] = emissions.blankBarredFrom(k);
    }
  }

  // Returns the log of the sum over paths.
  double forward() {
    setOneHot(blankAlpha(), 0);
    setOneHot(labelsBefore(0), -1);
    for (int64_t block = 0; block < blocks_; ++block) {
      if (block > 0) copy(labelAlpha(block * blockFrames_ - 1), labelsBefore(block));
      copy(blankAlpha(), blanksBefore(block));
      forwardBlock(block);
    }
    const Wide total = blankAlpha().splatOf(labels_) + labelAlpha(frames_ - 1).splatOf(labels_ - 1);
    totalMantissa_ = hn::GetLane(total.mantissa);
    totalExponent_ = hn::GetLane(total.exponent);
    return totalExponent_ < kLeastExponent ? -INFINITY : std::log(totalMantissa_) + totalExponent_ * kLn2;
  }

  // Calls visit(frame, occupancy of each label), last frame first.
  template <typename Visit>
  void backward(const Visit& visit) {
    setOneHot(blankBeta(), labels_);
    setOneHot(labelBeta(), labels_ - 1);
    onward().set(width_, kZeroExponent);
    for (int64_t block = blocks_ - 1; block >= 0; --block) {
      if (block < blocks_ - 1) {
        copy(blanksBefore(block), blankAlpha());
        forwardBlock(block);
      }
      for (int64_t frame = endOf(block) - 1; frame >= block * blockFrames_; --frame) {
        retreat(frame);
        visit(frame, perLabel());
      }
    }
  }

 private:
  static constexpr int64_t kFixedArrays = 6;

  WideArray array(int64_t index) const {
    return {base_ + 2 * index * pitch_, base_ + (2 * index + 1) * pitch_};
  }
  double* canSkip() const { return array(0).mantissas; }
  double* blankBarredFrom() const { return array(0).exponents; }
  double* perLabel() const { return array(1).mantissas; }
  WideArray blankAlpha() const { return array(2); }
  WideArray blankBeta() const { return array(3); }
  WideArray labelBeta() const { return array(4); }
  // Everything that can follow label k - 1, other than itself.
  WideArray onward() const { return array(5); }
  WideArray blanksBefore(int64_t block) const { return array(kFixedArrays + 2 * block); }
  WideArray labelsBefore(int64_t block) const { return array(kFixedArrays + 2 * block + 1); }
  WideArray emitted(int64_t frame) const {
    return array(kFixedArrays + 2 * blocks_ + 2 * (frame % blockFrames_));
  }
  WideArray labelAlpha(int64_t frame) const {
    return array(kFixedArrays + 2 * blocks_ + 2 * (frame % blockFrames_) + 1);
  }
  int64_t endOf(int64_t block) const { return std::min(frames_, (block + 1) * blockFrames_); }

  void setOneHot(const WideArray& array, int64_t hot) const {
    for (int64_t k = -1; k < width_; ++k) array.set(k, k == hot && k >= 0 ? 0 : kZeroExponent);
  }

  void copy(const WideArray& from, const WideArray& to) const {
    to.set(-1, kZeroExponent);
    for (int64_t k = 0; k < width_; k += kStep) to.store(k, from.load(k));
  }

  // The label lanes past the last one get zero. The blank's emission goes in the spare room after them.
  void emit(int64_t frame) const {
    double* const logs = perLabel();
    emissions_.gather(frame, logs);
    const double blank = logs[labels_];
    std::fill(logs + labels_, logs + width_, -INFINITY);
    const WideArray out = emitted(frame);
    for (int64_t k = 0; k < width_; k += kStep) out.store(k, Wide::ofLog(hn::LoadU(Tag<double>(), logs + k)));
    const Wide wideBlank = Wide::ofLog(splat<double>(blank));
    blankEmitted(frame).mantissas[0] = hn::GetLane(wideBlank.mantissa);
    blankEmitted(frame).exponents[0] = hn::GetLane(wideBlank.exponent);
  }

  WideArray blankEmitted(int64_t frame) const {
    return {emitted(frame).mantissas + width_, emitted(frame).exponents + width_};
  }

  // What one frame's states emit and where they may skip, a vector at a time.
  struct FrameRules {
    WideArray emitted;
    Wide blank;
    Doubles frame;
    const double *canSkip, *blankBarredFrom;

    HWY_INLINE auto skips(int64_t k) const {
      return hn::LoadU(Tag<double>(), canSkip + k) > splat<double>(0);
    }
    HWY_INLINE Wide blankAt(int64_t k) const {
      return {blank.mantissa, hn::IfThenElse(frame < hn::LoadU(Tag<double>(), blankBarredFrom + k),
                                             blank.exponent, splat<double>(kZeroExponent))};
    }
  };

  FrameRules rulesOf(int64_t frame) const {
    return {emitted(frame), blankEmitted(frame).splatOf(0), splat<double>(static_cast<double>(frame)),
            canSkip(), blankBarredFrom()};
  }

  void forwardBlock(int64_t block) const {
    const WideArray blanks = blankAlpha();
    const int64_t width = width_;
    WideArray before = labelsBefore(block);
    for (int64_t frame = block * blockFrames_; frame < endOf(block); ++frame) {
      emit(frame);
      const FrameRules rules = rulesOf(frame);
      const WideArray after = labelAlpha(frame);
      after.set(-1, kZeroExponent);
      for (int64_t k = 0; k < width; k += kStep) {
        const Wide blank = blanks.load(k);
        const Wide intoBlank = blank + before.load(k - 1);
        after.store(k, (before.load(k) + choose(rules.skips(k), intoBlank, blank)) * rules.emitted.load(k));
        blanks.store(k, intoBlank * rules.blankAt(k));
      }
      before = after;
    }
  }

  // Leaves the frame's occupancies in `perLabel`, and moves the betas, which exclude a frame's own emission,
  // back by one.
  void retreat(int64_t frame) const {
    const FrameRules rules = rulesOf(frame);
    const WideArray alphas = labelAlpha(frame), blanks = blankBeta(), labels = labelBeta(), next = onward();
    const Doubles inverseMantissa = splat<double>(1 / totalMantissa_),
                  totalExponent = splat<double>(totalExponent_);
    double* const occupancies = perLabel();
    const int64_t width = width_;
    for (int64_t k = 0; k < width; k += kStep) {
      const Wide alpha = alphas.load(k), beta = labels.load(k);
      const Doubles magnitude = powerOfTwo(alpha.exponent + beta.exponent - totalExponent);
      hn::StoreU(alpha.mantissa * beta.mantissa * inverseMantissa * magnitude, Tag<double>(),
                 occupancies + k);
      const Wide viaBlank = blanks.load(k) * rules.blankAt(k), viaLabel = beta * rules.emitted.load(k);
      const Wide viaEither = viaBlank + viaLabel;
      blanks.store(k, viaEither);
      labels.store(k, viaLabel);
      next.store(k, choose(rules.skips(k), viaEither, viaBlank));
    }
    for (int64_t k = 0; k < width; k += kStep) labels.store(k, labels.load(k) + next.load(k + 1));
  }

  const CtcEmissions& emissions_;
  const int64_t frames_, labels_, width_, pitch_, blockFrames_, blocks_;
  double* base_ = nullptr;
  double totalMantissa_ = 1, totalExponent_ = 0;
};

template <typename T>
double scoreUtterance(const CtcBatch& batch, const CtcUtterance& utterance) {
  thread_local Scratch<double> normaliserMemory, trellisMemory;
  const Tensor logits = utterance.rows.of(batch.logits), gradient = utterance.rows.of(batch.gradient),
               posteriors = utterance.rows.of(batch.posteriors);
  const Span<const int32_t> labels = utterance.labels;
  clear(posteriors);

  // An utterance's rows lie a whole step of the minibatch apart, too far for the processor to fetch unasked.
  const auto gradientRow = [&](int64_t frame) { return gradient ? gradient.row<T>(frame) : nullptr; };
  double* const logNormalisers = normaliserMemory.take(logits.rows);
  for (int64_t frame = 0; frame < logits.rows; ++frame) {
    const int64_t next = std::min(frame + 1, logits.rows - 1);
    logNormalisers[frame] = softmaxRow<T>(logits.row<T>(frame), logits.cols, gradientRow(frame), 1,
                                          {logits.row<T>(next), gradientRow(next)});
    if (!std::isfinite(logNormalisers[frame])) return NAN;
  }
  if (labels.size > logits.rows) return -INFINITY;

  const CtcEmissions emissions{logits,      logNormalisers, batch.logPriors,
                               batch.blank, labels,         utterance.deadlines};
  Trellis trellis(emissions, trellisMemory);
  const double logTotal = trellis.forward();
  if (logTotal == -INFINITY) return logTotal;
  if (utterance.bestStates) ctcBestPath(emissions, utterance.bestStates);
  if (!gradient && !posteriors) return logTotal;

  trellis.backward([&](int64_t frame, const double* occupancies) {
    const double blank =
        std::max(0.0, 1 - sumOver<double>(labels.size, [&](auto at) { return at.load(occupancies); }));
    const auto addTo = [&](T* row, double sign) {
      for (int64_t k = 0; k < labels.size; ++k) row[labels[k]] += static_cast<T>(sign * occupancies[k]);
      row[batch.blank] += static_cast<T>(sign * blank);
    };
    if (gradient) addTo(gradient.row<T>(frame), -1);
    for (int64_t k = 0; gradient && frame > 1 && k < labels.size; ++k)
      hwy::Prefetch(gradientRow(frame - 2) + labels[k]);
    if (posteriors) addTo(posteriors.row<T>(frame), 1);
  });
  return logTotal;
}

}  // namespace

void SimdDevice::ctc(const CtcBatch& batch) {
  clearGaps(batch.utterances, batch.gradient);
  clearGaps(batch.utterances, batch.posteriors);
  pool_.forEach(batch.utterances.size(), [&](int64_t index) {
    const CtcUtterance& utterance = batch.utterances[index];
    batch.logTotals[index] = withFloatType(
        batch.logits.type, [&](auto zero) { return scoreUtterance<decltype(zero)>(batch, utterance); });
    if (!std::isfinite(batch.logTotals[index])) clear(utterance.rows.of(batch.gradient));
  });
}

}  // namespace lw::cpu::LW_ISA
