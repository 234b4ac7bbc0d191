// The kernel calls of a training step, without the graph that makes them in a job.
#pragma once

#include <cmath>

#include "bench/workbench.h"

namespace lw::bench {

class Network {
 public:
  // `input` is [steps * channels, features]. Layers are added in order.
  Network(Workbench& bench, const Tensor& input, int64_t channels)
      : bench_(bench), device_(bench.device), channels_(channels), output_(input) {}

  const Tensor& output() const { return output_; }
  const Tensor& outputGradient() const { return outputGradient_; }

  void addDense(int64_t width, Activation f) {
    const Tensor y = rowsOf(width), yGradient = rowsOf(width);
    addAffine(f, y, yGradient, false);
    output_ = y;
    outputGradient_ = yGradient;
  }

  void addBidirectionalLstm(int64_t cells) {
    const Tensor y = rowsOf(2 * cells), yGradient = rowsOf(2 * cells);
    for (const bool reverse : {false, true}) {
      const Tensor gates = rowsOf(4 * cells), gatesGradient = rowsOf(4 * cells);
      addAffine(Activation::kIdentity, gates, gatesGradient, !reverse);
      const Parameter recurrent = addParameter(cells, 4 * cells, 1 / std::sqrt(cells));
      const LstmPass pass{
          channels_,     reverse, bench_.filled(y.rows, 1, 1, DataType::kInt32), recurrent.value, gates,
          rowsOf(cells), {}};
      const LstmForward forward{pass, {}, y.columnRange(reverse * cells, cells), rowsOf(cells)};
      const LstmBackward backward{pass, yGradient.columnRange(reverse * cells, cells), gatesGradient};
      layers_.push_back({[=] { device_.lstmForward(forward); },
                         [=] {
                           device_.lstmBackward(backward);
                           device_.matmul(forward.previousHidden, true, gatesGradient, false,
                                          recurrent.gradient, false);
                         }});
    }
    output_ = y;
    outputGradient_ = yGradient;
  }

  void forward() const {
    for (const Layer& layer : layers_) layer.forward();
  }

  void backwardAndUpdate(bool usesAdam) {
    for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) layer->backward();
    ++steps_;
    for (const Parameter& each : parameters_) {
      if (usesAdam) {
        device_.adamStep(each.value, each.gradient, each.mean, each.square,
                         {1, 1e-3, 0.9, 0.999, 1e-8, 0, steps_});
      } else {
        device_.sgdStep(each.value, each.gradient, each.mean, {1.0 / output_.rows, 0.01, 0.9, false, 0, 0});
      }
    }
  }

 private:
  struct Parameter {
    Tensor value, gradient, mean, square;
  };
  struct Layer {
    std::function<void()> forward, backward;
  };

  Tensor rowsOf(int64_t width) { return bench_.filled(output_.rows, width); }

  Parameter addParameter(int64_t rows, int64_t cols, double spread) {
    parameters_.push_back({bench_.random(rows, cols, spread), bench_.filled(rows, cols),
                           bench_.filled(rows, cols), bench_.filled(rows, cols)});
    return parameters_.back();
  }

  void addAffine(Activation f, const Tensor& y, const Tensor& yGradient, bool addsToInputGradient) {
    const Tensor x = output_, xGradient = outputGradient_;
    const Parameter weights = addParameter(x.cols, y.cols, 1 / std::sqrt(x.cols)),
                    bias = addParameter(1, y.cols, 0.1);
    layers_.push_back({[=] {
                         device_.matmul(x, false, weights.value, false, y, false);
                         device_.activate(f, y, bias.value, y);
                       },
                       [=] {
                         if (f != Activation::kIdentity)
                           device_.activateBackward(f, y, yGradient, yGradient, false);
                         device_.sumInto(yGradient, bias.gradient, false);
                         device_.matmul(x, true, yGradient, false, weights.gradient, false);
                         if (xGradient)
                           device_.matmul(yGradient, false, weights.value, true, xGradient,
                                          addsToInputGradient);
                       }});
  }

  Workbench& bench_;
  Device& device_;
  const int64_t channels_;
  Tensor output_, outputGradient_;
  std::vector<Layer> layers_;
  std::vector<Parameter> parameters_;
  double steps_ = 0;
};

}  // namespace lw::bench
