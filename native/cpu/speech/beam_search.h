#pragma once

#include "cpu/speech/ngram_trie.h"
#include "cpu/speech/state_graph.h"
#include "cpu/speech/word_graph.h"

namespace lw::speech {

// The pronunciations of a vocabulary as a prefix tree of states. A path leaves it by an exit at the end of
// each word, and comes back in by an entry. An exit leaves a context behind it, which bars the entries that
// name it: so silence does not follow silence, nor a CTC label itself without a blank.
struct WordNetwork {
  struct Entry {
    int32_t state;
    int32_t barredContext;
  };
  struct Exit {
    int32_t pronunciation;
    int32_t lmWord;  // -1 for silence, which the language model does not see
    int32_t context;
    int32_t needsWord;  // 1 for a separator, with which no utterance ends
  };

  StateGraph graph;
  Span<const int32_t> unitOf;   // for each state; a change along a path is a unit boundary
  Span<const float> lookAhead;  // for each state, the best unigram log probability of the words ahead
  Span<const Entry> entries;
  Span<const float> entryLogProb;
  Span<const int32_t> firstExit;
  Span<const Exit> exits;
  Span<const float> exitLogProb;

  void check(int64_t classes) const;
};

// A path scores its frames and transitions, plus lmWeight x its log probability, plus wordPenalty a word.
struct SearchOptions {
  double lmWeight;
  double wordPenalty;
  double beam;
  int32_t maxActive;
  double latticeBeam;  // 0 for the best path alone, without unit boundaries
};

// The edges of a WordGraph that were kept, as columns.
struct SearchResult {
  bool reachedEnd = false;  // if not, the edges are the words before the best unfinished one
  double score = 0;
  std::vector<int32_t> nodeFrame;
  std::vector<int32_t> from, to, pronunciation;
  std::vector<float> acoustic, lmLogProb;
  std::vector<int32_t> firstBoundary, boundaryFrame;  // an edge's inner unit boundaries
  std::vector<int32_t> bestPath;
};

// Time-synchronous Viterbi beam search. `network` and `lm` must have been checked.
SearchResult beamSearch(const WordNetwork& network, const NgramTrie& lm, const SearchOptions& options,
                        const FrameScores& scores);

}  // namespace lw::speech
