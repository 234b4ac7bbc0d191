#pragma once

#include <algorithm>
#include <limits>

#include "common/error.h"
#include "cpu/speech/state_graph.h"

namespace lw::speech {

// A back-off model with a node for each n-gram, shorter ones first; node 0 is the empty history. The children
// of a node are its n-gram with one more word, sorted by that word. Natural logs.
struct NgramTrie {
  Span<const int32_t> firstChild;
  Span<const int32_t> word;
  Span<const int32_t> suffix;  // the longest n-gram that is left when the oldest words are dropped
  Span<const float> logProb;
  Span<const float> backoff;
  int32_t startState;
  int32_t endWord;  // -1 if sentences end at no cost

  struct Step {
    int32_t state;
    float logProb;  // -infinity for an unknown word
  };

  void check() const {
    const int64_t nodes = word.size;
    require(suffix.size == nodes && logProb.size == nodes && backoff.size == nodes,
            "the language model's columns differ in length");
    require(startState < nodes, "the language model lacks its start state");
    checkRanges(firstChild, nodes, nodes, "firstChild");
    for (int64_t node = 1; node < nodes; ++node)
      require(suffix[node] >= 0 && suffix[node] < node, "a suffix must come before its n-gram");
  }

  Step find(int32_t state, int32_t next) const {
    for (float paid = 0;; paid += backoff[state], state = suffix[state]) {
      const int32_t* last = word.data + firstChild[state + 1];
      const int32_t* found = std::lower_bound(word.data + firstChild[state], last, next);
      const auto node = static_cast<int32_t>(found - word.data);
      if (found != last && *found == next) return {node, paid + logProb[node]};
      if (state == 0) return {0, -std::numeric_limits<float>::infinity()};
    }
  }

  // A history that nothing continues must back off. Paying for that at once lets more paths merge.
  Step advance(int32_t state, int32_t next) const {
    Step step = find(state, next);
    while (step.state != 0 && firstChild[step.state] == firstChild[step.state + 1])
      step = {suffix[step.state], step.logProb + backoff[step.state]};
    return step;
  }

  float endLogProb(int32_t state) const { return endWord < 0 ? 0 : find(state, endWord).logProb; }
};

}  // namespace lw::speech
