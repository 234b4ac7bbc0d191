#include "binding/alignment_functions.h"

#include <algorithm>

#include "binding/values.h"
#include "common/thread_pool.h"
#include "cpu/instruction_sets.h"
#include "cpu/speech/gaussians.h"

namespace lw::binding {
namespace {

using namespace speech;

// What every utterance of a request has, however it is scored.
struct Task {
  AlignmentGraph transcript;
  Pruning pruning;
  Span<int32_t> path;
};

Task toTask(const Fields& item) {
  const Fields graph = item.fields("graph");
  const auto toGate = [](const Fields& gate) {
    return Gate{gate.count("frame"), gate.span<const uint8_t>("isOpen")};
  };
  return {{{graph.span<const int32_t>("classOf"), graph.span<const int32_t>("firstArc"),
            graph.span<const int32_t>("arcTarget"), graph.span<const float>("arcLogProb"),
            graph.span<const float>("startLogProb")},
           graph.span<const float>("endLogProb"),
           item.list("gates", toGate)},
          {item.number("beam"), item.count("maxActive")},
          item.span<int32_t>("path")};
}

// Gives the score that `search` finds for each of the request's utterances, which are shared among its
// threads.
template <typename Search>
Napi::Value searchEach(Napi::Env env, const Fields& request, const Search& search) {
  const std::vector<Task> tasks = request.list("utterances", toTask);
  const auto count = static_cast<int64_t>(tasks.size());
  auto totals = Napi::Float64Array::New(env, tasks.size());
  double* const scores = totals.Data();
  ThreadPool(static_cast<int>(std::min<int64_t>(toCount(request["threads"], "threads", 1024), count)))
      .forEach(count, [&](int64_t index) { scores[index] = search(tasks[index], index); });
  return totals;
}

Napi::Value bestPaths(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "bestPaths", [&] {
    const Fields request(call[0], "request");
    auto emissions = request.list("utterances", [](const Fields& item) {
      const Fields matrix = item.fields("scores");
      const auto data = matrix.span<const float>("data");
      const FrameScores scores{data.data, matrix.count("rows"), matrix.count("cols")};
      require(data.size == scores.frames * scores.classes, "the scores must hold rows x cols values");
      return StoredEmissions(scores, item.span<const float>("unknownSpeech"));
    });
    return searchEach(call.Env(), request, [&](const Task& task, int64_t index) {
      return viterbi(task.transcript, emissions[index], task.pruning, task.path);
    });
  });
}

Napi::Value bestGaussianPaths(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "bestGaussianPaths", [&] {
    struct Frames {
      Span<const float> features;
      Span<int32_t> gaussians;
    };
    const Fields request(call[0], "request");
    const Fields model = request.fields("mixtures");
    const Mixtures mixtures{model.count("dimension"), model.span<const float>("means"),
                            model.span<const float>("scales"), model.span<const float>("peaks"),
                            model.span<const int32_t>("firstGaussian")};
    mixtures.check();
    cpu::ScoreMixture* const scoreMixture = cpu::chosenInstructionSet().scoreMixture;
    const auto frames = request.list("utterances", [](const Fields& item) {
      return Frames{item.span<const float>("features"), item.span<int32_t>("gaussians")};
    });
    return searchEach(call.Env(), request, [&](const Task& task, int64_t index) {
      const auto& [features, gaussians] = frames[index];
      require(gaussians.size == task.path.size, "gaussians must have a place for each frame");
      GaussianEmissions emissions(mixtures, features, scoreMixture);
      const double score = viterbi(task.transcript, emissions, task.pruning, task.path);
      for (int64_t frame = 0; frame < gaussians.size && std::isfinite(score); ++frame)
        gaussians[frame] = emissions.bestGaussian(frame, task.transcript.graph.classOf[task.path[frame]]);
      return score;
    });
  });
}

}  // namespace

void exportAlignmentFunctions(Napi::Env env, Napi::Object exports) {
  exports.Set("bestPaths", Napi::Function::New(env, bestPaths));
  exports.Set("bestGaussianPaths", Napi::Function::New(env, bestGaussianPaths));
}

}  // namespace lw::binding
