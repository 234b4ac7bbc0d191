#include "binding/kernel_arguments.h"

namespace lw::binding {
namespace {

RowSpan toRowSpan(const Fields& span) {
  return {span.count("firstRow"), span.count("rowStep"), span.count("frames")};
}

CtcUtterance toCtcUtterance(const Fields& utterance) {
  return {toRowSpan(utterance), utterance.span<const int32_t>("labels"),
          utterance.span<const int32_t>("deadlines"), utterance.span<int32_t>("bestStates")};
}

UnitTable toUnitTable(const Fields& units) {
  return {units.span<const UnitSenones, int32_t>("senones"), units.span<const int32_t>("topologyOfUnit"),
          units.span<const Topology, double>("topologies"), units.span<const int32_t>("phoneOfUnit"),
          units.span<const int32_t>("isSilence")};
}

SegmentLattice toSegmentLattice(const Fields& lattice) {
  return {lattice.count("frames"),
          lattice.count("nodes"),
          lattice.span<const int32_t>("arcFrom"),
          lattice.span<const int32_t>("arcTo"),
          lattice.span<const float>("arcScore"),
          lattice.span<const int32_t>("arcSegmentStart"),
          lattice.span<const int32_t>("arcSegments"),
          lattice.span<const Segment, int32_t>("segments")};
}

LatticeUtterance toLatticeUtterance(const Fields& utterance) {
  return {toRowSpan(utterance),
          toSegmentLattice(utterance.fields("lattice")),
          utterance.span<const int32_t>("reference"),
          utterance.span<const int32_t>("referenceUnits"),
          utterance.span<const Segment, int32_t>("realignPhones"),
          utterance.span<int32_t>("labels"),
          utterance.span<int32_t>("bestPath"),
          utterance.span<float>("arcPosteriors")};
}

LatticeOptions toLatticeOptions(const Fields& batch) {
  return {toEnum<Convention>(batch["convention"], "convention", {"cntk", "kaldi"}),
          batch.boolean("smbr"),
          batch.number("acousticScale"),
          batch.number("graphScale"),
          batch.number("arcPenalty"),
          batch.number("boost"),
          batch.number("smoothing"),
          batch.number("frameDropThreshold")};
}

Acceptor toAcceptor(const Fields& acceptor) {
  return {acceptor.span<const int32_t>("arcFrom"),
          acceptor.span<const int32_t>("arcTo"),
          acceptor.span<const int32_t>("arcClass"),
          acceptor.span<const double>("arcLogWeight"),
          acceptor.span<const double>("finalLogWeight"),
          acceptor.span<const double>("leak"),
          acceptor.span<const FrameWindow, int32_t>("windows")};
}

AcceptorUtterance toAcceptorUtterance(const Fields& utterance) {
  return {toRowSpan(utterance), utterance.count("acceptor"), utterance.span<int32_t>("bestPath")};
}

}  // namespace

void KernelArguments::read(Napi::Value value, Activation& out) const {
  out = toEnum<Activation>(value, "the activation", {"identity", "sigmoid", "tanh", "relu", "exp"});
}

void KernelArguments::read(Napi::Value value, SgdStep& out) const {
  const Fields step(value, "the step");
  out = {step.number("gradientScale"), step.number("rate"), step.number("momentum"),
         step.boolean("nesterov"),     step.number("l1"),   step.number("l2")};
}

void KernelArguments::read(Napi::Value value, AdamStep& out) const {
  const Fields step(value, "the step");
  out = {step.number("gradientScale"), step.number("rate"),        step.number("beta1"), step.number("beta2"),
         step.number("epsilon"),       step.number("weightDecay"), step.number("step")};
}

void KernelArguments::read(Napi::Value value, LstmPass& out) const {
  const Fields pass(value, "the pass");
  out.channels = pass.count("channels");
  out.reverse = pass.boolean("reverse");
  read(pass["continues"], out.continues);
  read(pass["recurrentWeights"], out.recurrentWeights);
  read(pass["gates"], out.gates);
  read(pass["cell"], out.cell);
  read(pass["initialCell"], out.initialCell);
}

void KernelArguments::read(Napi::Value value, LstmForward& out) const {
  read(value, static_cast<LstmPass&>(out));
  const Fields pass(value, "the pass");
  read(pass["initialHidden"], out.initialHidden);
  read(pass["hidden"], out.hidden);
  read(pass["previousHidden"], out.previousHidden);
}

void KernelArguments::read(Napi::Value value, LstmBackward& out) const {
  read(value, static_cast<LstmPass&>(out));
  const Fields pass(value, "the pass");
  read(pass["hiddenGradient"], out.hiddenGradient);
  read(pass["gatesGradient"], out.gatesGradient);
}

void KernelArguments::read(Napi::Value value, BatchNormPass& out) const {
  const Fields pass(value, "the pass");
  read(pass["x"], out.x);
  out.training = pass.boolean("training");
  out.momentum = pass.number("momentum");
  out.epsilon = pass.number("epsilon");
  read(pass["running"], out.running);
  read(pass["out"], out.out);
  read(pass["inverseDeviation"], out.inverseDeviation);
}

void KernelArguments::read(Napi::Value value, AttentionPass& out) const {
  const Fields pass(value, "the pass");
  out.utterances =
      pass.list("utterances", [](const Fields& span) { return AttentionUtterance{toRowSpan(span)}; });
  out.heads = pass.count("heads");
  read(pass["projected"], out.projected);
  read(pass["out"], out.out);
  read(pass["logSums"], out.logSums);
}

void KernelArguments::read(Napi::Value value, AcceptorBatch& out) const {
  const Fields batch(value, "the batch");
  read(batch["scores"], out.scores);
  out.acceptors = batch.list("acceptors", toAcceptor);
  out.utterances = batch.list("utterances", toAcceptorUtterance);
  read(batch["occupancy"], out.occupancy);
  out.logTotals = batch.span<double>("logTotals");
}

void KernelArguments::read(Napi::Value value, CtcBatch& out) const {
  const Fields batch(value, "the batch");
  read(batch["logits"], out.logits);
  out.blank = batch.count("blank");
  out.logPriors = batch.span<const double>("logPriors");
  out.utterances = batch.list("utterances", toCtcUtterance);
  read(batch["posteriors"], out.posteriors);
  read(batch["gradient"], out.gradient);
  out.logTotals = batch.span<double>("logTotals");
}

void KernelArguments::read(Napi::Value value, LatticeBatch& out) const {
  const Fields batch(value, "the batch");
  read(batch["logits"], out.logits);
  out.logPriors = batch.span<const double>("logPriors");
  out.units = toUnitTable(batch.fields("units"));
  out.utterances = batch.list("utterances", toLatticeUtterance);
  out.options = toLatticeOptions(batch);
  read(batch["gamma"], out.gamma);
  read(batch["gradient"], out.gradient);
  out.figures = batch.span<LatticeFigures, double>("figures");
}

}  // namespace lw::binding
