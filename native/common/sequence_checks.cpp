#include <algorithm>
#include <cmath>

#include "common/checks.h"
#include "common/error.h"

namespace lw::check {
namespace {

// A GPU takes heads along the short side of its grid.
constexpr int kMaxHeads = 65535;

// Utterances are scored in parallel, so no two may write one row.
template <typename Utterance>
void rowsAreDisjoint(const std::vector<Utterance>& utterances, int64_t rows) {
  thread_local std::vector<bool> taken;
  taken.assign(rows, false);
  for (const Utterance& utterance : utterances) {
    const RowSpan& span = utterance.rows;
    require(span.frames > 0 && span.rowStep > 0 && span.firstRow >= 0 && span.firstRow < rows &&
                span.frames - 1 <= (rows - 1 - span.firstRow) / span.rowStep,
            "an utterance of ", span.frames, " frames from row ", span.firstRow, " does not fit ", rows,
            " rows");
    for (int64_t frame = 0, row = span.firstRow; frame < span.frames; ++frame, row += span.rowStep) {
      require(!taken[row], "two utterances share row ", row);
      taken[row] = true;
    }
  }
}

void logitsAndPriors(const Tensor& logits, Span<const double> logPriors) {
  isFloat("logits", logits);
  require(logits.cols > 0, "logits has no columns");
  if (!logPriors) return;
  hasLength("logPriors", logPriors.size, logits.cols);
  for (const double logPrior : logPriors) require(std::isfinite(logPrior), "a log prior is ", logPrior);
}

void unitTable(const UnitTable& units, int64_t senones) {
  hasLength("topologyOfUnit", units.topologyOfUnit.size, units.senones.size);
  hasLength("phoneOfUnit", units.phoneOfUnit.size, units.senones.size);
  hasLength("isSilence", units.isSilence.size, units.senones.size);
  allInRange("topologyOfUnit", units.topologyOfUnit, 0, units.topologies.size);
  for (const UnitSenones& unit : units.senones) {
    allInRange("senones", {unit.ofState, 1}, 0, senones);
    allInRange("senones", {unit.ofState, kMaxUnitStates}, -1, senones);
  }
}

void segmentsFit(Span<const Segment> segments, int64_t units, int64_t frames) {
  for (const Segment& segment : segments) {
    require(segment.unit >= 0 && segment.unit < units, "a segment has unit ", segment.unit, " of ", units);
    require(segment.firstFrame >= 0 && segment.frames >= 0 && segment.frames <= frames - segment.firstFrame,
            "a segment of ", segment.frames, " frames from frame ", segment.firstFrame, " does not fit ",
            frames, " frames");
  }
}

void segmentLattice(const SegmentLattice& lattice, int64_t units) {
  const int64_t arcs = lattice.arcs();
  // Bounds the memory that a wrong node count could ask for.
  require(lattice.nodes > 0 && lattice.nodes <= 2 * arcs + 2, "a lattice has ", lattice.nodes, " nodes for ",
          arcs, " arcs");
  hasLength("arcTo", lattice.arcTo.size, arcs);
  hasLength("arcScore", lattice.arcScore.size, arcs);
  hasLength("arcSegmentStart", lattice.arcSegmentStart.size, arcs + 1);
  for (int64_t arc = 0; arc < arcs; ++arc) {
    const int32_t from = lattice.arcFrom[arc], to = lattice.arcTo[arc];
    require(from >= 0 && from < to && to < lattice.nodes, "arc ", arc, " goes from node ", from, " to node ",
            to, " of ", lattice.nodes);
  }
  require(std::is_sorted(lattice.arcTo.begin(), lattice.arcTo.end()),
          "arcs must be sorted by their end node");
  require(std::is_sorted(lattice.arcSegmentStart.begin(), lattice.arcSegmentStart.end()) &&
              lattice.arcSegmentStart[0] == 0 && lattice.arcSegmentStart[arcs] == lattice.arcSegments.size,
          "arcSegmentStart must rise from 0 to the length of arcSegments");
  allInRange("arcSegments", lattice.arcSegments, 0, lattice.segments.size);
  segmentsFit(lattice.segments, units, lattice.frames);
}

void acceptorFits(const Acceptor& acceptor, int64_t classes) {
  const int64_t states = acceptor.finalLogWeight.size, arcs = acceptor.arcFrom.size;
  require(states > 0 && states < INT32_MAX / 2 && arcs < INT32_MAX / 2, "an acceptor has ", states,
          " states and ", arcs, " arcs");
  hasLength("arcTo", acceptor.arcTo.size, arcs);
  hasLength("arcClass", acceptor.arcClass.size, arcs);
  hasLength("arcLogWeight", acceptor.arcLogWeight.size, arcs);
  allInRange("arcFrom", acceptor.arcFrom, 0, states);
  allInRange("arcTo", acceptor.arcTo, 0, states);
  allInRange("arcClass", acceptor.arcClass, 0, classes);
  for (const Span<const double>& weights : {acceptor.arcLogWeight, acceptor.finalLogWeight}) {
    for (const double weight : weights) require(weight < INFINITY, "a log weight is ", weight);
  }
  if (acceptor.windows) hasLength("windows", acceptor.windows.size, states);
  if (!acceptor.leak) return;
  require(!acceptor.windows, "a leaky acceptor takes no windows");
  hasLength("leak", acceptor.leak.size, states);
  for (const double leak : acceptor.leak) require(leak > 0 && leak <= 1, "a state's leak is ", leak);
}

}  // namespace

void ctc(const CtcBatch& batch) {
  const int64_t classes = batch.logits.cols;
  logitsAndPriors(batch.logits, batch.logPriors);
  isAbsentOrLike("posteriors", batch.posteriors, batch.logits);
  isAbsentOrLike("gradient", batch.gradient, batch.logits);
  allInRange("blank", {&batch.blank, 1}, 0, classes);
  hasLength("logTotals", batch.logTotals.size, batch.utterances.size());
  rowsAreDisjoint(batch.utterances, batch.logits.rows);
  for (const CtcUtterance& utterance : batch.utterances) {
    const auto& [rows, labels, deadlines, bestStates] = utterance;
    allInRange("labels", labels, 0, classes);
    require(std::find(labels.begin(), labels.end(), batch.blank) == labels.end(), "a label is the blank, ",
            batch.blank);
    if (bestStates) hasLength("bestStates", bestStates.size, rows.frames);
    if (!deadlines) continue;
    hasLength("deadlines", deadlines.size, labels.size);
    allInRange("deadlines", deadlines, 0, INT32_MAX);
    require(std::adjacent_find(deadlines.begin(), deadlines.end(), std::greater_equal<>()) == deadlines.end(),
            "deadlines must rise");
  }
}

void lattice(const LatticeBatch& batch) {
  const int64_t senones = batch.logits.cols, units = batch.units.senones.size;
  logitsAndPriors(batch.logits, batch.logPriors);
  isLike("gamma", batch.gamma, batch.logits);
  isAbsentOrLike("gradient", batch.gradient, batch.logits);
  unitTable(batch.units, senones);
  hasLength("figures", batch.figures.size, batch.utterances.size());
  rowsAreDisjoint(batch.utterances, batch.logits.rows);
  for (const LatticeUtterance& utterance : batch.utterances) {
    const int64_t frames = utterance.rows.frames;
    require(utterance.lattice.frames == frames, "a lattice has ", utterance.lattice.frames,
            " frames but its scores have ", frames);
    segmentLattice(utterance.lattice, units);
    hasLength("reference", utterance.reference.size, frames);
    hasLength("labels", utterance.labels.size, frames);
    hasLength("bestPath", utterance.bestPath.size, frames);
    allInRange("reference", utterance.reference, 0, senones);
    if (batch.options.convention == Convention::kKaldi) {
      hasLength("referenceUnits", utterance.referenceUnits.size, frames);
      allInRange("referenceUnits", utterance.referenceUnits, 0, units);
    }
    segmentsFit(utterance.realignPhones, units, frames);
    if (utterance.arcPosteriors)
      hasLength("arcPosteriors", utterance.arcPosteriors.size, utterance.lattice.arcs());
  }
}

void forwardBackward(const AcceptorBatch& batch) {
  logitsAndPriors(batch.scores, {});
  isAbsentOrLike("occupancy", batch.occupancy, batch.scores);
  hasLength("logTotals", batch.logTotals.size, batch.utterances.size());
  rowsAreDisjoint(batch.utterances, batch.scores.rows);
  for (const Acceptor& acceptor : batch.acceptors) acceptorFits(acceptor, batch.scores.cols);
  for (const AcceptorUtterance& utterance : batch.utterances) {
    allInRange("acceptor", {&utterance.acceptor, 1}, 0, batch.acceptors.size());
    if (!utterance.bestPath) continue;
    require(!batch.acceptors[utterance.acceptor].leak, "a leaky acceptor has no best path");
    hasLength("bestPath", utterance.bestPath.size, utterance.rows.frames);
  }
}

void attention(const AttentionPass& pass) {
  const Tensor& out = pass.out;
  isFloat("out", out);
  require(pass.heads > 0 && pass.heads <= kMaxHeads && out.cols > 0 && out.cols % pass.heads == 0 &&
              out.cols / pass.heads <= kMaxHeadSize,
          out.cols, " columns are not ", pass.heads, " heads of at most ", kMaxHeadSize);
  hasShape("projected", pass.projected, out.type, out.rows, 3 * out.cols);
  hasShape("logSums", pass.logSums, out.type, out.rows, pass.heads);
  rowsAreDisjoint(pass.utterances, out.rows);
}

void attentionBackward(const AttentionPass& pass, const Tensor& outGradient,
                       const Tensor& projectedGradient) {
  attention(pass);
  isLike("outGradient", outGradient, pass.out);
  isLike("projectedGradient", projectedGradient, pass.projected);
}

}  // namespace lw::check
