#include "binding/beam_functions.h"

#include "binding/values.h"
#include "cpu/beam_cost.h"
#include "cpu/hmm_beam.h"

namespace lw::binding {
namespace {

cpu::BeamExpansion toExpansion(const Fields& expansion) {
  const double gold = expansion.number("gold");
  require(std::abs(gold) <= INT32_MAX && gold == std::floor(gold), "gold is ", gold,
          " but must be a whole number");
  return {expansion.span<const double>("scores"), expansion.span<const int32_t>("rowStarts"),
          expansion.span<const int32_t>("candidates"), static_cast<int64_t>(gold),
          expansion.span<double>("gradient")};
}

Napi::Value beamCost(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "beamCost", [&] {
    const Fields beam(call[0], "the beam");
    const cpu::BeamCost cost =
        cpu::costOfExpansions(beam.list("expansions", toExpansion), beam.count("beamSize"));
    Napi::Object result = Napi::Object::New(call.Env());
    result.Set("cost", cost.cost);
    result.Set("validExpansions", cost.validExpansions);
    result.Set("goldAsExtraPath", cost.goldAsExtraPath);
    return result;
  });
}

// An utterance's rows of a minibatch that lies in a typed array.
template <typename T>
Tensor utteranceRows(const Fields& search, const char* name) {
  const Span<T> values = search.span<T>(name);
  const int64_t senones = search.count("senones");
  const RowSpan span{search.count("firstRow"), search.count("rowStep"), search.count("frames")};
  require(senones > 0 && span.frames > 0 && span.rowStep > 0 &&
              span.firstRow + (span.frames - 1) * span.rowStep < values.size / senones,
          "the utterance does not fit ", name);
  return span.of({values.data, sizeof(T) == 8 ? DataType::kFloat64 : DataType::kFloat32,
                  values.size / senones, senones, senones});
}

Napi::Value searchHmmBeam(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "searchHmmBeam", [&] {
    const Fields search(call[0], "the search"), graph = search.fields("graph");
    const auto rowsOf = holdsDoubles(search["logits"]) ? utteranceRows<double> : utteranceRows<float>;
    const cpu::HmmBeamResult outcome =
        cpu::searchHmmBeam({rowsOf(search, "logits"),
                            rowsOf(search, "gradient"),
                            search.span<const double>("logPriors"),
                            {graph.span<const int32_t>("successorStart"),
                             graph.span<const int32_t>("successors"), graph.span<const double>("logProbs")},
                            search.span<const int32_t>("reference"),
                            search.count("beamSize"),
                            search.count("window"),
                            search.number("transitionScale"),
                            search.span<int32_t>("bestPath"),
                            search.span<uint8_t>("fellOff"),
                            search.span<int32_t>("kept")});
    Napi::Object result = Napi::Object::New(call.Env());
    result.Set("cost", outcome.cost);
    result.Set("forbiddenFrame", static_cast<double>(outcome.forbiddenFrame));
    return result;
  });
}

}  // namespace

void exportBeamFunctions(Napi::Env env, Napi::Object exports) {
  exports.Set("beamCost", Napi::Function::New(env, beamCost));
  exports.Set("searchHmmBeam", Napi::Function::New(env, searchHmmBeam));
}

}  // namespace lw::binding
