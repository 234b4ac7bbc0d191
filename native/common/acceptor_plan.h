// An acceptor rearranged so that a frame of the forward-backward is a few sparse matrix products.
//
// Arcs that enter one state with one class form a *bundle*. A frame's score and occupancy are then needed
// once a bundle, and only a product with a weight is left for each arc.
#pragma once

#include <algorithm>
#include <vector>

#include "common/acceptor.h"

namespace lw {

// A warp, and a whole number of any processor's vectors.
constexpr int32_t kSliceRows = 32;

// A sparse matrix in slices of kSliceRows rows. A slice holds the first entry of each of its rows, then the
// second, and so on; short rows are padded with entries of no weight.
template <typename Number>
struct SlicedMatrix {
  int32_t rows;
  const int32_t* sliceStart;
  const int32_t* column;
  const Number* weight;

  LW_HOST_DEVICE int32_t firstOf(int32_t row) const {
    return sliceStart[row / kSliceRows] + row % kSliceRows;
  }
  LW_HOST_DEVICE int32_t endOf(int32_t row) const { return sliceStart[row / kSliceRows + 1]; }
};

// States and bundles are numbered anew, and padded to whole slices with ones that no path uses. Weights are
// probabilities if the acceptor leaks, and otherwise their logs.
template <typename Number>
struct AcceptorView {
  int32_t states, bundles, start;
  SlicedMatrix<Number> statesOfBundle;   // where each bundle's arcs come from
  SlicedMatrix<Number> bundlesLeaving;   // of each state's arcs
  SlicedMatrix<Number> bundlesEntering;  // each state
  SlicedMatrix<Number> bundlesOfClass;
  const int32_t *bundleClass, *bundleState;
  const int32_t *firstFrame, *endFrame;  // of each state's window
  const Number *final, *leak;

  LW_HOST_DEVICE bool isOpen(int32_t state, int64_t frame) const {
    return frame >= firstFrame[state] && frame < endFrame[state];
  }
};

// All arrays lie in two, so that a back end can copy them anywhere.
class AcceptorPlan {
 public:
  AcceptorPlan() = default;
  AcceptorPlan(const Acceptor& acceptor, int64_t classes);

  bool leaks() const { return leaks_; }
  int32_t states() const { return states_; }
  int32_t bundles() const { return bundles_; }
  const std::vector<int32_t>& integers() const { return integers_; }
  const std::vector<double>& numbers() const { return numbers_; }
  // Where in `numbers` there is 0 for each class that an arc has, and -infinity for the others.
  size_t classMask() const { return classMask_; }

  // Over copies of `integers` and `numbers`.
  template <typename Number>
  AcceptorView<Number> view(const int32_t* integers, const Number* numbers) const {
    const auto matrix = [&](const MatrixPlace& at) {
      return SlicedMatrix<Number>{at.rows, integers + at.sliceStart, integers + at.column,
                                  numbers + at.weight};
    };
    return {states_,
            bundles_,
            start_,
            matrix(statesOfBundle_),
            matrix(bundlesLeaving_),
            matrix(bundlesEntering_),
            matrix(bundlesOfClass_),
            integers + bundleClass_,
            integers + bundleState_,
            integers + firstFrame_,
            integers + endFrame_,
            numbers + final_,
            numbers + leak_};
  }

 private:
  struct MatrixPlace {
    int32_t rows;
    size_t sliceStart, column, weight;
  };
  struct Entry {
    int32_t row, column;
    double weight;
  };

  MatrixPlace addMatrix(int32_t rows, const std::vector<Entry>& entries);
  double weightOf(double logWeight) const;

  std::vector<int32_t> integers_;
  std::vector<double> numbers_;
  bool leaks_ = false;
  int32_t states_ = 0, bundles_ = 0, start_ = 0;
  MatrixPlace statesOfBundle_{}, bundlesLeaving_{}, bundlesEntering_{}, bundlesOfClass_{};
  size_t bundleClass_ = 0, bundleState_ = 0, firstFrame_ = 0, endFrame_ = 0, final_ = 0, leak_ = 0,
         classMask_ = 0;
};

}  // namespace lw
