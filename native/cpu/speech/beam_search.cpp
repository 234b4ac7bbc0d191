#include "cpu/speech/beam_search.h"

#include <functional>
#include <map>

#include "cpu/speech/pair_index.h"

namespace lw::speech {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
// Keeps the word graph, the one thing that grows with the utterance, under about 1 GB.
constexpr size_t kMaxEdges = size_t{1} << 24;
constexpr size_t kMaxBoundaries = size_t{1} << 26;

// The best path into one state with one language model history.
struct Token {
  int32_t state;
  int32_t lmState;
  int32_t wordStart;  // a node of the word graph
  int32_t lastBoundary;
  double score;
};

// The best path to the end of some word at the present frame, for one history and context.
struct WordEnd {
  int32_t lmState;
  int32_t context;
  int32_t node;
};

class Search {
 public:
  Search(const WordNetwork& network, const NgramTrie& lm, const SearchOptions& options,
         const FrameScores& scores)
      : network_(network), graph_(network.graph), lm_(lm), options_(options), scores_(scores) {}

  SearchResult run() {
    words_.nodes.push_back({0, -1, 0});
    for (frame_ = 0; frame_ < scores_.frames; ++frame_) {
      row_ = scores_.row(frame_);
      best_ = kImpossible;
      index_.clear();
      if (frame_ == 0) start();
      continueWords();
      enterWords();
      prune();
      if (tokens_.empty()) return {};
      endWords();
      require(words_.edges.size() < kMaxEdges && words_.boundaries.size() < kMaxBoundaries,
              "the utterance of ", scores_.frames, " frames is too long for this beam. Cut it into segments");
    }
    return result();
  }

 private:
  bool makesLattice() const { return options_.latticeBeam > 0; }
  double promise(const Token& token) const {
    return token.score + options_.lmWeight * network_.lookAhead[token.state];
  }

  // Takes a path into a state at the present frame. Returns whether it is the best there so far.
  bool offer(Token token) {
    token.score += row_[graph_.classOf[token.state]];
    const double promised = promise(token);
    if (!(promised > best_ - options_.beam)) return false;
    best_ = std::max(best_, promised);
    const auto fresh = static_cast<int32_t>(next_.size());
    const int32_t place = index_.findOrAdd(token.lmState, token.state, fresh);
    if (place == fresh) {
      next_.push_back(token);
    } else if (token.score > next_[place].score) {
      next_[place] = token;
    } else {
      return false;
    }
    return true;
  }

  void start() {
    for (int32_t state = 0; state < graph_.states(); ++state)
      offer({state, lm_.startState, 0, -1, graph_.startLogProb[state]});
  }

  void continueWords() {
    for (const Token& token : tokens_) {
      const auto boundary = static_cast<int32_t>(words_.boundaries.size());
      bool usesBoundary = false;
      for (int32_t arc = graph_.firstArc[token.state]; arc < graph_.firstArc[token.state + 1]; ++arc) {
        const int32_t target = graph_.arcTarget[arc];
        const bool endsUnit = makesLattice() && network_.unitOf[target] != network_.unitOf[token.state];
        const bool isBest =
            offer({target, token.lmState, token.wordStart, endsUnit ? boundary : token.lastBoundary,
                   token.score + graph_.arcLogProb[arc]});
        usesBoundary |= isBest && endsUnit;
      }
      if (usesBoundary) words_.boundaries.push_back({frame_, token.lastBoundary});
    }
  }

  void enterWords() {
    for (const WordEnd& end : wordEnds_) {
      for (int64_t entry = 0; entry < network_.entries.size; ++entry) {
        if (network_.entries[entry].barredContext == end.context) continue;
        offer({network_.entries[entry].state, end.lmState, end.node, -1,
               words_.nodes[end.node].score + network_.entryLogProb[entry]});
      }
    }
  }

  void prune() {
    threshold_ = best_ - options_.beam;
    if (next_.size() > static_cast<size_t>(options_.maxActive)) {
      promises_.clear();
      for (const Token& token : next_) promises_.push_back(promise(token));
      const auto last = promises_.begin() + (options_.maxActive - 1);
      std::nth_element(promises_.begin(), last, promises_.end(), std::greater<>());
      threshold_ = std::max(threshold_, *last);
    }
    tokens_.clear();
    for (const Token& token : next_) {
      if (!(promise(token) >= threshold_)) continue;
      tokens_.push_back(token);
      // With the best token first, the next frame's beam is tight from the start.
      if (promise(token) == best_) std::swap(tokens_.front(), tokens_.back());
    }
    next_.clear();
  }

  void endWords() {
    wordEnds_.clear();
    index_.clear();
    for (const Token& token : tokens_) {
      for (int32_t exit = network_.firstExit[token.state]; exit < network_.firstExit[token.state + 1]; ++exit)
        endWord(token, network_.exits[exit], token.score + network_.exitLogProb[exit]);
    }
  }

  void endWord(const Token& token, const WordNetwork::Exit& exit, double scoreBeforeLm) {
    const bool isWord = exit.lmWord >= 0, isLastFrame = frame_ + 1 == scores_.frames;
    if (isLastFrame && exit.needsWord) return;
    NgramTrie::Step step =
        isWord ? lm_.advance(token.lmState, exit.lmWord) : NgramTrie::Step{token.lmState, 0};
    if (isLastFrame) step = {0, step.logProb + lm_.endLogProb(step.state)};
    const double score =
        scoreBeforeLm + options_.lmWeight * step.logProb + (isWord ? options_.wordPenalty : 0);
    if (!(score > (isLastFrame ? kImpossible : threshold_))) return;

    const int32_t context = isLastFrame ? 0 : exit.context;
    const auto fresh = static_cast<int32_t>(words_.nodes.size());
    const int32_t to = index_.findOrAdd(step.state, context, fresh);
    if (to == fresh) {
      words_.nodes.push_back({frame_ + 1, -1, kImpossible});
      wordEnds_.push_back({step.state, context, to});
    }
    WordGraph::Node& node = words_.nodes[to];
    const double before = words_.nodes[token.wordStart].score;
    const WordGraph::Edge edge{token.wordStart,
                               to,
                               exit.pronunciation,
                               token.lastBoundary,
                               static_cast<float>(scoreBeforeLm - before),
                               step.logProb,
                               score - before};
    const bool isBest = score > node.score;
    if (makesLattice() || node.bestEdge < 0) {
      if (isBest) node.bestEdge = static_cast<int32_t>(words_.edges.size());
      words_.edges.push_back(edge);
    } else if (isBest) {
      words_.edges[node.bestEdge] = edge;
    }
    if (isBest) node.score = score;
  }

  SearchResult result() const {
    SearchResult result;
    if (tokens_.empty()) return result;
    result.reachedEnd = !wordEnds_.empty();
    const int32_t end = result.reachedEnd ? wordEnds_.front().node : tokens_.front().wordStart;
    result.score = words_.nodes[end].score;
    const std::vector<int32_t> bestPath = words_.bestPathTo(end);
    const std::vector<int32_t> kept =
        result.reachedEnd && makesLattice() ? words_.distinctRivals(options_.latticeBeam) : bestPath;
    for (const int32_t edge : bestPath)
      result.bestPath.push_back(
          static_cast<int32_t>(std::lower_bound(kept.begin(), kept.end(), edge) - kept.begin()));
    copyEdges(kept, result);
    return result;
  }

  void copyEdges(const std::vector<int32_t>& kept, SearchResult& result) const {
    std::map<int32_t, int32_t> numberOfNode = {{0, 0}};
    for (const int32_t edge : kept) numberOfNode[words_.edges[edge].to] = 0;
    for (auto& [node, number] : numberOfNode) {
      number = static_cast<int32_t>(result.nodeFrame.size());
      result.nodeFrame.push_back(words_.nodes[node].frame);
    }
    result.firstBoundary.push_back(0);
    for (const int32_t index : kept) {
      const WordGraph::Edge& edge = words_.edges[index];
      result.from.push_back(numberOfNode.at(edge.from));
      result.to.push_back(numberOfNode.at(edge.to));
      result.pronunciation.push_back(edge.pronunciation);
      result.acoustic.push_back(edge.acoustic);
      result.lmLogProb.push_back(edge.lmLogProb);
      for (int32_t at = edge.lastBoundary; at >= 0; at = words_.boundaries[at].previous)
        result.boundaryFrame.push_back(words_.boundaries[at].frame);
      std::reverse(result.boundaryFrame.begin() + result.firstBoundary.back(), result.boundaryFrame.end());
      result.firstBoundary.push_back(static_cast<int32_t>(result.boundaryFrame.size()));
    }
  }

  const WordNetwork& network_;
  const StateGraph& graph_;
  const NgramTrie& lm_;
  const SearchOptions& options_;
  const FrameScores& scores_;

  int32_t frame_ = 0;
  const float* row_ = nullptr;
  double best_ = kImpossible, threshold_ = kImpossible;
  std::vector<Token> tokens_, next_;
  std::vector<WordEnd> wordEnds_;
  std::vector<double> promises_;
  PairIndex index_;  // of `next_` while tokens move, and of the new nodes while words end
  WordGraph words_;
};

}  // namespace

void WordNetwork::check(int64_t classes) const {
  graph.check(classes);
  require(unitOf.size == graph.states() && lookAhead.size == graph.states() &&
              entryLogProb.size == entries.size && exitLogProb.size == exits.size,
          "the network's columns differ in length");
  checkRanges(firstExit, graph.states(), exits.size, "firstExit");
  for (const Entry& entry : entries) checkIndices({&entry.state, 1}, 0, graph.states(), "entries");
}

SearchResult beamSearch(const WordNetwork& network, const NgramTrie& lm, const SearchOptions& options,
                        const FrameScores& scores) {
  require(options.beam > 0 && options.maxActive > 0, "the beam must let something through");
  require(scores.frames < INT32_MAX, "there are too many frames");
  return Search(network, lm, options, scores).run();
}

}  // namespace lw::speech
