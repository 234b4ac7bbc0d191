// The emulator must catch the faults that it is there for. It also shows what the back end asks of a GPU.
#include "tests/emulator/emulator.h"

#include <gtest/gtest.h>

#include <numeric>

#include "cuda/cuda_device.h"
#include "cuda/host/stream.h"
#include "tests/support/layout.h"
#include "tests/support/random_lattice.h"

namespace lw::test {
namespace {

using emulator::Order;

class Emulator : public testing::Test {
 protected:
  ~Emulator() override { emulator::settings() = {}; }

  Tensor zeros(int64_t rows, int64_t cols) {
    const Tensor made{device->allocate(rows * cols * 4), DataType::kFloat32, rows, cols, cols};
    tensors.emplace_back(made.data, [=](void* memory) { device->release(memory, rows * cols * 4); });
    device->fill(made, 0);
    return made;
  }

  // What `work` asks for the second time.
  static emulator::Counts warmCountsOf(const std::function<void()>& work) {
    work();
    emulator::counts() = {};
    work();
    return emulator::counts();
  }

  const std::unique_ptr<Device> device = cuda::openDevice(1, {});
  std::vector<std::shared_ptr<void>> tensors;
};

TEST_F(Emulator, ShowsAMissingBarrierInEveryOrder) {
  for (const Order order : {Order::kAscending, Order::kDescending, Order::kShuffled}) {
    emulator::settings().order = order;
    for (const bool hasBarrier : {true, false}) {
      std::vector<int> shared(64), seen(64);
      emulator::runGrid(1, 64, [&] {
        shared[threadIdx.x] = 1;
        hasBarrier ? __syncthreads() : __syncwarp();
        seen[threadIdx.x] = shared[63 - threadIdx.x];
      });
      EXPECT_EQ(std::accumulate(seen.begin(), seen.end(), 0) == 64, hasBarrier);
    }
  }
}

TEST_F(Emulator, ReportsThreadsThatDoNotMeet) {
  const auto faultOf = [](void (*thread)()) { return emulator::runGrid(1, 64, thread); };
  EXPECT_EQ(faultOf([] { __syncthreads(); }), "");
  EXPECT_EQ(faultOf([] { threadIdx.x == 5 ? void() : __syncthreads(); }),
            "threads wait for others that never come in block (0, 0)");
  EXPECT_EQ(faultOf([] { threadIdx.x == 5 ? 0 : __shfl_sync(~0U, 1, 0); }),
            "threads wait for others that never come in block (0, 0)");
  EXPECT_EQ(faultOf([] { __syncthreads(threadIdx.x / 32); }),
            "threads wait for each other at different places in block (0, 0)");
}

TEST_F(Emulator, RunsNothingUntilItIsWaitedFor) {
  cuda::Stream stream;
  int value = 0;
  stream.launch(
      +[](int* out) { *out = 1; }, {1, 1, dim3()}, &value);
  EXPECT_EQ(value, 0);
  stream.synchronize();
  EXPECT_EQ(value, 1);
}

TEST_F(Emulator, FailedCallsBecomeDeviceErrors) {
  cuda::Stream stream;
  EXPECT_THROW(stream.launch(+[] {}, {1, 65536, dim3()}), DeviceError);
  stream.launch(+[] { __syncwarp(); }, {1, 1, dim3(3)});
  EXPECT_THROW(stream.synchronize(), DeviceError);
  EXPECT_NE(emulator::takeFault(), "");
}

TEST_F(Emulator, PoolGivesIdleMemoryBackBeforeItRunsOut) {
  size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  emulator::settings().memoryBytes = total - free + (10 << 20);
  device->release(device->allocate(6 << 20), 6 << 20);
  const Tensor large = zeros(2048, 1024);
  try {
    device->allocate(6 << 20);
    ADD_FAILURE() << "14 MiB fitted in 10";
  } catch (const DeviceError& error) {
    EXPECT_EQ(std::string(error.what()).find("Out of GPU memory: 6 MiB more are needed, and 2 of"), 0)
        << error.what();
  }
  EXPECT_EQ(device->sumOfSquares(large.rowRange(0, 4)), 0);
}

TEST_F(Emulator, UploadsAndLayersNeitherWaitNorAllocateOnceWarm) {
  std::vector<float> pinned(200 * 100), pageable(200 * 100);
  device->pin(pinned.data(), pinned.size() * 4);
  const Tensor x = zeros(200, 100), tall = zeros(600, 100), bias = zeros(1, 100);
  const emulator::Counts counts = warmCountsOf([&] {
    for (int upload = 0; upload < 4; ++upload) device->upload(pinned.data(), x);
    device->upload(pageable.data(), x);
    device->activate(Activation::kSigmoid, x, bias, x);
    device->sumInto(tall, bias, true);
  });
  EXPECT_EQ(counts.synchronizations, 0);
  EXPECT_EQ(counts.allocations, 0);
  device->unpin(pinned.data());
}

TEST_F(Emulator, ACriterionTakesOneRoundTripForAllItsUtterances) {
  Random random;
  const Layout layout = layOut(std::vector<int32_t>(9, 20), 9, 0);
  const Tensor logits = zeros(layout.rows, 8), gamma = zeros(layout.rows, 8),
               gradient = zeros(layout.rows, 8);
  const OwnedUnits units(random, 6, 8);
  std::vector<OwnedLattice> lattices(9, OwnedLattice(random, units, {20, 5, 2, 2}));
  std::vector<LatticeFigures> figures(9);
  std::vector<double> logTotals(9);
  const std::vector<int32_t> labels = {1, 2, 3};
  LatticeBatch lattice{logits, {}, units.table(), {}, {}, gamma, gradient, spanOf(figures)};
  CtcBatch ctc{logits, 0, {}, {}, gamma, gradient, spanOf(logTotals)};
  for (int index = 0; index < 9; ++index) {
    lattice.utterances.push_back(lattices[index].utterance(layout.spans[index], false));
    ctc.utterances.push_back({layout.spans[index], viewOf(labels), {}, lattice.utterances.back().labels});
  }
  for (const auto& [counts, launches] : {std::pair(warmCountsOf([&] { device->ctc(ctc); }), 3),
                                         std::pair(warmCountsOf([&] { device->lattice(lattice); }), 7)}) {
    EXPECT_EQ(counts.launches, launches);
    EXPECT_EQ(counts.copies, 2);
    EXPECT_EQ(counts.synchronizations, 1);
    EXPECT_EQ(counts.allocations, 0);
  }
}

TEST_F(Emulator, RanksOnOneMachineTakeItsGpusInTurn) {
  for (const auto& [rank, ordinal] : {std::pair("0", 0), std::pair("1", 1), std::pair("2", 0)}) {
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", rank, true);
    EXPECT_EQ(cuda::findGpu().gpu->ordinal, ordinal);
  }
  unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
}

#ifdef LW_SANITIZED
TEST_F(Emulator, SanitizerStopsAKernelThatOverrunsItsTensor) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Tensor tooWide{device->allocate(28), DataType::kFloat32, 1, 9, 9};
  EXPECT_DEATH((device->fill(tooWide, 0), device->synchronize()), "AddressSanitizer");
  device->release(tooWide.data, 28);
}
#endif

}  // namespace
}  // namespace lw::test
