#include "cpu/speech/word_graph.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace lw::speech {
namespace {

// Two edges are one word at one place if each end differs by no more than this share of the word's length.
constexpr double kTimingTolerance = 0.25;

// The spans of the edges kept so far.
class KeptWords {
 public:
  void add(int32_t pronunciation, int32_t start, int32_t end) {
    ends_.emplace(Key{pronunciation, start}, end);
  }

  bool hasNear(int32_t pronunciation, int32_t start, int32_t end) const {
    const int32_t slack = 1 + static_cast<int32_t>(kTimingTolerance * (end - start));
    return std::any_of(ends_.lower_bound({pronunciation, start - slack}),
                       ends_.upper_bound({pronunciation, start + slack}),
                       [&](const auto& kept) { return std::abs(kept.second - end) <= slack; });
  }

 private:
  using Key = std::pair<int32_t, int32_t>;
  std::multimap<Key, int32_t> ends_;
};

}  // namespace

std::vector<int32_t> WordGraph::bestPathTo(int32_t node) const {
  std::vector<int32_t> path;
  for (int32_t edge = nodes[node].bestEdge; edge >= 0; edge = nodes[edges[edge].from].bestEdge)
    path.push_back(edge);
  std::reverse(path.begin(), path.end());
  return path;
}

std::vector<int32_t> WordGraph::distinctRivals(double beam) const {
  std::vector<double> scoreToEnd(nodes.size(), -std::numeric_limits<double>::infinity());
  std::vector<int32_t> bestOutgoing(nodes.size(), -1);
  std::vector<std::pair<double, int32_t>> byShortfall = {{-1, nodes.back().bestEdge}};
  scoreToEnd.back() = 0;
  for (auto index = static_cast<int32_t>(edges.size()) - 1; index >= 0; --index) {
    const Edge& edge = edges[index];
    const double score = edge.score + scoreToEnd[edge.to];
    const double shortfall = nodes.back().score - nodes[edge.from].score - score;
    if (shortfall <= beam) byShortfall.emplace_back(shortfall, index);
    if (!(score > scoreToEnd[edge.from])) continue;
    scoreToEnd[edge.from] = score;
    bestOutgoing[edge.from] = index;
  }
  std::sort(byShortfall.begin(), byShortfall.end());

  std::vector<int32_t> kept;
  std::vector<bool> isKept(edges.size());
  KeptWords words;
  const auto keep = [&](int32_t index) {
    if (index < 0 || isKept[index]) return false;
    isKept[index] = true;
    kept.push_back(index);
    words.add(edges[index].pronunciation, nodes[edges[index].from].frame, nodes[edges[index].to].frame);
    return true;
  };
  for (const auto& [shortfall, index] : byShortfall) {
    const Edge& edge = edges[index];
    if (words.hasNear(edge.pronunciation, nodes[edge.from].frame, nodes[edge.to].frame)) continue;
    keep(index);
    for (int32_t node = edge.from; keep(nodes[node].bestEdge);) node = edges[nodes[node].bestEdge].from;
    for (int32_t node = edge.to; keep(bestOutgoing[node]);) node = edges[bestOutgoing[node]].to;
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace lw::speech
