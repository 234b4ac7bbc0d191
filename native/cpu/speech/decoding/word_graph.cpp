#include "cpu/speech/decoding/word_graph.h"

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

// Keeps the items whose number is not negative, and puts their new numbers in its place.
template <typename Item>
void compact(std::vector<Item>& items, std::vector<int32_t>& numbers) {
  int32_t kept = 0;
  for (size_t at = 0; at < items.size(); ++at) {
    if (numbers[at] >= 0) items[numbers[at] = kept++] = items[at];
  }
  items.resize(kept);
}

void renumber(int32_t& index, const std::vector<int32_t>& numbers) {
  if (index >= 0) index = numbers[index];
}

}  // namespace

void WordGraph::collect(Survivors& survivors, double beam) {
  // How far the best path through a node falls short of the best one to the same survivor.
  std::vector<double> shortfall(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node)
    shortfall[node] = survivors.nodes[node] < 0 ? std::numeric_limits<double>::infinity() : 0;
  std::vector<int32_t> edgeNumbers(edges.size(), -1);
  for (auto index = static_cast<int32_t>(edges.size()) - 1; index >= 0; --index) {
    const Edge& edge = edges[index];
    if (survivors.nodes[edge.to] < 0) continue;
    const Node& to = nodes[edge.to];
    const double behind = shortfall[edge.to] + to.score - nodes[edge.from].score - edge.score;
    if (index != to.bestEdge && !(behind <= beam)) continue;
    edgeNumbers[index] = survivors.nodes[edge.from] = 0;
    shortfall[edge.from] = std::min(shortfall[edge.from], behind);
    if (edge.lastUnit >= 0) survivors.unitEnds[edge.lastUnit] = 0;
  }
  for (size_t at = unitEnds.size(); at-- > 0;) {
    if (survivors.unitEnds[at] == 0 && unitEnds[at].previous >= 0)
      survivors.unitEnds[unitEnds[at].previous] = 0;
  }

  compact(nodes, survivors.nodes);
  compact(edges, edgeNumbers);
  compact(unitEnds, survivors.unitEnds);
  for (Node& node : nodes) renumber(node.bestEdge, edgeNumbers);
  for (UnitEnd& end : unitEnds) renumber(end.previous, survivors.unitEnds);
  for (Edge& edge : edges) {
    renumber(edge.from, survivors.nodes);
    renumber(edge.to, survivors.nodes);
    renumber(edge.lastUnit, survivors.unitEnds);
  }
}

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

SearchResult WordGraph::resultOf(const std::vector<int32_t>& kept, int32_t end) const {
  SearchResult result;
  result.score = nodes[end].score;
  for (const int32_t edge : bestPathTo(end))
    result.bestPath.push_back(
        static_cast<int32_t>(std::lower_bound(kept.begin(), kept.end(), edge) - kept.begin()));
  std::map<int32_t, int32_t> numberOfNode = {{0, 0}};
  for (const int32_t edge : kept) numberOfNode[edges[edge].to] = 0;
  for (auto& [node, number] : numberOfNode) {
    number = static_cast<int32_t>(result.nodeFrame.size());
    result.nodeFrame.push_back(nodes[node].frame);
  }
  for (const int32_t index : kept) {
    const Edge& edge = edges[index];
    result.from.push_back(numberOfNode.at(edge.from));
    result.to.push_back(numberOfNode.at(edge.to));
    result.pronunciation.push_back(edge.pronunciation);
    result.acoustic.push_back(edge.acoustic);
    result.lmLogProb.push_back(edge.lmLogProb);
    result.logPrior.push_back(edge.logPrior);
    for (int32_t at = edge.lastUnit; at >= 0; at = unitEnds[at].previous) {
      const auto& [unit, frame, previous] = unitEnds[at];
      result.unit.push_back(unit);
      result.unitFrames.push_back(frame - (previous < 0 ? nodes[edge.from].frame : unitEnds[previous].frame));
    }
    for (std::vector<int32_t>* column : {&result.unit, &result.unitFrames})
      std::reverse(column->begin() + result.firstUnit.back(), column->end());
    result.firstUnit.push_back(static_cast<int32_t>(result.unit.size()));
  }
  return result;
}

}  // namespace lw::speech
