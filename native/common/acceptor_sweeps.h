// The sweeps over an acceptor that does not leak, for the CPU and the GPU alike. Its best path may lie far
// below the rest for many frames, so it is summed in float64 logs. The forward and backward sweeps share
// nothing, so they run side by side.
//
// A Team is the threads that do one sweep. Its each(count, body) calls body(index), and ends when all of them
// have finished.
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

LW_DEVICE inline double occupancyOf(const Trellis<double>& trellis, int64_t frame, int32_t bundle,
                                    double logTotal) {
  const double forward = trellis.forwardAt(frame)[bundle];
  if (forward == -INFINITY) return 0;
  return exp(forward + trellis.backwardAt(frame)[trellis.acceptor.bundleState[bundle]] - logTotal);
}

}  // namespace lw
