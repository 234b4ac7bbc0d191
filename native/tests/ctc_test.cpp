#include "tests/reference/ctc.h"

#include "common/checks.h"
#include "tests/support/kernel_test.h"
#include "tests/support/layout.h"

namespace lw::test {
namespace {

struct CtcCase {
  Layout layout;
  Matrix logits;
  int32_t blank;
  std::vector<CtcTarget> targets{};
  std::vector<double> logPriors{};

  CtcReference reference(size_t index) const {
    return {rowsOf(logits, layout.spans[index]), logPriors, blank, targets[index]};
  }
};

struct Size {
  int32_t frames, labels;
};

CtcCase randomCase(const std::vector<Size>& sizes, int32_t classes, int32_t blank, double spread = 3) {
  Random random(classes);
  std::vector<int32_t> frames;
  for (const Size& size : sizes) frames.push_back(size.frames);
  const Layout layout = sizes.size() > 1 ? layOut(frames, 3, 1) : layOut(frames, 1, 0);
  CtcCase made{layout, randomLogits(random, layout, classes, spread), blank};
  for (const Size& size : sizes) {
    std::vector<int32_t>& labels = made.targets.emplace_back().labels;
    for (int32_t k = 0; k < size.labels; ++k)
      labels.push_back((blank + 1 + random.below(classes - 1)) % classes);
  }
  return made;
}

// As if the labels were spread evenly over the frames.
void limitDelay(CtcCase& made, int32_t delay) {
  for (size_t index = 0; index < made.targets.size(); ++index) {
    CtcTarget& target = made.targets[index];
    const auto labels = static_cast<int64_t>(target.labels.size());
    for (int64_t k = 0; k < labels; ++k)
      target.deadlines.push_back(
          static_cast<int32_t>((k + 1) * made.layout.spans[index].frames / labels + delay));
  }
}

struct CtcCall {
  CtcBatch batch;
  std::vector<double> logTotals;
  std::vector<std::vector<int32_t>> paths;

  CtcCall(const CtcCase& given, const Tensor& logits, const Tensor& posteriors, const Tensor& gradient)
      : logTotals(given.targets.size()), paths(given.targets.size()) {
    batch = {logits,   given.blank,      optionalViewOf(given.logPriors), {}, posteriors,
             gradient, spanOf(logTotals)};
    for (size_t index = 0; index < paths.size(); ++index) {
      const CtcTarget& target = given.targets[index];
      paths[index].assign(given.layout.spans[index].frames, -1);
      batch.utterances.push_back({given.layout.spans[index], viewOf(target.labels),
                                  optionalViewOf(target.deadlines), spanOf(paths[index])});
    }
    check::ctc(batch);
  }
};

struct CtcAnswer {
  Matrix posteriors, gradient;
  std::vector<double> logTotals, bestScores;

  explicit CtcAnswer(const CtcCase& given)
      : posteriors(given.logits.rows, given.logits.cols), gradient(posteriors) {
    for (size_t index = 0; index < given.targets.size(); ++index) {
      const CtcReference reference = given.reference(index);
      const CtcReference::Sum sum = reference.sumOverPaths();
      setRows(posteriors, given.layout.spans[index], sum.posteriors);
      setRows(gradient, given.layout.spans[index], sum.gradient);
      logTotals.push_back(sum.logTotal);
      bestScores.push_back(reference.bestScore());
    }
  }
};

// The float64 reference itself loses about 1e-16 of the total at every frame.
double slackFor(const CtcAnswer& answer, bool isFloat32) {
  double largest = 0;
  for (const double logTotal : answer.logTotals)
    largest = std::isfinite(logTotal) ? std::max(largest, -logTotal) : largest;
  return isFloat32 ? 10 + largest / 500 : 10 + 2 * largest;
}

void expectCtc(Kernel& test, const CtcCase& given, const CtcAnswer& answer) {
  const int64_t rows = given.logits.rows, classes = given.logits.cols;
  CtcCall call(given, test.put(given.logits), test.output(rows, classes), test.output(rows, classes));
  test.device().ctc(call.batch);
  const double slack = slackFor(answer, test.isFloat32());
  EXPECT_TRUE(test.holds(call.batch.posteriors, answer.posteriors, slack));
  EXPECT_TRUE(test.holds(call.batch.gradient, answer.gradient, slack));
  for (size_t index = 0; index < given.targets.size(); ++index) {
    EXPECT_TRUE(test.near(call.logTotals[index], answer.logTotals[index], 3)) << "utterance " << index;
    if (!std::isfinite(answer.logTotals[index])) continue;
    EXPECT_TRUE(test.near(given.reference(index).scoreOf(call.paths[index]), answer.bestScores[index]))
        << "the best path of utterance " << index;
  }
}

void expectCtc(Kernel& test, const CtcCase& given) { expectCtc(test, given, CtcAnswer(given)); }

const std::vector<Size> kMixedSizes = {{1, 0},  {1, 1},   {9, 0},   {13, 4}, {40, 7},
                                       {33, 8}, {70, 31}, {75, 32}, {97, 33}};

TEST(CtcReference, CountsThePathsOfAUniformTrellis) {
  // Two different labels can be spread over five frames in C(5 + 2, 4) ways.
  const CtcReference reference(Matrix(5, 3), {}, 0, {{1, 2}, {}});
  EXPECT_NEAR(reference.sumOverPaths().logTotal, std::log(35 / std::pow(3, 5)), 1e-13);
}

TEST(CtcReference, GradientPredictsSmallChanges) {
  CtcCase given = randomCase({{12, 4}}, 4, 3);
  limitDelay(given, 1);
  const CtcReference::Sum sum = given.reference(0).sumOverPaths();
  for (size_t index = 0; index < given.logits.values.size(); ++index) {
    CtcCase moved = given;
    moved.logits.values[index] += 1e-7;
    EXPECT_NEAR((sum.logTotal - moved.reference(0).sumOverPaths().logTotal) / 1e-7,
                sum.gradient.values[index], 1e-6);
  }
}

TEST_P(Kernel, CtcScoresUtterancesThatShareChannels) {
  expectCtc(*this, randomCase(kMixedSizes, 7, 6));
  expectCtc(*this, randomCase(kMixedSizes, 3, 0));
  expectCtc(*this, randomCase({{11, 3}, {6, 2}}, 2500, 17));
}

TEST_P(Kernel, CtcKeepsToDeadlines) {
  for (const int32_t delay : {0, 3}) {
    CtcCase given = randomCase(kMixedSizes, 9, 2);
    limitDelay(given, delay);
    expectCtc(*this, given);
  }
}

TEST_P(Kernel, CtcSubtractsPriors) {
  CtcCase given = randomCase({{30, 9}, {21, 5}}, 6, 5);
  given.logPriors = {-1, -2.5, -7, -0.25, -3, -0.125};
  expectCtc(*this, given);
}

TEST_P(Kernel, CtcSurvivesPeakyMismatchedScores) {
  expectCtc(*this, randomCase({{150, 40}, {90, 3}}, 12, 0, 300));
}

TEST_P(Kernel, CtcLeavesOutWhatItCannotScore) {
  CtcCase given = randomCase({{4, 5}, {3, 0}, {9, 2}, {9, 2}, {9, 2}, {9, 2}, {9, 2}, {9, 2}, {6, 0}}, 5, 4);
  const auto at = [&](size_t utterance, int64_t frame, int64_t label) -> double& {
    const RowSpan& span = given.layout.spans[utterance];
    return given.logits(span.firstRow + frame * span.rowStep, label);
  };
  given.targets[1].labels = {1, 1, 2};
  at(2, 3, 1) = NAN;
  at(3, 8, 0) = INFINITY;
  for (int label = 0; label < 5; ++label) at(4, 0, label) = -INFINITY;
  for (int frame = 0; frame < 9; ++frame) at(5, frame, given.targets[5].labels[1]) = -INFINITY;
  at(6, 2, given.targets[6].labels[0]) = at(6, 5, given.blank) = -INFINITY;
  at(7, 1, given.targets[7].labels[0]) = at(7, 4, given.blank) = -1e30f;
  given.targets[8] = {{1, 1, 2}, {0, 1, 2}};

  const CtcAnswer answer(given);
  for (const int index : {0, 1, 5, 8}) ASSERT_EQ(answer.logTotals[index], -INFINITY);
  for (const int index : {2, 3, 4}) ASSERT_TRUE(std::isnan(answer.logTotals[index]));
  for (const int index : {6, 7}) ASSERT_TRUE(std::isfinite(answer.logTotals[index]));
  expectCtc(*this, given, answer);
}

TEST_P(Kernel, CtcWritesOnlyWhatIsAskedFor) {
  const CtcCase given = randomCase({{20, 6}, {14, 3}}, 5, 4);
  const CtcAnswer answer(given);
  for (int wanted = 0; wanted < 3; ++wanted) {
    const Tensor out = output(given.logits.rows, given.logits.cols);
    CtcCall call(given, put(given.logits), wanted == 1 ? out : Tensor{}, wanted == 2 ? out : Tensor{});
    call.batch.utterances[0].bestStates = {};
    device().ctc(call.batch);
    EXPECT_TRUE(near(call.logTotals[0], answer.logTotals[0], 3));
    EXPECT_TRUE(near(given.reference(1).scoreOf(call.paths[1]), answer.bestScores[1]));
    EXPECT_TRUE(wanted == 0 || holds(out, wanted == 1 ? answer.posteriors : answer.gradient, 100));
  }
}

TEST_P(Kernel, CtcClearsAMinibatchOfGaps) { expectCtc(*this, CtcCase{{4, {}}, Matrix(4, 3, NAN), 0}); }

TEST_P(Kernel, CtcBreaksTiesAlikeEverywhere) {
  const CtcCase given{layOut({6}, 1, 0), Matrix(6, 4), 0, {{{1, 2, 2}, {}}}};
  CtcCall call(given, put(given.logits), {}, {});
  device().ctc(call.batch);
  EXPECT_EQ(call.paths[0], (std::vector<int32_t>{1, 3, 4, 5, 6, 6}));
}

TEST_P(LargeKernel, CtcHasMoreLabelsThanAGpuBlockHasThreads) {
  static const CtcCase given = [] {
    CtcCase made = randomCase({{600, 512}, {640, 530}}, 40, 0);
    limitDelay(made, 25);
    return made;
  }();
  static const CtcAnswer answer(given);
  ASSERT_TRUE(std::isfinite(answer.logTotals[0] + answer.logTotals[1]));
  expectCtc(*this, given, answer);
}

// The CPU keeps at most 64 MiB of a trellis, at 32 bytes a label and frame, and recomputes the rest.
TEST_P(LargeKernel, CtcSumsATrellisInBlocks) {
  static const CtcCase given = [] {
    CtcCase made = randomCase({{2003, 1100}}, 30, 29);
    limitDelay(made, 60);
    return made;
  }();
  static const CtcAnswer answer(given);
  ASSERT_TRUE(std::isfinite(answer.logTotals[0]));
  expectCtc(*this, given, answer);
}

// Likewise for the best path, at two bytes.
TEST_P(HugeKernel, CtcTracesABestPathInBlocks) {
  static const CtcCase given = randomCase({{8501, 4000}}, 30, 29);
  static const double bestScore = given.reference(0).bestScore();
  CtcCall call(given, put(given.logits), {}, {});
  device().ctc(call.batch);
  EXPECT_TRUE(near(given.reference(0).scoreOf(call.paths[0]), bestScore, 0.01));
}

}  // namespace
}  // namespace lw::test
