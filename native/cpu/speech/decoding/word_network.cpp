#include "cpu/speech/decoding/word_network.h"

#include "common/error.h"
#include "cpu/speech/state_graph.h"

namespace lw::speech {
namespace {

template <typename T>
int64_t sizeOf(const std::vector<T>& items) {
  return static_cast<int64_t>(items.size());
}

Span<const int32_t> spanOf(const std::vector<int32_t>& items) { return {items.data(), sizeOf(items)}; }

bool isIndex(int32_t index, int64_t end) { return index >= 0 && index < end; }
bool isRange(int32_t first, int32_t end, int64_t items) { return 0 <= first && first <= end && end <= items; }

void checkTrie(const NgramTrie& lm) {
  const int64_t nodes = sizeOf(lm.word);
  require(sizeOf(lm.suffix) == nodes && sizeOf(lm.logProb) == nodes && sizeOf(lm.backoff) == nodes,
          "the language model's columns differ in length");
  require(isIndex(lm.startState, nodes), "the language model lacks its start state");
  checkRanges(spanOf(lm.firstChild), nodes, nodes, "firstChild");
  checkIndices(spanOf(lm.word), 0, lm.words, "word");
  for (int64_t node = 1; node < nodes; ++node)
    require(isIndex(lm.suffix[node], node), "a suffix must come before its n-gram");
}

void checkModels(const WordNetwork& network) {
  const int64_t states = sizeOf(network.classOf);
  require(network.arcLogProb.size() == network.arcTarget.size() &&
              network.exitLogProb.size() == network.exits.size() &&
              network.entryLogProb.size() == network.entryState.size() && !network.firstEntry.empty(),
          "the models' columns differ in length");
  checkIndices(spanOf(network.classOf), 0, INT32_MAX, "classOf");
  checkRanges(spanOf(network.firstArc), states, sizeOf(network.arcTarget), "firstArc");
  checkRanges(spanOf(network.firstExit), states, sizeOf(network.exits), "firstExit");
  checkRanges(spanOf(network.firstEntry), sizeOf(network.firstEntry) - 1, sizeOf(network.entryState),
              "firstEntry");
  checkIndices(spanOf(network.arcTarget), 0, states, "arcTarget");
  checkIndices(spanOf(network.entryState), 0, states, "entryState");
  for (const auto& exit : network.exits)
    require(isIndex(exit.junction, sizeOf(network.mayEnd)), "an exit leads to no junction");
}

void checkTree(const WordNetwork& network) {
  require(network.pronunciationLogProb.size() == network.wordOf.size() && !network.mayEnd.empty(),
          "the tree's columns differ in length");
  checkRanges(spanOf(network.firstDoor), sizeOf(network.mayEnd), sizeOf(network.doors), "firstDoor");
  const auto checkDoor = [&](const WordNetwork::Door& door) {
    require(isRange(door.firstBranch, door.endBranch, sizeOf(network.branches)), "a door is out of range");
  };
  for (const auto& door : network.doors) checkDoor(door);
  for (const auto& node : network.nodes) {
    checkDoor(node.children);
    require(isRange(node.firstPronunciation, node.endOwn, node.endPronunciation) &&
                node.firstPronunciation < node.endPronunciation &&
                node.endPronunciation <= sizeOf(network.wordOf),
            "a node's pronunciations are out of range");
  }
  for (const auto& [node, model] : network.branches) {
    require(isIndex(node, sizeOf(network.nodes)) && isIndex(model, sizeOf(network.firstEntry) - 1),
            "a branch is out of range");
  }
}

}  // namespace

int32_t checkSearchSpace(const WordNetwork& network, const NgramTrie& lm) {
  checkTrie(lm);
  checkModels(network);
  checkTree(network);
  checkIndices(spanOf(network.wordOf), -1, lm.words, "wordOf");
  int32_t classes = 0;
  for (const int32_t emitted : network.classOf) classes = std::max(classes, emitted + 1);
  return classes;
}

}  // namespace lw::speech
