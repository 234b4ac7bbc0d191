#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace lw::speech {

// A back-off model with a node for each n-gram, shorter ones first; node 0 is the empty history. The children
// of a node are its n-gram with one more word, sorted by that word. Natural logs.
struct NgramTrie {
  std::vector<int32_t> firstChild;
  std::vector<int32_t> word;
  std::vector<int32_t> suffix;  // the longest n-gram that is left when the oldest words are dropped
  std::vector<float> logProb;
  std::vector<float> backoff;
  int32_t words;
  int32_t startState;
  int32_t endWord;  // -1 if sentences end at no cost

  struct Step {
    int32_t state;
    float logProb;  // -infinity for an unknown word
  };

  bool isContinued(int32_t state) const { return firstChild[state] != firstChild[state + 1]; }

  Step find(int32_t state, int32_t next) const {
    for (float paid = 0;; paid += backoff[state], state = suffix[state]) {
      const int32_t* last = word.data() + firstChild[state + 1];
      const int32_t* found = std::lower_bound(word.data() + firstChild[state], last, next);
      const auto node = static_cast<int32_t>(found - word.data());
      if (found != last && *found == next) return {node, paid + logProb[node]};
      if (state == 0) return {0, -std::numeric_limits<float>::infinity()};
    }
  }

  // A history that nothing continues must back off. Paying for that at once lets more paths merge.
  // With `keepsLastWord`, paths that end in different words never do.
  Step advance(int32_t state, int32_t next, bool keepsLastWord) const {
    Step step = find(state, next);
    while (step.state != 0 && !isContinued(step.state) && !(keepsLastWord && suffix[step.state] == 0))
      step = {suffix[step.state], step.logProb + backoff[step.state]};
    return step;
  }

  float endLogProb(int32_t state) const { return endWord < 0 ? 0 : find(state, endWord).logProb; }
};

}  // namespace lw::speech
