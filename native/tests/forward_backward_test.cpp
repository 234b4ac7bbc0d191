#include "common/checks.h"
#include "tests/reference/acceptor.h"
#include "tests/support/kernel_test.h"
#include "tests/support/layout.h"

namespace lw::test {
namespace {

double larger(double a, double b) { return std::max(a, b); }

// The last class is on no arc.
OwnedAcceptor randomAcceptor(Random& random, int32_t states, int32_t arcs, int32_t classes, bool leaks) {
  OwnedAcceptor acceptor;
  for (int32_t state = 0; state < states; ++state) {
    acceptor.addArc(state, (state + 1) % states, random.below(classes - 1), random.within(2));
    acceptor.final.push_back(state % 3 == 0 ? random.within(2) : -INFINITY);
    if (leaks) acceptor.leak.push_back((0.11 + random.within(0.1)) / states);
  }
  for (int32_t arc = 0; arc < arcs; ++arc)
    acceptor.addArc(random.below(states), random.below(states), random.below(classes - 1), random.within(2));
  return acceptor;
}

// As a transcript's is: each state has a loop and one way on.
OwnedAcceptor chainOf(Random& random, int32_t length, int32_t classes) {
  OwnedAcceptor acceptor;
  for (int32_t state = 1; state <= length; ++state) {
    acceptor.addArc(state - 1, state, random.below(classes), random.within(1));
    acceptor.addArc(state, state, random.below(classes), 0);
  }
  acceptor.final.assign(length, -INFINITY);
  acceptor.final.push_back(0);
  return acceptor;
}

struct Found {
  std::vector<double> logTotals;
  Tensor occupancy;
  std::vector<std::vector<int32_t>> paths;
};

// Utterances take the acceptors in turn.
Found run(Kernel& test, const std::vector<OwnedAcceptor>& acceptors, const Layout& layout,
          const Matrix& scores, bool wantsOccupancy = true) {
  Found found{std::vector<double>(layout.spans.size()),
              wantsOccupancy ? test.output(scores.rows, scores.cols) : Tensor{},
              std::vector<std::vector<int32_t>>(layout.spans.size())};
  AcceptorBatch batch{test.put(scores), {}, {}, found.occupancy, spanOf(found.logTotals)};
  for (const OwnedAcceptor& acceptor : acceptors) batch.acceptors.push_back(acceptor.borrow());
  for (size_t index = 0; index < layout.spans.size(); ++index) {
    const auto acceptor = static_cast<int32_t>(index % acceptors.size());
    const bool hasPath = acceptors[acceptor].leak.empty();
    found.paths[index].resize(hasPath ? layout.spans[index].frames : 0);
    batch.utterances.push_back(
        {layout.spans[index], acceptor, hasPath ? spanOf(found.paths[index]) : Span<int32_t>{}});
  }
  check::forwardBackward(batch);
  test.device().forwardBackward(batch);
  return found;
}

void expectReference(Kernel& test, const std::vector<OwnedAcceptor>& acceptors, const Layout& layout,
                     const Matrix& scores, double slack) {
  const Found found = run(test, acceptors, layout, scores);
  Matrix occupancy(scores.rows, scores.cols);
  for (size_t index = 0; index < layout.spans.size(); ++index) {
    const OwnedAcceptor& acceptor = acceptors[index % acceptors.size()];
    const Matrix own = rowsOf(scores, layout.spans[index]);
    const double total = totalOf(acceptor, own, logAdd);
    EXPECT_TRUE(test.near(found.logTotals[index], total, slack)) << "utterance " << index;
    setRows(occupancy, layout.spans[index], occupancyOf(acceptor, own));
    const std::vector<int32_t>& path = found.paths[index];
    if (path.empty() || total == -INFINITY) continue;
    const Matrix along = tabulate(own.rows, own.cols, [&](int64_t frame, int64_t label) {
      return label == path[frame] ? own(frame, label) : -INFINITY;
    });
    EXPECT_TRUE(test.near(totalOf(acceptor, along, larger), totalOf(acceptor, own, larger), slack));
  }
  EXPECT_TRUE(test.holds(found.occupancy, occupancy, slack));
}

TEST_P(Kernel, ForwardBackwardMatchesTheReference) {
  const std::vector acceptors = {randomAcceptor(random, 7, 20, 6, false),
                                 randomAcceptor(random, 37, 90, 6, true), chainOf(random, 4, 6)};
  const Layout layout = layOut({9, 7, 6, 1, 1, 3}, 2, 1);
  expectReference(*this, acceptors, layout, randomLogits(random, layout, 6, 3), 20);
}

TEST_P(Kernel, ForwardBackwardKeepsUtterancesOfOneLeakyAcceptorApart) {
  const Layout layout = layOut({2, 9, 1, 7, 7, 4}, 2, 1);
  Matrix scores = randomLogits(random, layout, 6, 3);
  const std::vector acceptors = {randomAcceptor(random, 37, 90, 6, true)};
  expectReference(*this, acceptors, layout, scores, 20);
  std::vector<double> totals = run(*this, acceptors, layout, scores).logTotals;
  scores(layout.spans[3].firstRow, 0) = totals[3] = NAN;
  const Found found = run(*this, acceptors, layout, scores, false);
  for (size_t index = 0; index < totals.size(); ++index)
    EXPECT_TRUE(near(found.logTotals[index], totals[index])) << index;
}

TEST_P(Kernel, ForwardBackwardKeepsToWindows) {
  OwnedAcceptor acceptor = chainOf(random, 3, 5);
  acceptor.windows = {{0, 0}, {0, 4}, {3, 7}, {5, 9}};
  const Layout layout = layOut({9, 10, 5}, 1, 0);
  const Matrix scores = randomLogits(random, layout, 5, 2);
  expectReference(*this, {acceptor}, layout, scores, 20);
  const Found found = run(*this, {acceptor}, layout, scores, false);
  EXPECT_TRUE(std::isfinite(found.logTotals[0]));
  EXPECT_EQ(found.logTotals[1], -INFINITY);
  EXPECT_EQ(found.logTotals[2], -INFINITY);
}

TEST_P(Kernel, ForwardBackwardOccupancyIsTheSlopeOfTheTotal) {
  for (const bool leaks : {false, true}) {
    const OwnedAcceptor acceptor = randomAcceptor(random, 5, 14, 4, leaks);
    const Matrix scores = random.matrix(6, 4, 2), direction = random.matrix(6, 4);
    const Matrix occupancy = get(run(*this, {acceptor}, layOut({6}, 1, 0), scores).occupancy);
    const auto totalAt = [&](double step) {
      const auto moved = [&](int64_t row, int64_t col) {
        return scores(row, col) + step * direction(row, col);
      };
      return totalOf(acceptor, tabulate(6, 4, moved), logAdd);
    };
    double slope = 0;
    for (size_t index = 0; index < occupancy.values.size(); ++index)
      slope += occupancy.values[index] * direction.values[index];
    EXPECT_NEAR(slope, (totalAt(1e-5) - totalAt(-1e-5)) / 2e-5, isFloat32() ? 1e-5 : 1e-8);
  }
}

TEST_P(Kernel, ForwardBackwardMarksUnusableScoresAndMissingPaths) {
  const std::vector acceptors = {randomAcceptor(random, 4, 9, 3, true),
                                 randomAcceptor(random, 4, 9, 3, false)};
  const Layout layout = layOut({3, 3, 3, 3, 3, 3}, 1, 0);
  Matrix scores = randomLogits(random, layout, 3, 1);
  scores(1, 0) = scores(4, 2) = NAN;
  scores(7, 1) = scores(10, 0) = INFINITY;
  scores(13, 0) = scores(13, 1) = scores(16, 0) = scores(16, 1) = -INFINITY;
  const Found found = run(*this, acceptors, layout, scores);
  for (int index = 0; index < 6; ++index)
    EXPECT_TRUE(near(found.logTotals[index], index < 4 ? NAN : -INFINITY)) << index;
  EXPECT_TRUE(holds(found.occupancy, Matrix(18, 3)));
}

// Scores hundreds apart put the path that wins far below its rivals for long stretches.
TEST_P(LargeKernel, ForwardBackwardHoldsOverThousandsOfPeakedFrames) {
  const std::vector acceptors = {chainOf(random, 15, 5), randomAcceptor(random, 6, 14, 5, true)};
  const Layout layout = layOut({3000, 3000}, 1, 0);
  expectReference(*this, acceptors, layout, randomLogits(random, layout, 5, 300), isFloat32() ? 50 : 1e6);
}

// More states and bundles than a GPU block has threads or shared memory, and more classes than it has
// threads.
TEST_P(LargeKernel, ForwardBackwardTakesLargeAcceptors) {
  const std::vector acceptors = {randomAcceptor(random, 1500, 11000, 300, true),
                                 randomAcceptor(random, 1100, 5000, 300, false)};
  const Layout layout = layOut({4, 5}, 2, 0);
  expectReference(*this, acceptors, layout, randomLogits(random, layout, 300, 4), 50);
}

}  // namespace
}  // namespace lw::test
