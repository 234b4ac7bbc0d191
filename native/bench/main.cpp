// latticework_bench cuda|cpu [THREADS]: times criteria and training steps in float32, and prints a line of
// JSON for each.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <thread>

#include "bench/network.h"
#include "common/checks.h"
#include "common/error.h"
#include "cpu/cpu_device.h"
#include "cuda/cuda_device.h"
#include "tests/support/random_lattice.h"

namespace lw::bench {
namespace {

// The network of the htk-mmi recipe on AN4.
constexpr int32_t kAn4Features = 143, kAn4Senones = 344;

// `run` returns its loss. That of the third run is printed, so for a training step it also tests two updates.
void measure(Device& device, const std::string& name, int64_t frames, const std::function<double()>& run) {
  using Clock = std::chrono::steady_clock;
  double loss = 0;
  for (int turn = 0; turn < 3; ++turn) loss = run();
  device.synchronize();
  std::vector<double> seconds;
  for (const auto began = Clock::now();
       seconds.size() < 5 || Clock::now() - began < std::chrono::seconds(1);) {
    const auto start = Clock::now();
    run();
    device.synchronize();
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  std::printf("{\"name\": \"%s\", \"device\": \"%s\", \"frames\": %lld, \"seconds\": %.6g, \"loss\": %.9g}\n",
              name.c_str(), device.describe().c_str(), static_cast<long long>(frames),
              seconds[seconds.size() / 2], loss);
  std::fflush(stdout);
}

class CtcLoss {
 public:
  CtcLoss(const Tensor& logits, const Tensor& gradient, int64_t utterances, int64_t labelsEach)
      : labels_(Workbench::labels(utterances * labelsEach, static_cast<int32_t>(logits.cols))),
        logTotals_(utterances),
        batch_{logits, 0, {}, {}, {}, gradient, test::spanOf(logTotals_)} {
    for (int64_t index = 0; index < utterances; ++index)
      batch_.utterances.push_back({{index, utterances, logits.rows / utterances},
                                   {&labels_[index * labelsEach], labelsEach},
                                   {},
                                   {}});
  }

  double operator()(Device& device) {
    check::ctc(batch_);
    device.ctc(batch_);
    return -std::accumulate(logTotals_.begin(), logTotals_.end(), 0.0);
  }

 private:
  std::vector<int32_t> labels_;
  std::vector<double> logTotals_;
  CtcBatch batch_;
};

void ctc(Device& device, int64_t utterances, int64_t frames, int64_t classes, int64_t labels) {
  Workbench bench(device);
  const int64_t rows = utterances * frames;
  CtcLoss loss(bench.random(rows, classes, 2), bench.filled(rows, classes), utterances, labels);
  measure(device, concat("CTC ", utterances, 'x', frames, 'x', classes, ", ", labels, " labels"), rows,
          [&] { return loss(device); });
}

void addAn4Layers(Network& network) {
  for (int layer = 0; layer < 3; ++layer) network.addDense(512, Activation::kSigmoid);
  network.addDense(kAn4Senones, Activation::kIdentity);
}

void crossEntropyStep(Device& device) {
  constexpr int64_t kFrames = 256;
  Workbench bench(device);
  Network network(bench, bench.random(kFrames, kAn4Features, 1), kFrames);
  addAn4Layers(network);
  const std::vector<int32_t> labels = Workbench::labels(kFrames, kAn4Senones);
  std::vector<double> logProbs(kFrames);
  std::vector<int32_t> best(kFrames);
  measure(device, "DNN step, cross entropy", kFrames, [&] {
    network.forward();
    device.crossEntropy(network.output(), test::viewOf(labels), network.outputGradient(),
                        test::spanOf(logProbs), test::spanOf(best));
    network.backwardAndUpdate(false);
    return -std::accumulate(logProbs.begin(), logProbs.end(), 0.0);
  });
}

void lstmStep(Device& device) {
  constexpr int64_t kUtterances = 16, kFrames = 300;
  Workbench bench(device);
  Network network(bench, bench.random(kUtterances * kFrames, 40, 1), kUtterances);
  for (int layer = 0; layer < 3; ++layer) network.addBidirectionalLstm(256);
  network.addDense(32, Activation::kIdentity);
  CtcLoss loss(network.output(), network.outputGradient(), kUtterances, 60);
  measure(device, "BLSTM step, CTC", kUtterances * kFrames, [&] {
    network.forward();
    const double value = loss(device);
    network.backwardAndUpdate(true);
    return value;
  });
}

// On made-up word lattices of about as many arcs as AN4's, with the features uploaded from pinned memory as
// in a job.
void mmiStep(Device& device) {
  constexpr int32_t kUtterances = 64, kFrames = 270, kRows = kUtterances * kFrames;
  Workbench bench(device);
  std::vector<float> features = bench.randomValues(int64_t{kRows} * kAn4Features, 1);
  const Tensor input = bench.filled(kRows, kAn4Features);
  Network network(bench, input, kUtterances);
  addAn4Layers(network);

  test::Random random;
  const test::OwnedUnits units(random, 120, kAn4Senones);
  std::vector<test::OwnedLattice> lattices;
  for (int32_t index = 0; index < kUtterances; ++index)
    lattices.push_back({random, units, {kFrames, 15, 12, 6}});
  std::vector<LatticeFigures> figures(kUtterances);
  const LatticeOptions options{Convention::kCntk, false, 1 / 14.0, 1, 0, 0, 0.95, 1e-10};
  LatticeBatch batch{network.output(),
                     {},
                     units.table(),
                     {},
                     options,
                     bench.filled(kRows, kAn4Senones),
                     network.outputGradient(),
                     test::spanOf(figures)};
  for (int32_t index = 0; index < kUtterances; ++index) {
    batch.utterances.push_back(lattices[index].utterance({index, kUtterances, kFrames}, false));
    batch.utterances.back().arcPosteriors = {};
  }
  const auto criterion = [&] {
    check::lattice(batch);
    device.lattice(batch);
    double loss = 0;
    for (const LatticeFigures& each : figures)
      loss += each.logTotal - options.acousticScale * each.referenceScore;
    return loss;
  };

  device.pin(features.data(), features.size() * sizeof(float));
  device.upload(features.data(), input);
  network.forward();
  measure(device, "MMI criterion alone", kRows, criterion);
  measure(device, "DNN step, MMI", kRows, [&] {
    device.upload(features.data(), input);
    network.forward();
    const double loss = criterion();
    network.backwardAndUpdate(false);
    return loss;
  });
  device.unpin(features.data());
}

}  // namespace
}  // namespace lw::bench

int main(int count, char** arguments) try {
  using namespace lw;
  const std::string kind = count > 1 ? arguments[1] : "";
  const int threads = count > 2 ? std::atoi(arguments[2]) : std::max(1U, std::thread::hardware_concurrency());
  require((kind == "cuda" || kind == "cpu") && threads > 0, "Usage: latticework_bench cuda|cpu [THREADS]");
  const std::unique_ptr<Device> device =
      kind == "cuda" ? cuda::openDevice(threads) : cpu::openDevice(threads);
  bench::ctc(*device, 32, 500, 32, 150);
  bench::ctc(*device, 32, 400, 500, 80);
  bench::ctc(*device, 16, 150, 5000, 20);
  bench::crossEntropyStep(*device);
  bench::lstmStep(*device);
  bench::mmiStep(*device);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
