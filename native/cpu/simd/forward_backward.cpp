// Shares out the forward-backward over a batch's acceptors. Each sweep of each job is a task.
#include <numeric>

#include "common/acceptor_sweeps.h"
#include "cpu/simd/leaky_sweeps.h"
#include "cpu/simd/simd_device.h"

namespace lw::cpu::LW_ISA {
namespace {

struct OneThread {
  template <typename Body>
  HWY_INLINE void each(int32_t count, const Body& body) const {
    for (int32_t index = 0; index < count; ++index) body(index);
  }
};

// One utterance whose acceptor does not leak.
template <typename T>
class ExactJob {
 public:
  ExactJob(const AcceptorBatch& batch, size_t index, const AcceptorPlan& plan, TrellisMemory& memory)
      : scores_(batch.utterances[index].rows.of(batch.scores)),
        occupancy_(batch.utterances[index].rows.of(batch.occupancy)),
        bestPath_(batch.utterances[index].bestPath),
        logTotal_(batch.logTotals[index]) {
    const auto take = [&](Scratch<char>& scratch, int64_t count) {
      return reinterpret_cast<double*>(scratch.take(frames() * count * sizeof(double)));
    };
    trellis_ = {plan.view(plan.integers().data(), plan.numbers().data()), frames(),
                take(memory.forward, plan.bundles()), take(memory.backward, occupancy_ ? plan.states() : 0)};
  }

  int64_t frames() const { return scores_.rows; }
  int sweeps() const { return 3; }
  void readScores(int64_t, int64_t) const {}

  void sweep(int which) const {
    const AcceptorView<double>& acceptor = trellis_.acceptor;
    thread_local Scratch<double> scratch;
    double* const both = scratch.take(acceptor.states + acceptor.bundles);
    const Front<double> front{both, both + acceptor.states};
    if (which == 0) {
      logTotal_ = sweepExactForward<T>(OneThread(), trellis_, scores_, front);
      for (int64_t frame = 0; frame < frames(); ++frame) {
        if (!areUsable(scores_.row<T>(frame), scores_.cols)) logTotal_ = NAN;
      }
    } else if (which == 1 && occupancy_) {
      sweepExactBackward<T>(OneThread(), trellis_, scores_, front);
    } else if (which == 2 && bestPath_) {
      thread_local Scratch<BackPointer> back;
      thread_local Scratch<int32_t> sources;
      sweepBestPath<T>(OneThread(), trellis_, scores_, front, back.take(frames() * acceptor.states),
                       sources.take(acceptor.bundles), bestPath_.data);
    }
  }

  void writeOccupancy(int64_t first, int64_t end) const {
    if (!occupancy_) return;
    const Trellis<double> trellis = trellis_;
    for (int64_t frame = first; frame < end; ++frame) {
      T* const out = occupancy_.row<T>(frame);
      std::fill_n(out, occupancy_.cols, T{0});
      if (!std::isfinite(logTotal_)) continue;
      for (int32_t bundle = 0; bundle < trellis.acceptor.bundles; ++bundle) {
        const double share = occupancyOf(trellis, frame, bundle, logTotal_);
        if (share != 0) out[trellis.acceptor.bundleClass[bundle]] += static_cast<T>(share);
      }
    }
  }

 private:
  const Tensor scores_, occupancy_;
  const Span<int32_t> bestPath_;
  double& logTotal_;
  Trellis<double> trellis_;
};

// Runs makeJob(0, memory) to makeJob(count - 1, memory), `together` at a time, so that few trellises are
// held.
template <typename MakeJob>
void runJobs(ThreadPool& pool, size_t count, size_t together,
             std::vector<std::unique_ptr<TrellisMemory>>& memories, const MakeJob& makeJob) {
  while (memories.size() < together) memories.push_back(std::make_unique<TrellisMemory>());
  for (size_t first = 0; first < count; first += together) {
    std::vector<decltype(makeJob(0, *memories[0]))> jobs;
    for (size_t place = 0; place < together && first + place < count; ++place)
      jobs.push_back(makeJob(first + place, *memories[place]));
    const auto forFrames = [&, parts = pool.threads()](const auto& body) {
      pool.forEach(parts, [&](int64_t part) {
        for (auto& job : jobs) body(job, job.frames() * part / parts, job.frames() * (part + 1) / parts);
      });
    };
    const int sweeps = jobs[0].sweeps();
    forFrames([](auto& job, int64_t from, int64_t end) { job.readScores(from, end); });
    pool.forEach(jobs.size() * sweeps, [&](int64_t task) { jobs[task / sweeps].sweep(task % sweeps); });
    forFrames([](auto& job, int64_t from, int64_t end) { job.writeOccupancy(from, end); });
  }
}

template <typename T>
void forwardBackwardIn(ThreadPool& pool, const AcceptorBatch& batch) {
  std::vector<AcceptorPlan> plans(batch.acceptors.size());
  std::vector<std::vector<T>> probabilities(plans.size());
  pool.forEach(plans.size(), [&](int64_t index) {
    const AcceptorPlan& plan = plans[index] = AcceptorPlan(batch.acceptors[index], batch.scores.cols);
    if (plan.leaks()) probabilities[index].assign(plan.numbers().begin(), plan.numbers().end());
  });

  // Longest first, so that the last tasks are short, and utterances of like length share a job.
  std::vector<size_t> order(batch.utterances.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return batch.utterances[a].rows.frames > batch.utterances[b].rows.frames;
  });
  const auto acceptorOf = [&](size_t index) { return batch.utterances[index].acceptor; };
  std::vector<size_t> exact;
  std::vector<std::vector<size_t>> groups;
  std::vector<size_t> openGroup(plans.size(), SIZE_MAX);
  for (const size_t index : order) {
    if (!plans[acceptorOf(index)].leaks()) {
      exact.push_back(index);
      continue;
    }
    size_t& group = openGroup[acceptorOf(index)];
    if (group == SIZE_MAX || groups[group].size() == kUtteranceLanes<T>) {
      group = groups.size();
      groups.emplace_back();
    }
    groups[group].push_back(index);
  }

  thread_local std::vector<std::unique_ptr<TrellisMemory>> memories;
  runJobs(pool, exact.size(), pool.threads(), memories, [&](size_t job, TrellisMemory& memory) {
    return ExactJob<T>(batch, exact[job], plans[acceptorOf(exact[job])], memory);
  });
  runJobs(pool, groups.size(), (pool.threads() + 1) / 2, memories, [&](size_t job, TrellisMemory& memory) {
    const int32_t acceptor = acceptorOf(groups[job][0]);
    return LeakyJob<T>(batch, groups[job], plans[acceptor], probabilities[acceptor].data(), memory);
  });
}

}  // namespace

void SimdDevice::forwardBackward(const AcceptorBatch& batch) {
  clearGaps(batch.utterances, batch.occupancy);
  withFloatType(batch.scores.type, [&](auto zero) { forwardBackwardIn<decltype(zero)>(pool_, batch); });
}

}  // namespace lw::cpu::LW_ISA
