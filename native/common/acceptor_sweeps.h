// The forward-backward over an acceptor, for the CPU and the GPU alike. The forward and backward sweeps share
// nothing, so they run side by side.
//
// A leak keeps every state within a fixed ratio of its frame's total, so a leaky acceptor is summed in
// probabilities that are rescaled each frame. Any other may have its best path far below the rest for many
// frames, and is summed in float64 logs.
//
// A Team is the threads that do one sweep. Each of its calls ends when all of them have finished it:
//   each(count, body)            calls body(index)
//   sum(x, count)                and dot(x, y, count), the same for every thread
//   multiply(matrix, x, out)     the sparse product
#pragma once

#include <math.h>

#include "common/acceptor_plan.h"

#ifdef __CUDACC__
#define LW_DEVICE __device__
#else
#define LW_DEVICE
#endif

namespace lw {

struct BackPointer {
  int32_t state, label;
};

// One utterance's arrays.
template <typename Number>
struct Trellis {
  AcceptorView<Number> acceptor;
  int64_t frames;
  Number* forward;   // [frames, bundles]: the paths up to and including that frame's arc
  Number* backward;  // [frames, states]: the paths from the state that the frame's arc enters

  LW_HOST_DEVICE Number* forwardAt(int64_t frame) const { return forward + frame * acceptor.bundles; }
  LW_HOST_DEVICE Number* backwardAt(int64_t frame) const { return backward + frame * acceptor.states; }
};

// A sweep's own working memory.
template <typename Number>
struct Front {
  Number *ofState, *ofBundle;
};

// `likelihoods` is [frames, classes], scaled in any way each frame. Returns the log total under that scaling.
template <typename T, typename Team>
LW_DEVICE double sweepLeakyForward(const Team& team, const Trellis<T>& trellis, const Tensor& likelihoods,
                                   const Front<T>& front) {
  const AcceptorView<T>& acceptor = trellis.acceptor;
  T *const ofState = front.ofState, *const ofBundle = front.ofBundle;
  team.each(acceptor.states,
            [&](int32_t state) { ofState[state] = (state == acceptor.start) + acceptor.leak[state]; });
  double logTotal = 0;
  for (int64_t frame = 0; frame < trellis.frames; ++frame) {
    const T* const likelihood = likelihoods.row<T>(frame);
    T* const kept = trellis.forwardAt(frame);
    team.multiply(acceptor.statesOfBundle, ofState, ofBundle);
    team.each(acceptor.bundles, [&](int32_t bundle) {
      kept[bundle] = ofBundle[bundle] *= likelihood[acceptor.bundleClass[bundle]];
    });
    team.multiply(acceptor.bundlesEntering, ofBundle, ofState);
    const T total = team.sum(ofState, acceptor.states), scale = total > 0 ? 1 / total : 0;
    team.each(acceptor.states,
              [&](int32_t state) { ofState[state] = ofState[state] * scale + acceptor.leak[state]; });
    logTotal += log(static_cast<double>(total));
  }
  return logTotal + log(static_cast<double>(team.dot(ofState, acceptor.final, acceptor.states)));
}

template <typename T, typename Team>
LW_DEVICE void sweepLeakyBackward(const Team& team, const Trellis<T>& trellis, const Tensor& likelihoods,
                                  const Front<T>& front) {
  const AcceptorView<T>& acceptor = trellis.acceptor;
  T *const ofState = front.ofState, *const ofBundle = front.ofBundle;
  team.each(acceptor.states, [&](int32_t state) { ofState[state] = acceptor.final[state]; });
  for (int64_t frame = trellis.frames - 1; frame >= 0; --frame) {
    const T* const likelihood = likelihoods.row<T>(frame);
    T* const kept = trellis.backwardAt(frame);
    // What leaks is added to every state, and serves as the frame's unit.
    const T leaked = team.dot(ofState, acceptor.leak, acceptor.states), scale = leaked > 0 ? 1 / leaked : 0;
    team.each(acceptor.states,
              [&](int32_t state) { kept[state] = ofState[state] = ofState[state] * scale + 1; });
    team.each(acceptor.bundles, [&](int32_t bundle) {
      ofBundle[bundle] = likelihood[acceptor.bundleClass[bundle]] * ofState[acceptor.bundleState[bundle]];
    });
    team.multiply(acceptor.bundlesLeaving, ofBundle, ofState);
  }
}

// log(sum(exp(term(index)))), for indices `step` apart.
template <typename Term>
LW_DEVICE double logSumOver(int32_t first, int32_t end, int32_t step, const Term& term) {
  // A term this far below another is lost in float64.
  constexpr double kNegligible = -40;
  double largest = -INFINITY, sum = 0;
  for (int32_t index = first; index < end; index += step) {
    const double value = term(index);
    if (value > largest) largest = value;
  }
  if (largest == -INFINITY) return largest;
  for (int32_t index = first; index < end; index += step) {
    const double difference = term(index) - largest;
    if (difference > kNegligible) sum += difference == 0 ? 1 : exp(difference);
  }
  return sum == 1 ? largest : largest + log(sum);
}

LW_DEVICE inline double logProduct(const SlicedMatrix<double>& matrix, int32_t row, const double* x) {
  return logSumOver(matrix.firstOf(row), matrix.endOf(row), kSliceRows,
                    [&](int32_t entry) { return matrix.weight[entry] + x[matrix.column[entry]]; });
}

struct BestColumn {
  double value;
  int32_t column;
};

LW_DEVICE inline BestColumn bestProduct(const SlicedMatrix<double>& matrix, int32_t row, const double* x) {
  BestColumn best{-INFINITY, 0};
  for (int32_t entry = matrix.firstOf(row); entry < matrix.endOf(row); entry += kSliceRows) {
    const double value = matrix.weight[entry] + x[matrix.column[entry]];
    if (value > best.value) best = {value, matrix.column[entry]};
  }
  return best;
}

// Returns the log total.
template <typename T, typename Team>
LW_DEVICE double sweepExactForward(const Team& team, const Trellis<double>& trellis, const Tensor& scores,
                                   const Front<double>& front) {
  const AcceptorView<double>& acceptor = trellis.acceptor;
  double* const ofState = front.ofState;
  team.each(acceptor.states,
            [&](int32_t state) { ofState[state] = state == acceptor.start ? 0 : -INFINITY; });
  for (int64_t frame = 0; frame < trellis.frames; ++frame) {
    const T* const score = scores.row<T>(frame);
    double* const kept = trellis.forwardAt(frame);
    team.each(acceptor.bundles, [&](int32_t bundle) {
      kept[bundle] =
          acceptor.isOpen(acceptor.bundleState[bundle], frame)
              ? logProduct(acceptor.statesOfBundle, bundle, ofState) + score[acceptor.bundleClass[bundle]]
              : -INFINITY;
    });
    team.each(acceptor.states, [&](int32_t state) {
      ofState[state] =
          acceptor.isOpen(state, frame) ? logProduct(acceptor.bundlesEntering, state, kept) : -INFINITY;
    });
  }
  return logSumOver(0, acceptor.states, 1,
                    [&](int32_t state) { return ofState[state] + acceptor.final[state]; });
}

template <typename T, typename Team>
LW_DEVICE void sweepExactBackward(const Team& team, const Trellis<double>& trellis, const Tensor& scores,
                                  const Front<double>& front) {
  const AcceptorView<double>& acceptor = trellis.acceptor;
  for (int64_t frame = trellis.frames - 1; frame >= 0; --frame) {
    const T* const score = scores.row<T>(frame);
    double* const kept = trellis.backwardAt(frame);
    team.each(acceptor.states, [&](int32_t state) {
      kept[state] = !acceptor.isOpen(state, frame) ? -INFINITY
                    : frame == trellis.frames - 1
                        ? acceptor.final[state]
                        : logProduct(acceptor.bundlesLeaving, state, front.ofBundle);
    });
    team.each(acceptor.bundles, [&](int32_t bundle) {
      front.ofBundle[bundle] = kept[acceptor.bundleState[bundle]] + score[acceptor.bundleClass[bundle]];
    });
  }
}

// Writes the class of each frame on the best path; nonsense if there is none. `back` is [frames, states], and
// `sources` has an element a bundle.
template <typename T, typename Team>
LW_DEVICE void sweepBestPath(const Team& team, const Trellis<double>& trellis, const Tensor& scores,
                             const Front<double>& front, BackPointer* back, int32_t* sources, int32_t* path) {
  const AcceptorView<double>& acceptor = trellis.acceptor;
  double* const ofState = front.ofState;
  team.each(acceptor.states,
            [&](int32_t state) { ofState[state] = state == acceptor.start ? 0 : -INFINITY; });
  for (int64_t frame = 0; frame < trellis.frames; ++frame) {
    const T* const score = scores.row<T>(frame);
    team.each(acceptor.bundles, [&](int32_t bundle) {
      if (!acceptor.isOpen(acceptor.bundleState[bundle], frame))
        return void(front.ofBundle[bundle] = -INFINITY);
      const BestColumn best = bestProduct(acceptor.statesOfBundle, bundle, ofState);
      front.ofBundle[bundle] = best.value + score[acceptor.bundleClass[bundle]];
      sources[bundle] = best.column;
    });
    team.each(acceptor.states, [&](int32_t state) {
      const BestColumn best = acceptor.isOpen(state, frame)
                                  ? bestProduct(acceptor.bundlesEntering, state, front.ofBundle)
                                  : BestColumn{-INFINITY, 0};
      ofState[state] = best.value;
      back[frame * acceptor.states + state] =
          best.value > -INFINITY ? BackPointer{sources[best.column], acceptor.bundleClass[best.column]}
                                 : BackPointer{0, 0};
    });
  }
  team.each(1, [&](int32_t) {
    int32_t state = 0;
    for (int32_t other = 1; other < acceptor.states; ++other) {
      if (ofState[other] + acceptor.final[other] > ofState[state] + acceptor.final[state]) state = other;
    }
    for (int64_t frame = trellis.frames - 1; frame >= 0; --frame) {
      const BackPointer step = back[frame * acceptor.states + state];
      path[frame] = step.label;
      state = step.state;
    }
  });
}

// A bundle's occupancy. That of a leaky acceptor is yet to be divided by the frame's sum.
template <bool Leaks, typename Number>
LW_DEVICE Number occupancyOf(const Trellis<Number>& trellis, int64_t frame, int32_t bundle, double logTotal) {
  const Number forward = trellis.forwardAt(frame)[bundle];
  if (!Leaks && forward == -INFINITY) return 0;
  const Number backward = trellis.backwardAt(frame)[trellis.acceptor.bundleState[bundle]];
  return Leaks ? forward * backward : static_cast<Number>(exp(forward + backward - logTotal));
}

}  // namespace lw
