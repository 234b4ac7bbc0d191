#include "tests/reference/lattice.h"

#include "common/checks.h"
#include "tests/support/kernel_test.h"
#include "tests/support/layout.h"
#include "tests/support/random_lattice.h"

namespace lw::test {
namespace {

constexpr int32_t kSenones = 23;
// From one frame, through word lattices, to a node a frame as in Kaldi's.
const std::vector<LatticeSize> kSizes = {
    {1, 1, 1, 1}, {37, 9, 3, 2}, {70, 13, 4, 6}, {33, 1, 5, 1}, {64, 40, 2, 3}};

struct LatticeCase {
  Random random{7};
  OwnedUnits units{random, 12, kSenones};
  std::vector<OwnedLattice> lattices;
  Layout layout;
  Matrix logits;
  std::vector<double> logPriors;
  LatticeOptions options{Convention::kCntk, false, 1 / 4.0, 0.9, -0.3, 0, 0.9, 0};
  bool realign = false;
  std::vector<LatticeFigures> figures;

  explicit LatticeCase(const std::vector<LatticeSize>& sizes = kSizes, double spread = 3)
      : figures(sizes.size()) {
    std::vector<int32_t> frames;
    for (const LatticeSize& size : sizes) {
      lattices.emplace_back(random, units, size);
      frames.push_back(size.frames);
    }
    layout = layOut(frames, 2, 1);
    logits = randomLogits(random, layout, kSenones, spread);
    logPriors = random.matrix(1, kSenones).values;
  }

  LatticeBatch batch(const Tensor& logitTensor = {}, const Tensor& gamma = {}, const Tensor& gradient = {}) {
    LatticeBatch made{logitTensor,    optionalViewOf(logPriors), units.table(), {}, options, gamma, gradient,
                      spanOf(figures)};
    for (size_t index = 0; index < lattices.size(); ++index)
      made.utterances.push_back(lattices[index].utterance(layout.spans[index], realign));
    return made;
  }
};

void expectUtterance(Kernel& test, const LatticeCase& given, size_t index, const LatticeAnswer& answer) {
  SCOPED_TRACE(testing::Message() << "utterance " << index);
  const LatticeFigures& figures = given.figures[index];
  const OwnedLattice& lattice = given.lattices[index];
  // Paths are summed in float64 whatever the logits are.
  const double slack = test.isFloat32() ? 1e-6 : 100;
  EXPECT_TRUE(test.near(figures.referenceScore, answer.figures.referenceScore, slack));
  if (answer.figures.referenceScore == -INFINITY) return;
  EXPECT_TRUE(test.near(figures.logTotal, answer.figures.logTotal, slack));
  EXPECT_EQ(figures.droppedFrames, answer.figures.droppedFrames);
  if (!answer.isScored) return;
  EXPECT_TRUE(!given.options.smbr ||
              test.near(figures.expectedCorrect, answer.figures.expectedCorrect, 100 * slack));
  EXPECT_EQ(lattice.labels, answer.labels);
  EXPECT_EQ(lattice.bestPath, answer.bestPath);
  for (size_t arc = 0; arc < answer.arcPosteriors.size(); ++arc)
    ASSERT_NEAR(lattice.arcPosteriors[arc], answer.arcPosteriors[arc], 1e-7) << "arc " << arc;
}

// Returns how many utterances were scored.
int expectLattice(Kernel& test, LatticeCase& given) {
  const int64_t rows = given.layout.rows;
  const LatticeBatch batch =
      given.batch(test.put(given.logits), test.output(rows, kSenones), test.output(rows, kSenones));
  check::lattice(batch);
  test.device().lattice(batch);
  Matrix gamma(rows, kSenones), gradient(rows, kSenones);
  int scored = 0;
  for (size_t index = 0; index < given.lattices.size(); ++index) {
    const RowSpan& span = given.layout.spans[index];
    const LatticeAnswer answer = latticeReference(rowsOf(given.logits, span), batch, batch.utterances[index]);
    setRows(gamma, span, answer.gamma);
    setRows(gradient, span, answer.gradient);
    expectUtterance(test, given, index, answer);
    scored += answer.isScored;
  }
  const double slack = test.isFloat32() ? 2 : 1000;
  EXPECT_TRUE(test.holds(batch.gamma, gamma, slack));
  EXPECT_TRUE(test.holds(batch.gradient, gradient, slack));
  return scored;
}

TEST(LatticeReference, GammaPredictsSmallChanges) {
  for (const bool smbr : {false, true}) {
    LatticeCase given({{14, 4, 2, 2}});
    given.options.smbr = smbr;
    given.options.boost = 0.1;
    const LatticeBatch batch = given.batch();
    const Matrix logits = rowsOf(given.logits, given.layout.spans[0]);
    const auto objective = [&](const LatticeAnswer& of) {
      return smbr ? of.figures.expectedCorrect : of.figures.logTotal;
    };
    const LatticeAnswer answer = latticeReference(logits, batch, batch.utterances[0]);
    for (size_t index = 0; index < logits.values.size(); ++index) {
      Matrix moved = logits;
      moved.values[index] += 1e-6;
      const double change =
          objective(latticeReference(moved, batch, batch.utterances[0])) - objective(answer);
      EXPECT_NEAR(change / 1e-6, given.options.acousticScale * answer.gamma.values[index], 1e-6);
    }
  }
}

TEST_P(Kernel, LatticeScoresEveryCriterionUnderBothConventions) {
  for (int variant = 0; variant < 8; ++variant) {
    SCOPED_TRACE(testing::Message() << "variant " << variant);
    LatticeCase given;
    given.options.convention = variant & 1 ? Convention::kKaldi : Convention::kCntk;
    given.options.smbr = variant & 2;
    given.options.boost = variant & 4 ? 0.2 : 0;
    given.realign = variant % 3 == 0;
    if (variant == 1) given.logPriors.clear();
    EXPECT_EQ(expectLattice(*this, given), 5);
  }
}

TEST_P(Kernel, LatticeDropsFramesWhoseReferenceIsUnlikely) {
  for (const double threshold : {1e-3, 1e-25}) {
    LatticeCase given(kSizes, 40);
    given.options.frameDropThreshold = threshold;
    expectLattice(*this, given);
    EXPECT_GT(given.figures[2].droppedFrames, 0);
    EXPECT_LT(given.figures[2].droppedFrames, 70);
  }
}

TEST_P(Kernel, LatticeHasLevelsAndNodesWiderThanAGpuBlock) {
  LatticeCase given({{12, 4, 700, 1}, {15, 5, 2, 400}});
  given.options.smbr = true;
  EXPECT_EQ(expectLattice(*this, given), 2);
}

TEST_P(Kernel, LatticeLeavesOutWhatItCannotScore) {
  LatticeCase given(std::vector<LatticeSize>(6, {20, 7, 3, 2}));
  given.realign = true;
  given.logits(given.layout.spans[0].firstRow + 2, 3) = NAN;
  given.logits(given.layout.spans[1].firstRow, 0) = INFINITY;
  for (float& score : given.lattices[2].arcScore) score = -INFINITY;
  given.lattices[3].phones = {{5, 0, 2}};  // three states in two frames
  OwnedLattice& empty = given.lattices[4];
  empty.arcFrom = empty.arcTo = empty.arcSegments = {};
  empty.arcScore = {};
  empty.segments = {};
  empty.arcSegmentStart = {0};
  empty.nodes = 2;
  EXPECT_EQ(expectLattice(*this, given), 1);
}

TEST_P(Kernel, LatticeTakesTheLowestStateAndTheFirstArcOnATie) {
  LatticeCase given({{40, 20, 3, 20}});
  given.logits = Matrix(given.layout.rows, kSenones);
  given.logPriors.clear();
  given.options = {};
  for (float& score : given.lattices[0].arcScore) score = 0;
  for (Topology& topology : given.units.topologies) {
    for (auto& row : topology.logProbs) {
      for (double& logProb : row) logProb = logProb == -INFINITY ? logProb : 0;
    }
  }
  EXPECT_EQ(expectLattice(*this, given), 1);
}

TEST_P(Kernel, LatticeGivesTheSameBitsAgainWithoutItsOptionalOutputs) {
  LatticeCase given;
  const int64_t rows = given.layout.rows;
  const LatticeBatch whole = given.batch(put(given.logits), output(rows, kSenones), output(rows, kSenones));
  device().lattice(whole);
  LatticeBatch bare = given.batch(whole.logits, output(rows, kSenones));
  for (LatticeUtterance& utterance : bare.utterances) utterance.arcPosteriors = {};
  device().lattice(bare);
  EXPECT_TRUE(holds(bare.gamma, get(whole.gamma), 0));
}

}  // namespace
}  // namespace lw::test
