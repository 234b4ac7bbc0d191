#pragma once

#include <cstdint>
#include <vector>

namespace lw::speech {

// The words that a search found. Nodes are in order of time, from the start node to the end node; edges are
// in order of their end frame. Scores are the search's own: acoustic, weighted language model and penalty.
struct WordGraph {
  struct Node {
    int32_t frame;
    int32_t bestEdge;  // -1 at the start
    double score;      // of the best path from the start
  };
  struct Edge {
    int32_t from, to;
    int32_t pronunciation;
    int32_t lastBoundary;  // the latest unit boundary inside the word, or -1
    float acoustic;
    float lmLogProb;
    double score;
  };
  // A linked list, from a word's last inner boundary to its first.
  struct Boundary {
    int32_t frame;
    int32_t previous;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Boundary> boundaries;

  // The edges of the best path to `node`, in order.
  std::vector<int32_t> bestPathTo(int32_t node) const;

  // The edges of a lattice, in order: the best path, and the best path through each rival word that comes
  // within `beam` of it. Of the many timings of one rival only the best is kept, so that the sum over paths
  // weighs word sequences and not their segmentations.
  std::vector<int32_t> distinctRivals(double beam) const;
};

}  // namespace lw::speech
