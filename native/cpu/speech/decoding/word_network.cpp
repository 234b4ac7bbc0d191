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
  const int64_t states = sizeOf(network.firstArc) - 1;
  require(network.arcLogProb.size() == network.arcs.size() &&
              network.exitLogProb.size() == network.exits.size() && states >= 0,
          "the models' columns differ in length");
  checkRanges(spanOf(network.firstArc), states, sizeOf(network.arcs), "firstArc");
  checkRanges(spanOf(network.firstExit), states, sizeOf(network.exits), "firstExit");
  for (const auto& exit : network.exits)
    require(isIndex(exit.junction, sizeOf(network.mayEnd)), "an exit leads to no junction");
}

void checkTree(const WordNetwork& network) {
  require(network.pronunciationLogProb.size() == network.wordOf.size() &&
              network.branchLogProb.size() == network.branches.size() && !network.mayEnd.empty(),
          "the tree's columns differ in length");
  checkRanges(spanOf(network.firstDoor), sizeOf(network.mayEnd), sizeOf(network.doors), "firstDoor");
  const auto checkDoor = [&](const WordNetwork::Door& door) {
    require(isRange(door.firstBranch, door.endBranch, sizeOf(network.branches)), "a door is out of range");
  };
  require(network.doorNode.size() == network.doors.size(), "each door needs a node");
  checkIndices(spanOf(network.doorNode), -1, sizeOf(network.nodes), "doorNode");
  for (const auto& door : network.doors) checkDoor(door);
  for (const auto& node : network.nodes) {
    checkDoor(node.children);
    require(isRange(node.firstPronunciation, node.endOwn, node.endPronunciation) &&
                node.firstPronunciation < node.endPronunciation &&
                node.endPronunciation <= sizeOf(network.wordOf),
            "a node's pronunciations are out of range");
  }
  for (int64_t at = 0; at < sizeOf(network.branches); ++at) {
    const WordNetwork::Branch& branch = network.branches[at];
    require(isIndex(branch.node, sizeOf(network.nodes)) && branch.endOfLike > at &&
                branch.endOfLike <= sizeOf(network.branches),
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
  const auto checkArc = [&](const WordNetwork::Arc& arc) {
    require(isIndex(arc.state, sizeOf(network.firstArc) - 1) && isIndex(arc.emitted, INT32_MAX),
            "an arc is out of range");
    classes = std::max(classes, arc.emitted + 1);
  };
  for (const auto& arc : network.arcs) checkArc(arc);
  for (const auto& branch : network.branches) checkArc(branch.arc);
  return classes;
}

}  // namespace lw::speech
