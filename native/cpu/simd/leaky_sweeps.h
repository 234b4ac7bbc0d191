// The forward-backward over a leaky acceptor. A leak keeps every state within a fixed ratio of its frame's
// total, so the sums are of probabilities that are rescaled each frame.
//
// Each lane of a vector takes an utterance, so that an arc is read once for all of them and nothing is
// gathered.
#pragma once

#include <vector>

#include "common/acceptor_plan.h"
#include "cpu/host_memory.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {

// Outlives a call, so that a warm kernel takes no new pages.
struct TrellisMemory {
  Scratch<char> forward, backward, likelihoods;
};

// Few, since a minibatch has few whole utterances, and a frame's states should stay in the nearest cache.
template <typename T>
using UtteranceTag = hn::CappedTag<T, 4>;
template <typename T>
constexpr int kUtteranceLanes = hn::MaxLanes(UtteranceTag<T>());

// Up to kUtteranceLanes utterances with one acceptor. Every array has a vector where one of them has a
// number.
template <typename T>
class LeakyJob {
  static constexpr int kWidth = kUtteranceLanes<T>;
  using Lanes = hn::Vec<UtteranceTag<T>>;

 public:
  // `members` are utterances of the batch, longest first. `probabilities` are the plan's numbers.
  LeakyJob(const AcceptorBatch& batch, std::vector<size_t> members, const AcceptorPlan& plan,
           const T* probabilities, TrellisMemory& memory)
      : batch_(batch),
        members_(std::move(members)),
        acceptor_(plan.view(plan.integers().data(), probabilities)),
        classMask_(probabilities + plan.classMask()),
        classes_(acceptor_.bundlesOfClass.rows),
        logScales_(frames() * kWidth) {
    const auto take = [&](Scratch<char>& scratch, int64_t count) {
      return reinterpret_cast<T*>(scratch.take(frames() * count * kWidth * sizeof(T)));
    };
    forward_ = take(memory.forward, batch.occupancy ? acceptor_.bundles : 0);
    backward_ = take(memory.backward, batch.occupancy ? acceptor_.states : 0);
    likelihoods_ = take(memory.likelihoods, classes_);
  }

  int64_t frames() const { return rowsOf(0).frames; }
  int sweeps() const { return batch_.occupancy ? 2 : 1; }
  void sweep(int which) { which == 0 ? sweepForward() : sweepBackward(); }

  // Turns scores into likelihoods of at most 1. Those of a lane with no such frame are 0.
  void readScores(int64_t first, int64_t end) {
    const int64_t classes = batch_.scores.cols;
    T* const own = room(classes);
    for (int64_t frame = first; frame < end; ++frame) {
      T* const out = likelihoodsAt(frame);
      std::fill_n(out, classes_ * kWidth, T{0});
      for (int lane = 0; has(lane, frame); ++lane) {
        const T* const score = rowsOf(lane).of(batch_.scores).template row<T>(frame);
        writeRun(own, classes, false, [&](auto at) { return at.load(score) + at.load(classMask_); });
        const T largest = largestOf(own, classes);
        const Vector<T> shift = splat<T>(largest > -INFINITY ? largest : 0);
        writeRun(own, classes, false, [&](auto at) { return exponential(at.load(own) - shift); });
        for (int64_t label = 0; label < classes; ++label) out[label * kWidth + lane] = own[label];
        logScales_[frame * kWidth + lane] = areUsable(score, classes) ? largest : NAN;
      }
    }
  }

  void writeOccupancy(int64_t first, int64_t end) const {
    if (!batch_.occupancy) return;
    T* const sums = room(classes_ * kWidth);
    for (int64_t frame = first; frame < end; ++frame) {
      const T *const forward = forwardAt(frame), *const backward = backwardAt(frame);
      std::fill_n(sums, classes_ * kWidth, T{0});
      for (int32_t bundle = 0; bundle < acceptor_.bundles; ++bundle) {
        const int32_t label = acceptor_.bundleClass[bundle];
        const Lanes rest = get(backward, acceptor_.bundleState[bundle]);
        put(sums, label, hn::MulAdd(get(forward, bundle), rest, get(sums, label)));
      }
      const auto scales =
          numbersIn(inverseOf(sumOf(classes_, [&](int32_t label) { return get(sums, label); })));
      for (int lane = 0; has(lane, frame); ++lane) {
        const Tensor occupancy = rowsOf(lane).of(batch_.occupancy);
        T* const out = occupancy.row<T>(frame);
        for (int64_t label = 0; label < occupancy.cols; ++label)
          out[label] = sums[label * kWidth + lane] * scales[lane];
        if (!std::isfinite(batch_.logTotals[members_[lane]])) std::fill_n(out, occupancy.cols, T{0});
      }
    }
  }

 private:
  // Independent sums, so that no step waits for the one before. It divides every count here.
  static constexpr int kChains = 8;

  static HWY_INLINE Lanes all(T value) { return hn::Set(UtteranceTag<T>(), value); }
  static HWY_INLINE Lanes get(const T* x, int64_t index) {
    return hn::Load(UtteranceTag<T>(), x + index * kWidth);
  }
  static HWY_INLINE void put(T* x, int64_t index, Lanes value) {
    hn::Store(value, UtteranceTag<T>(), x + index * kWidth);
  }
  static std::array<T, kWidth> numbersIn(Lanes lanes) {
    std::array<T, kWidth> numbers;
    hn::StoreU(lanes, UtteranceTag<T>(), numbers.data());
    return numbers;
  }
  static Lanes inverseOf(Lanes x) { return hn::IfThenElseZero(x > all(0), all(1) / x); }
  static T* room(int64_t count) {
    thread_local Scratch<T> scratch;
    return scratch.take(count);
  }

  template <typename Term>
  static HWY_INLINE Lanes sumOf(int32_t count, const Term& term) {
    Lanes sums[kChains];
    unrolled<kChains>([&](auto chain) { sums[chain] = all(0); });
    for (int32_t index = 0; index < count; index += kChains)
      unrolled<kChains>([&](auto chain) { sums[chain] = sums[chain] + term(index + chain); });
    unrolled<kChains - 1>([&](auto chain) { sums[0] = sums[0] + sums[chain + 1]; });
    return sums[0];
  }

  // Calls take(row, sum) for each row of the product.
  template <typename Take>
  static HWY_INLINE void multiply(const SlicedMatrix<T> matrix, const T* x, const Take& take) {
    for (int32_t row = 0; row < matrix.rows; row += kChains) {
      Lanes sums[kChains];
      unrolled<kChains>([&](auto chain) { sums[chain] = all(0); });
      for (int64_t entry = matrix.firstOf(row), end = matrix.endOf(row); entry < end; entry += kSliceRows) {
        unrolled<kChains>([&](auto chain) {
          sums[chain] = hn::MulAdd(all(matrix.weight[entry + chain]), get(x, matrix.column[entry + chain]),
                                   sums[chain]);
        });
      }
      unrolled<kChains>([&](auto chain) { take(row + chain, sums[chain]); });
    }
  }

  const RowSpan& rowsOf(int lane) const { return batch_.utterances[members_[lane]].rows; }
  bool has(int lane, int64_t frame) const {
    return static_cast<size_t>(lane) < members_.size() && frame < rowsOf(lane).frames;
  }
  // The paths up to and including a frame's arc, by bundle, and those from the state that it enters.
  T* forwardAt(int64_t frame) const { return forward_ + frame * acceptor_.bundles * kWidth; }
  T* backwardAt(int64_t frame) const { return backward_ + frame * acceptor_.states * kWidth; }
  T* likelihoodsAt(int64_t frame) const { return likelihoods_ + frame * classes_ * kWidth; }

  HWY_FLATTEN void sweepForward() const {
    const AcceptorView<T> acceptor = acceptor_;
    T *const ofState = room((acceptor.states + acceptor.bundles) * kWidth),
             *ofBundle = ofState + acceptor.states * kWidth;
    for (int32_t state = 0; state < acceptor.states; ++state)
      put(ofState, state, all((state == acceptor.start) + acceptor.leak[state]));
    std::array<double, kWidth> logTotals{};
    for (int64_t frame = 0;; ++frame) {
      for (size_t lane = 0; lane < members_.size(); ++lane) {
        if (frame != rowsOf(lane).frames) continue;
        const Lanes ending = sumOf(
            acceptor.states, [&](int32_t state) { return get(ofState, state) * all(acceptor.final[state]); });
        batch_.logTotals[members_[lane]] = logTotals[lane] + std::log(double{numbersIn(ending)[lane]});
      }
      if (frame == frames()) return;
      const T* const likelihood = likelihoodsAt(frame);
      if (batch_.occupancy) ofBundle = forwardAt(frame);
      multiply(acceptor.statesOfBundle, ofState, [&](int32_t bundle, Lanes sum) {
        put(ofBundle, bundle, sum * get(likelihood, acceptor.bundleClass[bundle]));
      });
      multiply(acceptor.bundlesEntering, ofBundle,
               [&](int32_t state, Lanes sum) { put(ofState, state, sum); });
      const Lanes total = sumOf(acceptor.states, [&](int32_t state) { return get(ofState, state); });
      const Lanes scale = inverseOf(total);
      for (int32_t state = 0; state < acceptor.states; ++state)
        put(ofState, state, hn::MulAdd(get(ofState, state), scale, all(acceptor.leak[state])));
      for (int lane = 0; has(lane, frame); ++lane)
        logTotals[lane] += logScales_[frame * kWidth + lane] + std::log(double{numbersIn(total)[lane]});
    }
  }

  HWY_FLATTEN void sweepBackward() const {
    const AcceptorView<T> acceptor = acceptor_;
    T *const ofState = room((acceptor.states + acceptor.bundles) * kWidth), *const ofBundle =
                                                                                ofState +
                                                                                acceptor.states * kWidth;
    std::fill_n(ofState, acceptor.states * kWidth, T{0});
    for (int64_t frame = frames() - 1; frame >= 0; --frame) {
      for (int lane = 0; has(lane, frame); ++lane) {
        if (has(lane, frame + 1)) continue;
        for (int32_t state = 0; state < acceptor.states; ++state)
          ofState[state * kWidth + lane] = acceptor.final[state];
      }
      const T* const likelihood = likelihoodsAt(frame);
      T* const kept = backwardAt(frame);
      // What leaks is added to every state, and serves as the frame's unit.
      const Lanes scale = inverseOf(sumOf(
          acceptor.states, [&](int32_t state) { return get(ofState, state) * all(acceptor.leak[state]); }));
      for (int32_t state = 0; state < acceptor.states; ++state)
        put(kept, state, hn::MulAdd(get(ofState, state), scale, all(1)));
      for (int32_t bundle = 0; bundle < acceptor.bundles; ++bundle)
        put(ofBundle, bundle,
            get(likelihood, acceptor.bundleClass[bundle]) * get(kept, acceptor.bundleState[bundle]));
      multiply(acceptor.bundlesLeaving, ofBundle,
               [&](int32_t state, Lanes sum) { put(ofState, state, sum); });
    }
  }

  const AcceptorBatch& batch_;
  const std::vector<size_t> members_;
  const AcceptorView<T> acceptor_;
  const T* const classMask_;
  const int32_t classes_;          // padded to whole slices
  std::vector<double> logScales_;  // of each frame's likelihoods; NaN if its scores are unusable
  T *forward_, *backward_, *likelihoods_;
};

}  // namespace lw::cpu::LW_ISA
