#pragma once

#include "cpu/speech/decoding/look_ahead.h"
#include "cpu/speech/decoding/word_graph.h"
#include "cpu/speech/state_graph.h"

namespace lw::speech {

// A network and a language model that fit each other. Any number of threads may search it at once.
struct SearchSpace {
  SearchSpace(WordNetwork words, NgramTrie ngrams)
      : network(std::move(words)),
        lm(std::move(ngrams)),
        classes(checkSearchSpace(network, lm)),
        successors(network, lm) {}

  const WordNetwork network;
  const NgramTrie lm;
  const int32_t classes;
  const SuccessorTable successors;
};

// A path scores its frames and transitions, plus lmWeight x the log probability of its words and their
// pronunciations, plus wordPenalty a word. The beams are distances from the best such score.
struct SearchOptions {
  float lmWeight;
  float wordPenalty;
  float beam;
  int32_t maxActive;
  // Every word end starts a copy of the tree, so they have tighter limits, among themselves.
  float wordEndBeam;
  int32_t maxWordEnds;
  float latticeBeam;  // 0 for the best path alone
  bool keepsUnits;
  // By class, or absent. They enter no score: each edge gets their sum, so that a lattice can be weighed
  // anew.
  Span<const float> logPriors;
};

// Time-synchronous Viterbi beam search.
SearchResult beamSearch(const SearchSpace& space, const SearchOptions& options, const FrameScores& scores);

}  // namespace lw::speech
