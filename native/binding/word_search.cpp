#include "binding/word_search.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "binding/values.h"
#include "common/thread_pool.h"
#include "cpu/speech/decoding/beam_search.h"

namespace lw::binding {
namespace {

using namespace speech;

// A copy, so that nothing can change an index after it has been checked.
template <typename T>
void copyColumn(const Fields& from, const char* name, std::vector<T>& to) {
  const auto column = from.span<const T, std::conditional_t<std::is_same_v<T, float>, float, int32_t>>(name);
  to.assign(column.begin(), column.end());
}

template <typename T>
void setColumn(Napi::Object to, const char* name, const std::vector<T>& from) {
  auto array = Napi::TypedArrayOf<T>::New(to.Env(), from.size());
  std::copy(from.begin(), from.end(), array.Data());
  to.Set(name, array);
}

#define LW_COPY(column) copyColumn(fields, #column, result.column)

WordNetwork toNetwork(const Fields& fields) {
  WordNetwork result;
  LW_COPY(firstArc), LW_COPY(arcs), LW_COPY(arcLogProb);
  LW_COPY(firstExit), LW_COPY(exits), LW_COPY(exitLogProb);
  LW_COPY(nodes), LW_COPY(branches), LW_COPY(branchLogProb), LW_COPY(wordOf), LW_COPY(pronunciationLogProb);
  result.firstFiller = fields.count("firstFiller");
  LW_COPY(firstDoor), LW_COPY(mayEnd), LW_COPY(doors), LW_COPY(doorNode);
  return result;
}

NgramTrie toTrie(const Fields& fields) {
  NgramTrie result;
  LW_COPY(firstChild), LW_COPY(word), LW_COPY(suffix), LW_COPY(logProb), LW_COPY(backoff);
  result.words = fields.count("words");
  result.startState = fields.count("startState");
  result.endWord = isAbsent(fields["endWord"]) ? -1 : fields.count("endWord");
  return result;
}

#undef LW_COPY

Napi::Object toObject(Napi::Env env, const SearchResult& result) {
  Napi::Object object = Napi::Object::New(env);
  object.Set("reachedEnd", result.reachedEnd);
  object.Set("score", result.score);
#define LW_SET(column) setColumn(object, #column, result.column)
  LW_SET(nodeFrame), LW_SET(from), LW_SET(to), LW_SET(pronunciation), LW_SET(bestPath);
  LW_SET(acoustic), LW_SET(lmLogProb), LW_SET(logPrior);
  LW_SET(firstUnit), LW_SET(unit), LW_SET(unitFrames);
#undef LW_SET
  return object;
}

FrameScores toScores(const Fields& matrix) {
  const auto data = matrix.span<const float>("data");
  const FrameScores scores{data.data, matrix.count("rows"), matrix.count("cols")};
  require(data.size == scores.frames * scores.classes, "the scores must hold rows x cols values");
  return scores;
}

SearchOptions toOptions(const Fields& request) {
  const auto real = [&](const char* name) { return static_cast<float>(request.number(name)); };
  return {real("lmWeight"),           real("wordPenalty"),           real("beam"),
          request.count("maxActive"), real("wordEndBeam"),           request.count("maxWordEnds"),
          real("latticeBeam"),        request.boolean("keepsUnits"), request.span<const float>("logPriors")};
}

class WordSearch : public Napi::ObjectWrap<WordSearch> {
 public:
  explicit WordSearch(const Napi::CallbackInfo& call) : ObjectWrap(call) {
    guarded(call.Env(), "WordSearch", [&] {
      space_ = std::make_unique<SearchSpace>(toNetwork({call[0], "network"}), toTrie({call[1], "lm"}));
    });
    // The garbage collector cannot see this memory, and would be in no hurry to free it.
    Napi::MemoryManagement::AdjustExternalMemory(call.Env(), bytes());
  }

  void Finalize(Napi::Env env) override { Napi::MemoryManagement::AdjustExternalMemory(env, -bytes()); }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "WordSearch", {InstanceMethod("search", &WordSearch::search)});
  }

 private:
  int64_t bytes() const {
    constexpr int64_t kBytesAnNgram = 32;
    return space_ ? kBytesAnNgram * static_cast<int64_t>(space_->lm.word.size()) : 0;
  }

  Napi::Value search(const Napi::CallbackInfo& call) {
    return guarded(call.Env(), "search", [&] {
      const Fields request(call[0], "request");
      const SearchOptions options = toOptions(request);
      const auto utterances = request.list("utterances", toScores);
      const auto threads = std::max(1, static_cast<int>(toCount(request["threads"], "threads", 1024)));
      if (!pool_ || pool_->threads() != threads) pool_ = std::make_unique<ThreadPool>(threads);

      // Longest first, so that the threads finish together.
      std::vector<size_t> order(utterances.size());
      std::iota(order.begin(), order.end(), 0);
      std::sort(order.begin(), order.end(),
                [&](size_t a, size_t b) { return utterances[a].frames > utterances[b].frames; });
      std::vector<SearchResult> results(utterances.size());
      pool_->forEach(static_cast<int64_t>(order.size()), [&](int64_t at) {
        results[order[at]] = beamSearch(*space_, options, utterances[order[at]]);
      });
      Napi::Array objects = Napi::Array::New(call.Env());
      for (const SearchResult& result : results) objects.Set(objects.Length(), toObject(call.Env(), result));
      return objects;
    });
  }

  std::unique_ptr<SearchSpace> space_;
  std::unique_ptr<ThreadPool> pool_;
};

}  // namespace

Napi::Function defineWordSearchClass(Napi::Env env) { return WordSearch::define(env); }

}  // namespace lw::binding
