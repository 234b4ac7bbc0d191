#include "cpu/speech/decoding/beam_search.h"

#include <functional>

#include "common/error.h"
#include "cpu/speech/decoding/triple_index.h"

namespace lw::speech {
namespace {

constexpr float kImpossible = -std::numeric_limits<float>::infinity();
// The word graph is collected whenever it has doubled, from this size on. The limit keeps it under about 1
// GB.
constexpr size_t kLeastCollected = size_t{1} << 12;
constexpr size_t kMaxCollected = size_t{1} << 23;

// The best path into one state of one node, with one language model history.
struct Token {
  int32_t lmState, node, state;
  int32_t wordStart;  // a node of the word graph
  int32_t lastUnit;   // the latest of the word's unit ends, or -1
  float score;        // with `lookAhead`, and less the search's `base_`
  float lookAhead;    // what has been paid towards the word's language model score and penalty
  float logPrior;     // since the word began
};

// A path that ends a word at the present frame.
struct WordEnd {
  int32_t token, exit, pronunciation;
  NgramTrie::Step step;
  float score;
};

// A node of the word graph from which words may start at the next frame.
struct WordStart {
  int32_t lmState, junction, barredClass;
  int32_t node;
};

// Flat scores make any number of ties, which must not get round a limit on the count.
bool isKept(float score, float least, size_t kept, int32_t most) {
  return score > least || (score == least && kept < static_cast<size_t>(most));
}

class Search {
 public:
  Search(const SearchSpace& space, const SearchOptions& options, const FrameScores& scores)
      : network_(space.network),
        lm_(space.lm),
        options_(options),
        scores_(scores),
        lookAhead_(space.network, space.lm, space.successors),
        logPriors_(options.logPriors.begin(), options.logPriors.end()),
        beam_(options.beam) {
    logPriors_.resize(space.classes);
  }

  SearchResult run() {
    words_.nodes.push_back({0, -1, 0});
    starts_.push_back({lm_.startState, 0, -1, 0});
    for (frame_ = 0; frame_ < scores_.frames; ++frame_) {
      row_ = scores_.row(frame_);
      best_ = threshold_ = kImpossible;
      index_.clear();
      // Paths that stay in their node come first: they set a tight threshold for the many that branch.
      for (const Token& token : tokens_) stayInNode(token);
      for (const Token& token : tokens_) leaveNode(token);
      for (const WordStart& start : starts_) startWords(start);
      prune();
      if (tokens_.empty()) break;
      endWords();
      if (words_.size() > collectAt_) collect();
    }
    if (tokens_.empty()) return {};
    const bool reachedEnd = !starts_.empty();
    const int32_t end = reachedEnd ? starts_.front().node : tokens_.front().wordStart;
    SearchResult result = words_.resultOf(
        reachedEnd && makesLattice() ? words_.distinctRivals(options_.latticeBeam) : words_.bestPathTo(end),
        end);
    result.reachedEnd = reachedEnd;
    return result;
  }

 private:
  bool makesLattice() const { return options_.latticeBeam > 0; }

  // Takes a path, whose score holds this frame's, into its state. Returns whether it is the best there so
  // far.
  bool offer(const Token& token) {
    if (token.score > best_) threshold_ = (best_ = token.score) - beam_;
    const size_t place = index_.numberOf(token.lmState, token.node, token.state);
    if (place == next_.size()) {
      next_.push_back(token);
    } else if (token.score > next_[place].score) {
      next_[place] = token;
    } else {
      return false;
    }
    return true;
  }

  void stayInNode(const Token& token) {
    for (int32_t arc = network_.firstArc[token.state]; arc < network_.firstArc[token.state + 1]; ++arc) {
      const auto [state, emitted] = network_.arcs[arc];
      const float score = token.score + network_.arcLogProb[arc] + row_[emitted];
      if (!(score > threshold_)) continue;
      offer({token.lmState, token.node, state, token.wordStart, token.lastUnit, score, token.lookAhead,
             token.logPrior + logPriors_[emitted]});
    }
  }

  // Returns whether `path` is the best so far into any state behind the door.
  bool enter(const WordNetwork::Door& door, const Token& path, int32_t barredClass) {
    bool isTaken = false;
    for (int32_t at = door.firstBranch; at < door.endBranch;) {
      const WordNetwork::Branch& branch = network_.branches[at];
      // Look-ahead only falls, so most branches are ruled out before it is looked up.
      const float bound = path.score + network_.branchLogProb[at] + row_[branch.arc.emitted];
      const bool isOpen = bound > threshold_ && branch.arc.emitted != barredClass;
      if (isOpen) isTaken |= take(branch, path, bound - path.lookAhead);
      at = isOpen ? at + 1 : branch.endOfLike;
    }
    return isTaken;
  }

  // `score` has no look-ahead.
  bool take(const WordNetwork::Branch& branch, const Token& path, float score) {
    int32_t lmState = path.lmState;
    float lookAhead = 0;
    if (branch.node < network_.firstFiller) {
      const LookAhead::Outlook outlook = lookAhead_.at(lmState, branch.node);
      lookAhead = options_.lmWeight * outlook.logProb + options_.wordPenalty;
      score += lookAhead;
      // Paths whose histories no longer matter can merge. A lattice would lose the words of the losers.
      if (!makesLattice()) {
        lmState = outlook.state;
        lookAhead -= options_.lmWeight * outlook.backoff;
      }
    }
    return score > threshold_ && offer({lmState, branch.node, branch.arc.state, path.wordStart, path.lastUnit,
                                        score, lookAhead, path.logPrior + logPriors_[branch.arc.emitted]});
  }

  void leaveNode(const Token& token) {
    for (int32_t exit = network_.firstExit[token.state]; exit < network_.firstExit[token.state + 1]; ++exit) {
      Token path = token;
      path.score += network_.exitLogProb[exit];
      if (options_.keepsUnits) path.lastUnit = static_cast<int32_t>(words_.unitEnds.size());
      const auto& [unit, junction, barredClass] = network_.exits[exit];
      if (enter(network_.nodes[token.node].children, path, barredClass) && options_.keepsUnits)
        words_.unitEnds.push_back({unit, frame_, token.lastUnit});
    }
  }

  bool isAnyBranchOpen(const WordNetwork::Door& door, float score) const {
    for (int32_t at = door.firstBranch; at < door.endBranch; at = network_.branches[at].endOfLike) {
      if (score + network_.branchLogProb[at] + row_[network_.branches[at].arc.emitted] > threshold_)
        return true;
    }
    return false;
  }

  // The sound alone closes most doors to most word ends, and the look-ahead of a whole door most of the rest.
  void startWords(const WordStart& start) {
    const auto score = static_cast<float>(words_.nodes[start.node].score - base_);
    for (int32_t door = network_.firstDoor[start.junction]; door < network_.firstDoor[start.junction + 1];
         ++door) {
      const int32_t node = network_.doorNode[door];
      if (node >= 0 && !isAnyBranchOpen(network_.doors[door], score + options_.wordPenalty)) continue;
      const float most =
          node < 0 ? 0
                   : options_.lmWeight * lookAhead_.at(start.lmState, node).logProb + options_.wordPenalty;
      enter(network_.doors[door], {start.lmState, -1, -1, start.node, -1, score + most, most, 0},
            start.barredClass);
    }
  }

  // The least score among the best `most` of `items`; -infinity if there are no more than that.
  template <typename Item>
  float leastOfBest(const std::vector<Item>& items, int32_t most) {
    if (items.size() <= static_cast<size_t>(most)) return kImpossible;
    ranked_.clear();
    for (const Item& item : items) ranked_.push_back(item.score);
    std::nth_element(ranked_.begin(), ranked_.begin() + (most - 1), ranked_.end(), std::greater<>());
    return ranked_[most - 1];
  }

  // Also moves `base_` to the best score, so that floats keep their precision however long the utterance is.
  void prune() {
    const float cut = leastOfBest(next_, options_.maxActive);
    // While the count is what limits, a beam just past its cut saves making paths only to drop them.
    beam_ = std::min(options_.beam, std::min(best_ - cut, beam_) + options_.beam / 32);
    const float least = std::max(threshold_, cut);
    tokens_.clear();
    for (const Token& token : next_) {
      if (!isKept(token.score, least, tokens_.size(), options_.maxActive)) continue;
      tokens_.push_back(token);
      tokens_.back().score -= best_;
      // With the best token first, the next frame's beam is tight from the start.
      if (token.score == best_) std::swap(tokens_.front(), tokens_.back());
    }
    next_.clear();
    base_ += best_;
    threshold_ = least - best_;
  }

  void endWords() {
    const bool isLastFrame = frame_ + 1 == scores_.frames;
    if (isLastFrame) threshold_ = kImpossible;
    ends_.clear();
    for (size_t token = 0; token < tokens_.size(); ++token) {
      const int32_t state = tokens_[token].state;
      for (int32_t exit = network_.firstExit[state]; exit < network_.firstExit[state + 1]; ++exit)
        findWordEnds(static_cast<int32_t>(token), exit, isLastFrame);
    }
    const float least = std::max(threshold_, leastOfBest(ends_, options_.maxWordEnds));
    starts_.clear();
    index_.clear();
    size_t recorded = 0;
    for (const WordEnd& end : ends_) {
      if (!isKept(end.score, least, recorded, options_.maxWordEnds)) continue;
      record(end, isLastFrame);
      ++recorded;
    }
  }

  // Raises `threshold_` to the word ends' own beam.
  void findWordEnds(int32_t index, int32_t exit, bool isLastFrame) {
    const Token& token = tokens_[index];
    const float bound = token.score + network_.exitLogProb[exit];
    if (!(bound >= threshold_) || (isLastFrame && !network_.mayEnd[network_.exits[exit].junction])) return;
    const WordNetwork::Node& node = network_.nodes[token.node];
    for (int32_t pronunciation = node.firstPronunciation; pronunciation < node.endOwn; ++pronunciation) {
      const int32_t word = network_.wordOf[pronunciation];
      // Rivals for a word stay apart through the next one, or a weak model's lattice would lose them there.
      NgramTrie::Step step =
          word < 0 ? NgramTrie::Step{token.lmState, 0} : lm_.advance(token.lmState, word, makesLattice());
      step.logProb += network_.pronunciationLogProb[pronunciation];
      if (isLastFrame) step.logProb += lm_.endLogProb(step.state);
      const float score =
          bound - token.lookAhead + options_.lmWeight * step.logProb + (word < 0 ? 0 : options_.wordPenalty);
      if (!(score >= threshold_ && score > kImpossible)) continue;
      ends_.push_back({index, exit, pronunciation, step, score});
      threshold_ = std::max(threshold_, score - options_.wordEndBeam);
    }
  }

  void record(const WordEnd& end, bool isLastFrame) {
    const Token& token = tokens_[end.token];
    const auto& [unit, junction, barredClass] = network_.exits[end.exit];
    const size_t place = isLastFrame ? 0 : index_.numberOf(end.step.state, junction, barredClass);
    if (place == starts_.size()) {
      starts_.push_back({end.step.state, junction, barredClass, static_cast<int32_t>(words_.nodes.size())});
      words_.nodes.push_back({frame_ + 1, -1, kImpossible});
    }
    WordGraph::Node& node = words_.nodes[starts_[place].node];
    const double score = base_ + end.score, before = words_.nodes[token.wordStart].score;
    if (node.bestEdge < 0 || score > node.score) {
      node = {node.frame, static_cast<int32_t>(words_.edges.size()), score};
    } else if (!(node.score - score < options_.latticeBeam)) {
      return;
    }
    const int32_t lastUnit = options_.keepsUnits ? static_cast<int32_t>(words_.unitEnds.size()) : -1;
    if (options_.keepsUnits) words_.unitEnds.push_back({unit, frame_ + 1, token.lastUnit});
    const double acoustic = base_ + token.score - token.lookAhead + network_.exitLogProb[end.exit] - before;
    words_.edges.push_back({token.wordStart, starts_[place].node, end.pronunciation, lastUnit,
                            static_cast<float>(acoustic), end.step.logProb, token.logPrior, score - before});
  }

  void collect() {
    WordGraph::Survivors survivors{std::vector<int32_t>(words_.nodes.size(), -1),
                                   std::vector<int32_t>(words_.unitEnds.size(), -1)};
    for (const WordStart& start : starts_) survivors.nodes[start.node] = 0;
    for (const Token& token : tokens_) {
      survivors.nodes[token.wordStart] = 0;
      if (token.lastUnit >= 0) survivors.unitEnds[token.lastUnit] = 0;
    }
    words_.collect(survivors, options_.latticeBeam);
    for (WordStart& start : starts_) start.node = survivors.nodes[start.node];
    for (Token& token : tokens_) {
      token.wordStart = survivors.nodes[token.wordStart];
      if (token.lastUnit >= 0) token.lastUnit = survivors.unitEnds[token.lastUnit];
    }
    require(words_.size() < kMaxCollected, "the utterance of ", scores_.frames,
            " frames is too long for this lattice beam. Cut it into segments");
    collectAt_ = 2 * std::max(words_.size(), tokens_.size()) + kLeastCollected;
  }

  const WordNetwork& network_;
  const NgramTrie& lm_;
  const SearchOptions options_;
  const FrameScores& scores_;
  LookAhead lookAhead_;
  std::vector<float> logPriors_;

  int32_t frame_ = 0;
  const float* row_ = nullptr;
  double base_ = 0;
  float beam_, best_ = kImpossible, threshold_ = kImpossible;
  std::vector<Token> tokens_, next_;
  std::vector<WordEnd> ends_;
  std::vector<WordStart> starts_;
  std::vector<float> ranked_;
  TripleIndex index_;  // of `next_` while tokens move, and of `starts_` while words end
  WordGraph words_;
  size_t collectAt_ = kLeastCollected;
};

}  // namespace

SearchResult beamSearch(const SearchSpace& space, const SearchOptions& options, const FrameScores& scores) {
  require(options.beam > 0 && options.maxActive > 0 && options.wordEndBeam > 0 && options.maxWordEnds > 0,
          "the beam must let something through");
  require(scores.frames < INT32_MAX, "there are too many frames");
  require(scores.classes >= space.classes, "the scores have ", scores.classes,
          " classes, and the words need ", space.classes);
  return Search(space, options, scores).run();
}

}  // namespace lw::speech
