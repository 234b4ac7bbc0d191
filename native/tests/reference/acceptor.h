// Sums over an acceptor's paths an arc at a time, in float64 logs.
#pragma once

#include "common/acceptor.h"
#include "tests/reference/log_space.h"

namespace lw::test {

struct OwnedAcceptor {
  std::vector<int32_t> from, to, label;
  std::vector<double> logWeight, final, leak;
  std::vector<FrameWindow> windows;

  void addArc(int32_t source, int32_t target, int32_t arcLabel, double weight) {
    from.push_back(source);
    to.push_back(target);
    label.push_back(arcLabel);
    logWeight.push_back(weight);
  }
  Acceptor borrow() const {
    return {viewOf(from),  viewOf(to),           viewOf(label),          viewOf(logWeight),
            viewOf(final), optionalViewOf(leak), optionalViewOf(windows)};
  }
  double arcScore(size_t arc, const Matrix& scores, int64_t frame) const {
    const bool isOpen = windows.empty() || (frame >= windows[to[arc]].first && frame < windows[to[arc]].end);
    return isOpen ? logWeight[arc] + scores(frame, label[arc]) : -INFINITY;
  }
};

// [frames + 1, states], after each frame's leak. `add` joins two paths.
template <typename Add>
Matrix forwardScores(const OwnedAcceptor& acceptor, const Matrix& scores, const Add& add) {
  Matrix alpha(scores.rows + 1, acceptor.final.size(), -INFINITY);
  alpha(0, 0) = 0;
  for (int64_t frame = 0; frame <= scores.rows; ++frame) {
    double total = -INFINITY;
    for (size_t state = 0; state < acceptor.leak.size(); ++state) total = add(total, alpha(frame, state));
    for (size_t state = 0; state < acceptor.leak.size(); ++state)
      alpha(frame, state) = add(alpha(frame, state), total + std::log(acceptor.leak[state]));
    for (size_t arc = 0; arc < acceptor.from.size() && frame < scores.rows; ++arc) {
      double& next = alpha(frame + 1, acceptor.to[arc]);
      next = add(next, alpha(frame, acceptor.from[arc]) + acceptor.arcScore(arc, scores, frame));
    }
  }
  return alpha;
}

template <typename Add>
double totalOf(const OwnedAcceptor& acceptor, const Matrix& scores, const Add& add) {
  const Matrix alpha = forwardScores(acceptor, scores, add);
  double total = -INFINITY;
  for (int64_t state = 0; state < alpha.cols; ++state)
    total = add(total, alpha(scores.rows, state) + acceptor.final[state]);
  return total;
}

inline Matrix occupancyOf(const OwnedAcceptor& acceptor, const Matrix& scores) {
  const Matrix alpha = forwardScores(acceptor, scores, logAdd);
  const double total = totalOf(acceptor, scores, logAdd);
  Matrix occupancy(scores.rows, scores.cols);
  std::vector<double> beta = acceptor.final;
  for (int64_t frame = scores.rows - 1; frame >= 0 && total > -INFINITY; --frame) {
    double leaked = -INFINITY;
    for (size_t state = 0; state < acceptor.leak.size(); ++state)
      leaked = logAdd(leaked, std::log(acceptor.leak[state]) + beta[state]);
    std::vector<double> earlier(beta.size(), -INFINITY);
    for (size_t arc = 0; arc < acceptor.from.size(); ++arc) {
      const double rest = acceptor.arcScore(arc, scores, frame) + logAdd(beta[acceptor.to[arc]], leaked);
      earlier[acceptor.from[arc]] = logAdd(earlier[acceptor.from[arc]], rest);
      occupancy(frame, acceptor.label[arc]) += std::exp(alpha(frame, acceptor.from[arc]) + rest - total);
    }
    beta = earlier;
  }
  return occupancy;
}

}  // namespace lw::test
