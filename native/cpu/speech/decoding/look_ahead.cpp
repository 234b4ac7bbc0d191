#include "cpu/speech/decoding/look_ahead.h"

#include <numeric>
#include <utility>

#include "common/error.h"

namespace lw::speech {
namespace {

constexpr float kNone = -std::numeric_limits<float>::infinity();
// Stands for "impossible" in a number that the search can add and take away again.
constexpr float kLeastLookAhead = -100;
constexpr size_t kBlock = 16;

// std::lower_bound with no branch on the values, which a processor could never predict.
size_t firstNotBelow(const std::vector<int32_t>& sorted, size_t first, size_t end, int32_t value) {
  if (first == end) return end;
  for (size_t count = end - first; count > 1; count -= count / 2)
    first += (sorted[first + count / 2 - 1] < value) * (count / 2);
  return first + (sorted[first] < value);
}

float bestIn(const std::vector<float>& values, size_t first, size_t end) {
  float best = kNone;
  for (size_t at = first; at < end; ++at) best = std::max(best, values[at]);
  return best;
}

}  // namespace

SuccessorTable::SuccessorTable(const WordNetwork& network, const NgramTrie& lm) {
  // For each word, a linked list of its pronunciations.
  std::vector<int32_t> firstOfWord(lm.words, -1), nextOfWord(network.wordOf.size(), -1);
  for (size_t at = 0; at < network.wordOf.size(); ++at) {
    const int32_t word = network.wordOf[at];
    if (word >= 0) nextOfWord[at] = std::exchange(firstOfWord[word], static_cast<int32_t>(at));
  }

  std::vector<std::pair<int32_t, float>> successors;
  firstSuccessor_.reserve(lm.firstChild.size());
  firstSuccessor_.push_back(0);
  for (size_t state = 0; state < lm.word.size(); ++state) {
    successors.clear();
    for (int32_t child = lm.firstChild[state]; child < lm.firstChild[state + 1]; ++child) {
      for (int32_t at = firstOfWord[lm.word[child]]; at >= 0; at = nextOfWord[at])
        successors.emplace_back(
            at, std::max(kLeastLookAhead, lm.logProb[child] + network.pronunciationLogProb[at]));
    }
    std::sort(successors.begin(), successors.end(), [](auto a, auto b) { return a.first < b.first; });
    for (const auto& [at, logProb] : successors) {
      pronunciation_.push_back(at);
      logProb_.push_back(logProb);
    }
    require(logProb_.size() < UINT32_MAX, "the language model is too large");
    firstSuccessor_.push_back(static_cast<uint32_t>(logProb_.size()));
  }

  bestOfBlock_.assign(logProb_.size() / kBlock + 1, kNone);
  for (size_t at = 0; at < logProb_.size(); ++at)
    bestOfBlock_[at / kBlock] = std::max(bestOfBlock_[at / kBlock], logProb_[at]);
  for (const auto& node : network.nodes)
    bestUnigram_.push_back(std::max(kLeastLookAhead, bestListed(0, node)));
}

float SuccessorTable::bestListed(int32_t state, const WordNetwork::Node& node) const {
  const size_t last = firstSuccessor_[state + 1];
  const size_t first = firstNotBelow(pronunciation_, firstSuccessor_[state], last, node.firstPronunciation);
  if (first == last || pronunciation_[first] >= node.endPronunciation) return kNone;
  const size_t end = firstNotBelow(pronunciation_, first, last, node.endPronunciation);
  const size_t firstBlock = (first + kBlock - 1) / kBlock, endBlock = end / kBlock;
  if (firstBlock >= endBlock) return bestIn(logProb_, first, end);
  return std::max({bestIn(logProb_, first, firstBlock * kBlock), bestIn(bestOfBlock_, firstBlock, endBlock),
                   bestIn(logProb_, endBlock * kBlock, end)});
}

LookAhead::Outlook LookAhead::compute(int32_t state, int32_t node) {
  const Outlook shorter = at(lm_.suffix[state], node);
  const float backedOff = lm_.backoff[state] + shorter.logProb;
  const float listed = table_.bestListed(state, network_.nodes[node]);
  if (listed == kNone && backedOff > kLeastLookAhead)
    return {backedOff, shorter.state, lm_.backoff[state] + shorter.backoff};
  return {std::max({kLeastLookAhead, backedOff, listed}), state, 0};
}

}  // namespace lw::speech
