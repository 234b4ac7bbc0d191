// Cross entropy over the paths of a beam search, with the gold path as the target.
#pragma once

#include <vector>

#include "common/tensor.h"

namespace lw::cpu {

// One continuation that the search kept, or gold's where it fell off the beam.
struct BeamNode {
  int32_t parent;  // -1 in the first expansion
  int64_t choice;  // the caller's name for the score that was picked
  double pathScore;
  double gradient;  // of the cost, by that score
};

// The prefixes of a search, an expansion at a time.
class BeamTree {
 public:
  void clear();
  void beginExpansion() { lastExpansion_ = size(); }
  // Returns the new node's index.
  int32_t add(int32_t parent, int64_t choice, double score);
  // logsumexp of the last expansion's path scores, less that of `gold`, which is one of them. Sets every
  // gradient.
  double cost(int32_t gold);

  const std::vector<BeamNode>& nodes() const { return nodes_; }
  int32_t size() const { return static_cast<int32_t>(nodes_.size()); }
  int32_t firstOfLastExpansion() const { return lastExpansion_; }

 private:
  std::vector<BeamNode> nodes_;
  int32_t lastExpansion_ = 0;
};

// One step of a search that somebody else has made; backend/beam-kernels.ts describes the fields.
struct BeamExpansion {
  Span<const double> scores;
  Span<const int32_t> rowStarts;
  Span<const int32_t> candidates;
  int64_t gold;
  Span<double> gradient;
};

struct BeamCost {
  double cost;
  int validExpansions;
  bool goldAsExtraPath;
};

// Checks the expansions that count, and throws std::invalid_argument.
BeamCost costOfExpansions(const std::vector<BeamExpansion>& expansions, int64_t beamSize);

}  // namespace lw::cpu
