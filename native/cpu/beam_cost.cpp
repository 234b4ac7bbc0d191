#include "cpu/beam_cost.h"

#include <algorithm>
#include <cmath>

#include "common/error.h"

namespace lw::cpu {
namespace {

void checkExpansion(const BeamExpansion& expansion, size_t index, int64_t prefixes, int64_t beamSize) {
  const auto& [scores, rowStarts, candidates, gold, gradient] = expansion;
  require(rowStarts.size - 1 == prefixes, "expansion ", index, " has ", rowStarts.size - 1,
          " rows of scores but continues ", prefixes, " prefixes");
  require(rowStarts[0] == 0 && rowStarts[prefixes] == scores.size &&
              std::is_sorted(rowStarts.begin(), rowStarts.end()),
          "the rows of expansion ", index, " do not cover its scores");
  require(candidates.size == prefixes * beamSize, "expansion ", index, " needs ", beamSize,
          " candidates for each of its ", prefixes, " rows");
  for (const double score : scores)
    require(std::isfinite(score), "expansion ", index, " has the score ", score);

  std::vector<bool> isTaken(scores.size);
  for (int64_t slot = 0; slot < candidates.size; ++slot) {
    const int64_t row = slot / beamSize, length = rowStarts[row + 1] - rowStarts[row],
                  candidate = candidates[slot];
    if (candidate == -1) continue;
    require(candidate >= 0 && candidate < length, "row ", row, " of expansion ", index, " has ", length,
            " scores, so its candidate cannot be ", candidate);
    require(!isTaken[rowStarts[row] + candidate], "row ", row, " of expansion ", index, " repeats candidate ",
            candidate);
    isTaken[rowStarts[row] + candidate] = true;
  }
}

}  // namespace

void BeamTree::clear() {
  nodes_.clear();
  lastExpansion_ = 0;
}

int32_t BeamTree::add(int32_t parent, int64_t choice, double score) {
  nodes_.push_back({parent, choice, (parent < 0 ? 0 : nodes_[parent].pathScore) + score, 0});
  return size() - 1;
}

double BeamTree::cost(int32_t gold) {
  const auto first = nodes_.begin() + lastExpansion_;
  double largest = -INFINITY, sum = 0;
  for (auto path = first; path != nodes_.end(); ++path) largest = std::max(largest, path->pathScore);
  for (auto path = first; path != nodes_.end(); ++path)
    sum += path->gradient = std::exp(path->pathScore - largest);
  for (auto path = first; path != nodes_.end(); ++path) path->gradient /= sum;
  nodes_[gold].gradient -= 1;
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    if (node->parent >= 0) nodes_[node->parent].gradient += node->gradient;
  }
  return largest - nodes_[gold].pathScore + std::log(sum);
}

BeamCost costOfExpansions(const std::vector<BeamExpansion>& expansions, int64_t beamSize) {
  require(!expansions.empty(), "there must be at least one expansion");
  require(beamSize >= 1, "the beam size must be at least 1");
  for (const BeamExpansion& expansion : expansions) {
    require(expansion.gradient.size == expansion.scores.size, "a gradient must be as long as its scores");
    std::fill(expansion.gradient.begin(), expansion.gradient.end(), 0.0);
  }

  BeamTree tree;
  std::vector<int32_t> firstNodes;
  // Row r of an expansion continues node firstParent + r; the first expansion's one row continues "node -1".
  int32_t firstParent = -1, gold = -1;
  bool fellOff = false;
  for (size_t index = 0; index < expansions.size() && !fellOff; ++index) {
    const BeamExpansion& expansion = expansions[index];
    checkExpansion(expansion, index, tree.size() - firstParent, beamSize);
    const int32_t goldParent = gold, goldRow = gold - firstParent;
    const int64_t goldLength = expansion.rowStarts[goldRow + 1] - expansion.rowStarts[goldRow];
    require(expansion.gold >= 0 && expansion.gold < goldLength, "gold in expansion ", index, " is ",
            expansion.gold, ", but its row has ", goldLength, " scores");
    const int64_t goldChoice = expansion.rowStarts[goldRow] + expansion.gold;

    tree.beginExpansion();
    firstNodes.push_back(tree.size());
    gold = -1;
    for (int64_t slot = 0; slot < expansion.candidates.size; ++slot) {
      if (expansion.candidates[slot] < 0) continue;
      const auto row = static_cast<int32_t>(slot / beamSize);
      const int64_t choice = expansion.rowStarts[row] + expansion.candidates[slot];
      const int32_t node = tree.add(firstParent + row, choice, expansion.scores[choice]);
      if (choice == goldChoice) gold = node;
    }
    fellOff = gold < 0;
    if (fellOff) gold = tree.add(goldParent, goldChoice, expansion.scores[goldChoice]);
    firstParent = firstNodes.back();
  }

  const BeamCost result{tree.cost(gold), static_cast<int>(firstNodes.size()), fellOff};
  firstNodes.push_back(tree.size());
  for (int index = 0; index < result.validExpansions; ++index) {
    for (int32_t node = firstNodes[index]; node < firstNodes[index + 1]; ++node) {
      expansions[index].gradient[tree.nodes()[node].choice] = tree.nodes()[node].gradient;
    }
  }
  return result;
}

}  // namespace lw::cpu
