#include "common/acceptor_plan.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "common/error.h"

namespace lw {
namespace {

int32_t wholeSlices(int64_t rows) {
  return static_cast<int32_t>((rows + kSliceRows - 1) / kSliceRows * kSliceRows);
}

// Each item's place when they are sorted by falling length. Rows of like length then share a slice.
std::vector<int32_t> ranksOf(const std::vector<int32_t>& lengths) {
  std::vector<int32_t> order(lengths.size()), ranks(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) { return lengths[a] > lengths[b]; });
  for (size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = static_cast<int32_t>(rank);
  return ranks;
}

struct Bundles {
  std::vector<int32_t> ofArc, firstArc, arcCount;
};

Bundles findBundles(const Acceptor& acceptor, int64_t classes) {
  std::vector<int32_t> lastInto(acceptor.states(), -1), earlier(acceptor.arcs()), ofClass(classes, -1);
  for (int32_t arc = 0; arc < acceptor.arcs(); ++arc)
    earlier[arc] = std::exchange(lastInto[acceptor.arcTo[arc]], arc);
  Bundles bundles{std::vector<int32_t>(acceptor.arcs()), {}, {}};
  for (const int32_t last : lastInto) {
    const auto firstOfState = static_cast<int32_t>(bundles.firstArc.size());
    for (int32_t arc = last; arc >= 0; arc = earlier[arc]) {
      int32_t& bundle = ofClass[acceptor.arcClass[arc]];
      if (bundle < firstOfState) {
        bundle = static_cast<int32_t>(bundles.firstArc.size());
        bundles.firstArc.push_back(arc);
        bundles.arcCount.push_back(0);
      }
      ++bundles.arcCount[bundles.ofArc[arc] = bundle];
    }
  }
  return bundles;
}

// Returns where the new elements begin.
template <typename T>
size_t append(std::vector<T>& all, int64_t count, T value) {
  all.resize(all.size() + count, value);
  return all.size() - count;
}

}  // namespace

AcceptorPlan::AcceptorPlan(const Acceptor& acceptor, int64_t classes) : leaks_(acceptor.leak) {
  const Bundles bundles = findBundles(acceptor, classes);
  std::vector<int32_t> arcsLeaving(acceptor.states());
  for (const int32_t from : acceptor.arcFrom) ++arcsLeaving[from];
  const std::vector<int32_t> stateRank = ranksOf(arcsLeaving), bundleRank = ranksOf(bundles.arcCount);
  states_ = wholeSlices(acceptor.states());
  bundles_ = wholeSlices(bundleRank.size());
  start_ = stateRank[0];

  firstFrame_ = append(integers_, states_, 0);
  endFrame_ = append(integers_, states_, INT32_MAX);
  final_ = append(numbers_, states_, weightOf(-INFINITY));
  leak_ = append(numbers_, states_, 0.0);
  for (int32_t given = 0; given < acceptor.states(); ++given) {
    const int32_t state = stateRank[given];
    numbers_[final_ + state] = weightOf(acceptor.finalLogWeight[given]);
    if (leaks_) numbers_[leak_ + state] = acceptor.leak[given];
    if (!acceptor.windows) continue;
    integers_[firstFrame_ + state] = acceptor.windows[given].first;
    integers_[endFrame_ + state] = acceptor.windows[given].end;
  }

  bundleClass_ = append(integers_, bundles_, 0);
  bundleState_ = append(integers_, bundles_, 0);
  classMask_ = append<double>(numbers_, classes, -INFINITY);
  std::vector<Entry> entering, ofClass, arcs;
  for (size_t given = 0; given < bundleRank.size(); ++given) {
    const int32_t bundle = bundleRank[given], arc = bundles.firstArc[given];
    const int32_t label = integers_[bundleClass_ + bundle] = acceptor.arcClass[arc];
    const int32_t state = integers_[bundleState_ + bundle] = stateRank[acceptor.arcTo[arc]];
    numbers_[classMask_ + label] = 0;
    entering.push_back({state, bundle, weightOf(0)});
    ofClass.push_back({label, bundle, weightOf(0)});
  }
  bundlesEntering_ = addMatrix(states_, entering);
  bundlesOfClass_ = addMatrix(wholeSlices(classes), ofClass);

  for (int32_t arc = 0; arc < acceptor.arcs(); ++arc) {
    arcs.push_back({bundleRank[bundles.ofArc[arc]], stateRank[acceptor.arcFrom[arc]],
                    weightOf(acceptor.arcLogWeight[arc])});
  }
  statesOfBundle_ = addMatrix(bundles_, arcs);
  for (Entry& arc : arcs) std::swap(arc.row, arc.column);
  bundlesLeaving_ = addMatrix(states_, arcs);
}

double AcceptorPlan::weightOf(double logWeight) const { return leaks_ ? std::exp(logWeight) : logWeight; }

AcceptorPlan::MatrixPlace AcceptorPlan::addMatrix(int32_t rows, const std::vector<Entry>& entries) {
  std::vector<int32_t> lengths(rows);
  for (const Entry& entry : entries) ++lengths[entry.row];
  MatrixPlace place{rows, append(integers_, rows / kSliceRows + 1, 0), 0, 0};
  int64_t size = 0;
  for (int32_t row = 0; row < rows; row += kSliceRows) {
    size += int64_t{kSliceRows} * *std::max_element(&lengths[row], &lengths[row] + kSliceRows);
    require(size <= INT32_MAX - kSliceRows, "an acceptor has too many arcs");
    integers_[place.sliceStart + row / kSliceRows + 1] = static_cast<int32_t>(size);
  }
  place.column = append(integers_, size, 0);
  place.weight = append(numbers_, size, weightOf(-INFINITY));
  std::fill(lengths.begin(), lengths.end(), 0);
  for (const auto& [row, column, weight] : entries) {
    const int64_t at =
        integers_[place.sliceStart + row / kSliceRows] + lengths[row]++ * kSliceRows + row % kSliceRows;
    integers_[place.column + at] = column;
    numbers_[place.weight + at] = weight;
  }
  return place;
}

}  // namespace lw
