#include "tests/reference/ctc.h"

#include "tests/reference/log_space.h"

namespace lw::test {

CtcReference::CtcReference(const Matrix& logits, const std::vector<double>& logPriors, int32_t blank,
                           CtcTarget target)
    : logSoftmax_(logSoftmaxOf(logits)),
      logPriors_(logPriors),
      blank_(blank),
      target_(std::move(target)),
      frames_(logits.rows),
      states_(2 * target_.labels.size() + 1) {
  logPriors_.resize(logits.cols);
}

double CtcReference::emission(int64_t frame, int64_t state) const {
  const size_t label = state / 2;
  if (label < target_.deadlines.size() && frame > target_.deadlines[label] - (state % 2 == 0))
    return -INFINITY;
  return logSoftmax_(frame, classOf(state)) - logPriors_[classOf(state)];
}

CtcReference::Sum CtcReference::sumOverPaths() const {
  Sum sum{NAN, Matrix(frames_, logSoftmax_.cols), Matrix(frames_, logSoftmax_.cols)};
  if (hasNaN(logSoftmax_)) return sum;

  Matrix alpha(frames_, states_, -INFINITY);
  for (int64_t s = 0; s < std::min<int64_t>(2, states_); ++s) alpha(0, s) = emission(0, s);
  for (int64_t t = 1; t < frames_; ++t) {
    for (int64_t s = 0; s < states_; ++s) {
      double arriving = alpha(t - 1, s);
      if (s > 0) arriving = logAdd(arriving, alpha(t - 1, s - 1));
      if (canSkipTo(s)) arriving = logAdd(arriving, alpha(t - 1, s - 2));
      alpha(t, s) = arriving + emission(t, s);
    }
  }
  sum.logTotal =
      logAdd(alpha(frames_ - 1, states_ - 1), states_ > 1 ? alpha(frames_ - 1, states_ - 2) : -INFINITY);
  if (sum.logTotal == -INFINITY) return sum;

  std::vector<double> beta(states_, -INFINITY);
  std::fill(beta.end() - std::min<int64_t>(2, states_), beta.end(), 0);
  for (int64_t t = frames_ - 1; t >= 0; --t) {
    for (int64_t s = 0; s < states_; ++s) {
      sum.posteriors(t, classOf(s)) += std::exp(alpha(t, s) + beta[s] - sum.logTotal);
      beta[s] += emission(t, s);
    }
    for (int64_t s = 0; s < states_; ++s) {
      if (s + 1 < states_) beta[s] = logAdd(beta[s], beta[s + 1]);
      if (s + 2 < states_ && canSkipTo(s + 2)) beta[s] = logAdd(beta[s], beta[s + 2]);
    }
    for (int64_t c = 0; c < logSoftmax_.cols; ++c)
      sum.gradient(t, c) = std::exp(logSoftmax_(t, c)) - sum.posteriors(t, c);
  }
  return sum;
}

double CtcReference::bestScore() const {
  std::vector<double> best(states_, -INFINITY);
  best[0] = 0;
  for (int64_t t = 0; t < frames_; ++t) {
    for (int64_t s = states_ - 1; s >= 0; --s) {
      if (s > 0) best[s] = std::max(best[s], best[s - 1]);
      if (canSkipTo(s)) best[s] = std::max(best[s], best[s - 2]);
      best[s] += emission(t, s);
    }
  }
  return *std::max_element(best.end() - std::min<int64_t>(2, states_), best.end());
}

double CtcReference::scoreOf(const std::vector<int32_t>& states) const {
  double score = 0;
  int64_t before = 0;
  for (int64_t t = 0; t < frames_; before = states[t++]) {
    const int64_t step = states[t] - before;
    if (states[t] >= states_ || step < 0 || step > 2 || (step == 2 && !canSkipTo(states[t])))
      return -INFINITY;
    score += emission(t, states[t]);
  }
  return before >= states_ - 2 ? score : -INFINITY;
}

}  // namespace lw::test
