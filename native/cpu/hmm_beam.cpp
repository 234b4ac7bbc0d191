#include "cpu/hmm_beam.h"

#include <algorithm>
#include <cmath>

#include "common/checks.h"
#include "common/error.h"
#include "cpu/beam_cost.h"

namespace lw::cpu {
namespace {

void checkSearch(const HmmBeamSearch& search) {
  const int64_t frames = search.logits.rows, senones = search.logits.cols;
  const Span<const int32_t> starts = search.graph.successorStart;
  require(search.beamSize >= 1 && search.window >= 1, "the beam and the window must be at least 1");
  check::hasLength("logPriors", search.logPriors.size, senones);
  check::hasLength("successorStart", starts.size, senones + 2);
  check::allInRange("successorStart", starts, 0, search.graph.successors.size + 1);
  check::allInRange("successors", search.graph.successors, 0, senones);
  check::hasLength("logProbs", search.graph.logProbs.size, search.graph.successors.size);
  check::hasLength("reference", search.reference.size, frames);
  check::allInRange("reference", search.reference, 0, senones);
  check::hasLength("bestPath", search.bestPath.size, frames);
  check::hasLength("fellOff", search.fellOff.size, frames);
  if (search.kept) check::hasLength("kept", search.kept.size, frames * search.beamSize * 2);
}

struct Continuation {
  double pathScore;
  double score;
  int32_t parent;
  int32_t senone;
};

template <typename T>
class WindowedSearch {
 public:
  explicit WindowedSearch(const HmmBeamSearch& search)
      : search_(search), senones_(static_cast<int32_t>(search.logits.cols)) {}

  HmmBeamResult run() {
    for (int64_t frame = 0; frame < search_.logits.rows; ++frame) {
      const T* const row = search_.logits.row<T>(frame);
      if (!std::all_of(row, row + senones_, [](T logit) { return std::isfinite(logit); })) return {NAN, -1};
      if (goldTransition(frame) < 0) return {INFINITY, frame};
    }
    double cost = 0;
    for (int64_t frame = 0; frame < search_.logits.rows;) {
      // A window that loses gold ends there, and the next takes up from gold, so that every frame is trained
      // on.
      const int64_t end = std::min(frame + search_.window, search_.logits.rows);
      tree_.clear();
      gold_ = -1;
      do {
        search_.fellOff[frame] = !expand(frame);
      } while (!search_.fellOff[frame++] && frame < end);
      cost += tree_.cost(gold_);
      report();
    }
    return {cost, -1};
  }

 private:
  // The row of the graph after the last senone's lists the senones that may start an utterance.
  int32_t referenceBefore(int64_t frame) const {
    return frame == 0 ? senones_ : search_.reference[frame - 1];
  }

  // The index in the graph of the reference's move into a frame, or -1 if the HMM forbids it.
  int32_t goldTransition(int64_t frame) const {
    const int32_t from = referenceBefore(frame);
    for (int32_t at = search_.graph.successorStart[from]; at < search_.graph.successorStart[from + 1]; ++at) {
      if (search_.graph.successors[at] == search_.reference[frame]) return at;
    }
    return -1;
  }

  double scoreOf(int64_t frame, int32_t transition) const {
    const int32_t senone = search_.graph.successors[transition];
    return search_.logits.row<T>(frame)[senone] - search_.logPriors[senone] +
           search_.transitionScale * search_.graph.logProbs[transition];
  }

  // Keeps the best continuations seen so far in a heap, worst on top.
  void offerSuccessors(int64_t frame, int32_t parent, int32_t senone, double pathScore) {
    for (int32_t at = search_.graph.successorStart[senone]; at < search_.graph.successorStart[senone + 1];
         ++at) {
      const double score = scoreOf(frame, at);
      if (static_cast<int32_t>(best_.size()) == search_.beamSize) {
        if (pathScore + score <= best_.front().pathScore) continue;
        std::pop_heap(best_.begin(), best_.end(), isBetter);
        best_.pop_back();
      }
      best_.push_back({pathScore + score, score, parent, search_.graph.successors[at]});
      std::push_heap(best_.begin(), best_.end(), isBetter);
    }
  }

  // Returns whether gold is still on the beam. An expansion's nodes are added best first.
  bool expand(int64_t frame) {
    best_.clear();
    const int32_t firstParent = tree_.firstOfLastExpansion(), goldParent = gold_;
    if (tree_.size() == 0) offerSuccessors(frame, -1, referenceBefore(frame), 0);
    for (int32_t parent = firstParent; parent < tree_.size(); ++parent) {
      const BeamNode& node = tree_.nodes()[parent];
      offerSuccessors(frame, parent, static_cast<int32_t>(node.choice % senones_), node.pathScore);
    }
    std::sort_heap(best_.begin(), best_.end(), isBetter);

    tree_.beginExpansion();
    gold_ = -1;
    int64_t slot = frame * search_.beamSize * 2;
    for (const Continuation& kept : best_) {
      const int32_t node = tree_.add(kept.parent, frame * senones_ + kept.senone, kept.score);
      if (kept.parent == goldParent && kept.senone == search_.reference[frame]) gold_ = node;
      if (!search_.kept) continue;
      search_.kept[slot++] = kept.senone;
      search_.kept[slot++] = kept.parent - firstParent;
    }
    if (gold_ >= 0) return true;
    gold_ = tree_.add(goldParent, frame * senones_ + search_.reference[frame],
                      scoreOf(frame, goldTransition(frame)));
    return false;
  }

  void report() const {
    for (const BeamNode& node : tree_.nodes())
      search_.gradient.row<T>(node.choice / senones_)[node.choice % senones_] +=
          static_cast<T>(node.gradient);
    for (int32_t index = tree_.firstOfLastExpansion(); index >= 0; index = tree_.nodes()[index].parent) {
      const int64_t choice = tree_.nodes()[index].choice;
      search_.bestPath[choice / senones_] = static_cast<int32_t>(choice % senones_);
    }
  }

  static bool isBetter(const Continuation& a, const Continuation& b) { return a.pathScore > b.pathScore; }

  const HmmBeamSearch& search_;
  const int32_t senones_;
  BeamTree tree_;
  std::vector<Continuation> best_;
  int32_t gold_ = -1;
};

}  // namespace

HmmBeamResult searchHmmBeam(const HmmBeamSearch& search) {
  checkSearch(search);
  std::fill(search.kept.begin(), search.kept.end(), -1);
  return withFloatType(search.logits.type,
                       [&](auto zero) { return WindowedSearch<decltype(zero)>(search).run(); });
}

}  // namespace lw::cpu
