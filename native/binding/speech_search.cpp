#include "binding/speech_search.h"

#include <algorithm>

#include "binding/values.h"
#include "common/thread_pool.h"
#include "cpu/speech/beam_search.h"

namespace lw::binding {
namespace {

using namespace speech;

FrameScores toScores(const Fields& matrix) {
  const auto data = matrix.span<const float>("data");
  const FrameScores scores{data.data, matrix.count("rows"), matrix.count("cols")};
  require(data.size == scores.frames * scores.classes, "the scores must hold rows x cols values");
  return scores;
}

StateGraph toGraph(const Fields& graph) {
  return {graph.span<const int32_t>("classOf"), graph.span<const int32_t>("firstArc"),
          graph.span<const int32_t>("arcTarget"), graph.span<const float>("arcLogProb"),
          graph.span<const float>("startLogProb")};
}

WordNetwork toNetwork(const Fields& network) {
  return {toGraph(network.fields("graph")),
          network.span<const int32_t>("unitOf"),
          network.span<const float>("lookAhead"),
          network.span<const WordNetwork::Entry, int32_t>("entries"),
          network.span<const float>("entryLogProb"),
          network.span<const int32_t>("firstExit"),
          network.span<const WordNetwork::Exit, int32_t>("exits"),
          network.span<const float>("exitLogProb")};
}

NgramTrie toTrie(const Fields& lm) {
  return {lm.span<const int32_t>("firstChild"),
          lm.span<const int32_t>("word"),
          lm.span<const int32_t>("suffix"),
          lm.span<const float>("logProb"),
          lm.span<const float>("backoff"),
          lm.count("startState"),
          isAbsent(lm["endWord"]) ? -1 : lm.count("endWord")};
}

template <typename T>
Napi::Value toTypedArray(Napi::Env env, const std::vector<T>& values) {
  auto array = Napi::TypedArrayOf<T>::New(env, values.size());
  std::copy(values.begin(), values.end(), array.Data());
  return array;
}

Napi::Object toObject(Napi::Env env, const SearchResult& result) {
  Napi::Object object = Napi::Object::New(env);
  object.Set("reachedEnd", result.reachedEnd);
  object.Set("score", result.score);
  object.Set("nodeFrame", toTypedArray(env, result.nodeFrame));
  object.Set("from", toTypedArray(env, result.from));
  object.Set("to", toTypedArray(env, result.to));
  object.Set("pronunciation", toTypedArray(env, result.pronunciation));
  object.Set("acoustic", toTypedArray(env, result.acoustic));
  object.Set("lmLogProb", toTypedArray(env, result.lmLogProb));
  object.Set("firstBoundary", toTypedArray(env, result.firstBoundary));
  object.Set("boundaryFrame", toTypedArray(env, result.boundaryFrame));
  object.Set("bestPath", toTypedArray(env, result.bestPath));
  return object;
}

template <typename Task>
void forEachUtterance(const Fields& request, size_t utterances, const Task& task) {
  const auto count = static_cast<int64_t>(utterances);
  ThreadPool(static_cast<int>(std::min<int64_t>(toCount(request["threads"], "threads", 1024), count)))
      .forEach(count, task);
}

Napi::Value searchWords(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "searchWords", [&] {
    const Fields request(call[0], "request");
    const WordNetwork network = toNetwork(request.fields("network"));
    const NgramTrie lm = toTrie(request.fields("lm"));
    const SearchOptions options{request.number("lmWeight"), request.number("wordPenalty"),
                                request.number("beam"), request.count("maxActive"),
                                request.number("latticeBeam")};
    const auto utterances = request.list("utterances", toScores);
    int64_t classes = INT32_MAX;
    for (const FrameScores& scores : utterances) classes = std::min(classes, scores.classes);
    network.check(classes);
    lm.check();

    std::vector<SearchResult> results(utterances.size());
    forEachUtterance(request, utterances.size(), [&](int64_t index) {
      results[index] = beamSearch(network, lm, options, utterances[index]);
    });
    Napi::Array objects = Napi::Array::New(call.Env());
    for (const SearchResult& result : results) objects.Set(objects.Length(), toObject(call.Env(), result));
    return objects;
  });
}

}  // namespace

void exportSearchFunctions(Napi::Env env, Napi::Object exports) {
  exports.Set("searchWords", Napi::Function::New(env, searchWords));
}

}  // namespace lw::binding
