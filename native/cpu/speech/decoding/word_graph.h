#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lw::speech {

// The edges of a WordGraph that were kept, as columns.
struct SearchResult {
  bool reachedEnd = false;  // if not, the edges are the words before the best unfinished one
  double score = 0;
  std::vector<int32_t> nodeFrame;
  std::vector<int32_t> from, to, pronunciation;
  std::vector<float> acoustic, lmLogProb, logPrior;
  std::vector<int32_t> firstUnit = {0};  // offsets into the next two
  std::vector<int32_t> unit, unitFrames;
  std::vector<int32_t> bestPath;
};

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
    int32_t lastUnit;  // among `unitEnds`, or -1 if those are not kept
    float acoustic;
    float lmLogProb;
    float logPrior;  // of the classes along the edge
    double score;
  };
  // A linked list, from a word's last unit to its first.
  struct UnitEnd {
    int32_t unit;
    int32_t frame;
    int32_t previous;
  };
  // For each node and unit end: before `collect`, 0 where a path still leads on from it and -1 elsewhere.
  // Afterwards, its new number or -1.
  struct Survivors {
    std::vector<int32_t> nodes, unitEnds;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<UnitEnd> unitEnds;

  size_t size() const { return edges.size() + unitEnds.size(); }

  // Drops all that is not within `beam` of the best path to some survivor, since no lattice can hold it.
  void collect(Survivors& survivors, double beam);

  // The edges of the best path to `node`, in order.
  std::vector<int32_t> bestPathTo(int32_t node) const;

  // The edges of a lattice, in order: the best path, and the best path through each rival word that comes
  // within `beam` of it. Of the many timings of one rival only the best is kept, so that the sum over paths
  // weighs word sequences and not their segmentations.
  std::vector<int32_t> distinctRivals(double beam) const;

  // `kept` is in order, and holds the best path to `end`.
  SearchResult resultOf(const std::vector<int32_t>& kept, int32_t end) const;
};

}  // namespace lw::speech
