// What the decoder searches. automata/word-network.ts builds it.
#pragma once

#include <cstdint>
#include <vector>

#include "cpu/speech/decoding/ngram_trie.h"

namespace lw::speech {

// A prefix tree of pronunciations, with a node for each phone. A path crosses a node through a model: a small
// graph of states that many nodes share. At a word's first phone the model depends on the word before. At its
// last, the model holds a unit for each phone that may follow, and the exit that a path takes leads to a
// junction, whose doors open only on the words that begin so.
//
// Each `first...` column holds offsets: owner i has the items from first[i] to first[i + 1] - 1.
struct WordNetwork {
  // A step to a state, which takes one frame of the class `emitted`.
  struct Arc {
    int32_t state, emitted;
  };
  // A way into a node. The branches up to `endOfLike` have the same class and log probability, so that one
  // look at the frame can rule them all out.
  struct Branch {
    int32_t node;
    Arc arc;
    int32_t endOfLike;
  };
  // A range of branches.
  struct Door {
    int32_t firstBranch, endBranch;
  };
  struct Node {
    Door children;
    // Those that end here come first, up to `endOwn`; the rest end further down.
    int32_t firstPronunciation, endOwn, endPronunciation;
  };
  struct Exit {
    int32_t unit;      // that the path has just crossed
    int32_t junction;  // where the path stands, if a word ends here
    // The next frame may not have this class, or -1. CTC would read the two frames as one label.
    int32_t barredClass;
  };

  // By state.
  std::vector<int32_t> firstArc, firstExit;
  std::vector<Arc> arcs;
  std::vector<float> arcLogProb;
  std::vector<Exit> exits;
  std::vector<float> exitLogProb;

  std::vector<Node> nodes;
  int32_t firstFiller;  // the nodes from here on are a pause, a separator or a door's
  std::vector<Branch> branches;
  std::vector<float> branchLogProb;

  // By pronunciation. A pause or separator has the word -1, and the language model does not see it.
  std::vector<int32_t> wordOf;
  std::vector<float> pronunciationLogProb;

  // By junction. An utterance starts at junction 0, and may end where `mayEnd` is 1.
  std::vector<int32_t> firstDoor, mayEnd;
  std::vector<Door> doors;
  // By door: a node, which no path enters, that spans all the words behind it; -1 for a pause or separator.
  std::vector<int32_t> doorNode;
};

// Throws unless every index of both is in range. Returns the number of classes that scores must have.
int32_t checkSearchSpace(const WordNetwork& network, const NgramTrie& lm);

}  // namespace lw::speech
