// Language model look-ahead: after a history, the best log probability of any word below a node of the tree.
// A path that is charged this as it goes can be dropped long before its word ends.
#pragma once

#include "cpu/speech/decoding/word_network.h"

namespace lw::speech {

// The words below a node are a range of pronunciations. So each history's listed successors are kept in that
// order, and the look-ahead is a maximum over a range, or what backing off gives if that is more.
class SuccessorTable {
 public:
  SuccessorTable(const WordNetwork& network, const NgramTrie& lm);

  // Of the n-grams that continue `state` with a word below `node`; -infinity if there is none.
  float bestListed(int32_t state, const WordNetwork::Node& node) const;
  float bestUnigram(int32_t node) const { return bestUnigram_[node]; }

 private:
  std::vector<uint32_t> firstSuccessor_;  // by state
  std::vector<int32_t> pronunciation_;
  std::vector<float> logProb_;  // the pronunciation's own probability included
  std::vector<float> bestOfBlock_;
  std::vector<float> bestUnigram_;
};

// One thread's view of the table, which remembers its latest answers.
class LookAhead {
 public:
  LookAhead(const WordNetwork& network, const NgramTrie& lm, const SuccessorTable& table)
      : network_(network), lm_(lm), table_(table) {}

  struct Outlook {
    float logProb;  // finite, and never more than at the node's parent
    // The longest part of the history that some word below continues, and what backing off to it costs.
    int32_t state;
    float backoff;
  };

  Outlook at(int32_t state, int32_t node) {
    if (state == 0) return {table_.bestUnigram(node), 0, 0};
    // A node's children are numbered in a row, so their answers share cache lines.
    Answer& answer = answers_[((static_cast<uint32_t>(state) * 0x9E3779B1 >> 12) + node) % kAnswers];
    if (answer.state != state || answer.node != node) answer = {state, node, compute(state, node)};
    return answer.outlook;
  }

 private:
  struct Answer {
    int32_t state, node;
    Outlook outlook;
  };
  static constexpr uint32_t kAnswers = 1 << 15;

  Outlook compute(int32_t state, int32_t node);

  const WordNetwork& network_;
  const NgramTrie& lm_;
  const SuccessorTable& table_;
  std::vector<Answer> answers_ = std::vector<Answer>(kAnswers);
};

}  // namespace lw::speech
