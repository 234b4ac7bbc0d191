// CTC as the textbook has it: log probabilities in float64, over states 0 to 2L.
#pragma once

#include "tests/support/matrix.h"

namespace lw::test {

struct CtcTarget {
  std::vector<int32_t> labels;
  std::vector<int32_t> deadlines;  // empty for none
};

class CtcReference {
 public:
  CtcReference(const Matrix& logits, const std::vector<double>& logPriors, int32_t blank, CtcTarget target);

  struct Sum {
    double logTotal;
    Matrix posteriors, gradient;
  };
  Sum sumOverPaths() const;
  double bestScore() const;
  // -infinity unless `states` is a whole, legal path.
  double scoreOf(const std::vector<int32_t>& states) const;

 private:
  int32_t classOf(int64_t state) const { return state % 2 ? target_.labels[state / 2] : blank_; }
  bool canSkipTo(int64_t state) const {
    return state % 2 && state >= 3 && classOf(state) != classOf(state - 2);
  }
  double emission(int64_t frame, int64_t state) const;

  Matrix logSoftmax_;
  std::vector<double> logPriors_;
  int32_t blank_;
  CtcTarget target_;
  int64_t frames_, states_;
};

}  // namespace lw::test
