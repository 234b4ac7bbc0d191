#include "cpu/speech/viterbi.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <limits>
#include <numeric>
#include <queue>

#include "common/error.h"

namespace lw::speech {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr int32_t kNever = std::numeric_limits<int32_t>::max();
constexpr int kRetryWidening = 4;

void check(const AlignmentGraph& transcript, int64_t classes) {
  const StateGraph& graph = transcript.graph;
  graph.check(classes, kUnknownSpeech);
  require(transcript.endLogProb.size == graph.states(), "endLogProb must have a value for each state");
  for (const Gate& gate : transcript.gates)
    require(gate.isOpen.size == graph.states(), "a gate must have a value for each state");
  for (int32_t state = 0; state < graph.states(); ++state) {
    if (graph.classOf[state] != kJunction) continue;
    for (int32_t arc = graph.firstArc[state]; arc < graph.firstArc[state + 1]; ++arc) {
      const int32_t target = graph.arcTarget[arc];
      require(target > state || graph.classOf[target] != kJunction, "junctions must lead forwards");
    }
  }
}

// For each state, the fewest further frames in which a path from it can end, or kNever.
std::vector<int32_t> framesToEnd(const AlignmentGraph& transcript) {
  const StateGraph& graph = transcript.graph;
  std::vector<int32_t> firstSource(graph.states() + 1), sources(graph.arcTarget.size);
  for (const int32_t target : graph.arcTarget) ++firstSource[target];
  std::partial_sum(firstSource.begin(), firstSource.end(), firstSource.begin());
  std::vector<int32_t> frames(graph.states(), kNever);
  std::deque<int32_t> pending;
  for (int32_t state = 0; state < graph.states(); ++state) {
    for (int32_t arc = graph.firstArc[state]; arc < graph.firstArc[state + 1]; ++arc)
      sources[--firstSource[graph.arcTarget[arc]]] = state;
    if (transcript.endLogProb[state] > kImpossible) frames[state] = 0, pending.push_back(state);
  }
  while (!pending.empty()) {
    const int32_t state = pending.front();
    pending.pop_front();
    const bool isJunction = graph.classOf[state] == kJunction;
    const int32_t needed = frames[state] + !isJunction;
    for (int32_t at = firstSource[state]; at < firstSource[state + 1]; ++at) {
      if (frames[sources[at]] <= needed) continue;
      frames[sources[at]] = needed;
      isJunction ? pending.push_front(sources[at]) : pending.push_back(sources[at]);
    }
  }
  return frames;
}

class Search {
 public:
  // With `framesToEnd`, a path that can no longer reach the end in time is dropped.
  Search(const AlignmentGraph& transcript, Emissions& emissions, Pruning pruning,
         std::vector<int32_t> framesToEnd)
      : transcript_(transcript),
        graph_(transcript.graph),
        emissions_(emissions),
        pruning_(pruning),
        framesToEnd_(std::move(framesToEnd)),
        slotOf_(graph_.states(), -1) {}

  double run(Span<int32_t> path) {
    for (int32_t state = 0; state < graph_.states(); ++state) reach(state, graph_.startLogProb[state], -1);
    passJunctions();
    for (int64_t frame = 0; frame < path.size; ++frame) {
      emit(frame);
      prune();
      if (active_.empty()) return kImpossible;
      for (const Token& token : active_) leave(token);
      passJunctions();
    }
    return traceBack(path);
  }

 private:
  struct Token {
    double score;
    // The last frame that the path has taken, in `steps_`.
    int64_t step;
    int32_t state;

    // Tokens are made in place: copying one whose fields were just written stalls the processor.
    Token(double score, int64_t step, int32_t state) : score(score), step(step), state(state) {}
  };
  struct Step {
    int32_t state;
    // How many steps earlier the one before it is stored; 0 for none.
    int32_t back;
  };

  void reach(int32_t state, double score, int64_t step) {
    if (!(score > kImpossible)) return;
    int32_t& slot = slotOf_[state];
    if (slot >= 0) {
      if (score > reached_[slot].score) reached_[slot] = {score, step, state};
      return;
    }
    slot = static_cast<int32_t>(reached_.size());
    reached_.emplace_back(score, step, state);
    if (graph_.classOf[state] == kJunction) junctions_.push(state);
  }

  void leave(Token token) {
    for (int32_t arc = graph_.firstArc[token.state]; arc < graph_.firstArc[token.state + 1]; ++arc)
      reach(graph_.arcTarget[arc], token.score + graph_.arcLogProb[arc], token.step);
  }

  void passJunctions() {
    while (!junctions_.empty()) {
      const Token token = reached_[slotOf_[junctions_.top()]];
      junctions_.pop();
      if (token.score >= threshold_) leave(token);
    }
  }

  // The states that were reached take `frame`, and become the active ones.
  void emit(int64_t frame) {
    const int64_t framesLeft = emissions_.frames() - 1 - frame;
    active_.clear();
    for (const Token& token : reached_) {
      slotOf_[token.state] = -1;
      const int32_t emitted = graph_.classOf[token.state];
      if (emitted == kJunction || (!framesToEnd_.empty() && framesToEnd_[token.state] > framesLeft)) continue;
      const double score = token.score + emissions_.score(frame, emitted);
      if (std::isfinite(score)) active_.emplace_back(score, token.step, token.state);
    }
    reached_.clear();
    for (; nextGate_ < transcript_.gates.size() && transcript_.gates[nextGate_].frame <= frame; ++nextGate_) {
      const Span<const uint8_t> isOpen = transcript_.gates[nextGate_].isOpen;
      dropIf([&](const Token& token) { return !isOpen[token.state]; });
    }
  }

  template <typename Test>
  void dropIf(const Test& test) {
    active_.erase(std::remove_if(active_.begin(), active_.end(), test), active_.end());
  }

  void prune() {
    double best = kImpossible;
    for (const Token& token : active_) best = std::max(best, token.score);
    threshold_ = best - pruning_.beam;
    dropIf([&](const Token& token) { return token.score < threshold_; });
    if (static_cast<int64_t>(active_.size()) > pruning_.maxActive) {
      std::nth_element(active_.begin(), active_.begin() + pruning_.maxActive, active_.end(),
                       [](const Token& a, const Token& b) {
                         return a.score != b.score ? a.score > b.score : a.state < b.state;
                       });
      active_.erase(active_.begin() + pruning_.maxActive, active_.end());
    }
    for (Token& token : active_) {
      const auto step = static_cast<int64_t>(steps_.size());
      steps_.push_back({token.state, token.step < 0 ? 0 : static_cast<int32_t>(step - token.step)});
      token.step = step;
    }
  }

  double traceBack(Span<int32_t> path) const {
    Token best{kImpossible, -1, 0};
    const auto consider = [&](const Token& token) {
      const double score = token.score + transcript_.endLogProb[token.state];
      if (score > best.score) best = {score, token.step, token.state};
    };
    for (const Token& token : active_) consider(token);
    for (const Token& token : reached_) {
      if (graph_.classOf[token.state] == kJunction) consider(token);
    }
    for (int64_t frame = path.size - 1, step = best.step; step >= 0 && frame >= 0; --frame) {
      path[frame] = steps_[step].state;
      step -= steps_[step].back;
    }
    return best.score;
  }

  const AlignmentGraph& transcript_;
  const StateGraph& graph_;
  Emissions& emissions_;
  const Pruning pruning_;
  const std::vector<int32_t> framesToEnd_;
  // For each state, its place in `reached_`, or -1.
  std::vector<int32_t> slotOf_;
  std::vector<Token> active_, reached_;
  std::priority_queue<int32_t, std::vector<int32_t>, std::greater<>> junctions_;
  std::deque<Step> steps_;
  double threshold_ = kImpossible;
  size_t nextGate_ = 0;
};

}  // namespace

StoredEmissions::StoredEmissions(FrameScores scores, Span<const float> unknownSpeech)
    : scores_(scores), unknownSpeech_(unknownSpeech) {
  require(!unknownSpeech || unknownSpeech.size == scores.frames,
          "unknownSpeech must have a score for each frame");
}

float StoredEmissions::score(int64_t frame, int32_t emitted) {
  if (emitted >= 0) return scores_.row(frame)[emitted];
  return unknownSpeech_ ? unknownSpeech_[frame] : -std::numeric_limits<float>::infinity();
}

double viterbi(const AlignmentGraph& transcript, Emissions& emissions, Pruning pruning, Span<int32_t> path) {
  check(transcript, emissions.classes());
  require(path.size == emissions.frames(), "the path must have a place for each frame");
  require(pruning.beam > 0 && pruning.maxActive > 0, "beam and maxActive must be positive");
  if (path.size == 0) return kImpossible;
  const double score = Search(transcript, emissions, pruning, {}).run(path);
  if (score > kImpossible) return score;
  const Pruning wider{pruning.beam * kRetryWidening, pruning.maxActive * kRetryWidening};
  return Search(transcript, emissions, wider, framesToEnd(transcript)).run(path);
}

}  // namespace lw::speech
