// Forced alignment: the best path through a transcript's graph, by a search that keeps only the paths in a
// beam.
#pragma once

#include <vector>

#include "cpu/speech/state_graph.h"

namespace lw::speech {

// The class of a junction: a state that takes no frame. An arc between two junctions leads to the higher
// number.
constexpr int32_t kJunction = -1;
// The class of a state that stands for speech of unknown words.
constexpr int32_t kUnknownSpeech = -2;

// Log-likelihoods of one utterance. The search asks only for the classes of states in its beam, frame by
// frame.
class Emissions {
 public:
  virtual ~Emissions() = default;
  virtual int64_t frames() const = 0;
  virtual int64_t classes() const = 0;
  virtual float score(int64_t frame, int32_t emitted) = 0;
};

class StoredEmissions final : public Emissions {
 public:
  // `unknownSpeech` has that class's score at each frame, or is absent.
  StoredEmissions(FrameScores scores, Span<const float> unknownSpeech);
  int64_t frames() const override { return scores_.frames; }
  int64_t classes() const override { return scores_.classes; }
  float score(int64_t frame, int32_t emitted) override;

 private:
  FrameScores scores_;
  Span<const float> unknownSpeech_;
};

// At `frame`, a path must be in a state whose entry in `isOpen` is not 0.
struct Gate {
  int64_t frame;
  Span<const uint8_t> isOpen;
};

struct AlignmentGraph {
  StateGraph graph;
  // For each state; -infinity where a path cannot end.
  Span<const float> endLogProb;
  // In order of frame.
  std::vector<Gate> gates;
};

struct Pruning {
  // In nats behind the best path.
  double beam;
  int64_t maxActive;
};

// Writes the best path's state at each frame, and returns its score: -infinity if no path fits the frames. If
// no path in the beam reaches the end, a wider search keeps only those that still can. Time and memory grow
// as frames x maxActive at most.
double viterbi(const AlignmentGraph& transcript, Emissions& emissions, Pruning pruning, Span<int32_t> path);

}  // namespace lw::speech
