// common/acceptor_sweeps.h on the CPU. Each sweep of each utterance is a task.
#include <numeric>

#include "common/acceptor_sweeps.h"
#include "cpu/host_memory.h"
#include "cpu/simd/simd_device.h"
#include "cpu/simd/vectors.h"

namespace lw::cpu::LW_ISA {
namespace {

template <typename T>
HWY_INLINE Vector<T> gather(const T* x, const int32_t* indices) {
  const hn::RebindToSigned<Tag<T>> wide;
  if constexpr (std::is_same_v<T, float>) {
    return hn::GatherIndex(Tag<T>(), x, hn::LoadU(wide, indices));
  } else {
    return hn::GatherIndex(Tag<T>(), x,
                           hn::PromoteTo(wide, hn::LoadU(hn::Rebind<int32_t, Tag<T>>(), indices)));
  }
}

struct OneThread {
  template <typename Body>
  HWY_INLINE void each(int32_t count, const Body& body) const {
    for (int32_t index = 0; index < count; ++index) body(index);
  }
  template <typename T>
  T sum(const T* x, int32_t count) const {
    return static_cast<T>(sumOver<T>(count, [&](auto at) { return at.load(x); }));
  }
  template <typename T>
  T dot(const T* x, const T* y, int32_t count) const {
    return static_cast<T>(sumOver<T>(count, [&](auto at) { return at.load(x) * at.load(y); }));
  }
  // A lane takes a row.
  template <typename T>
  void multiply(const SlicedMatrix<T>& matrix, const T* x, T* out) const {
    for (int32_t row = 0; row < matrix.rows; row += 2 * kLanes<T>) {
      Vector<T> low = splat<T>(0), high = low;
      for (int32_t entry = matrix.firstOf(row), end = matrix.endOf(row); entry < end; entry += kSliceRows) {
        const auto add = [&](int32_t at, Vector<T> sum) {
          return hn::MulAdd(hn::LoadU(Tag<T>(), matrix.weight + at), gather(x, matrix.column + at), sum);
        };
        low = add(entry, low);
        high = add(entry + kLanes<T>, high);
      }
      hn::StoreU(low, Tag<T>(), out + row);
      hn::StoreU(high, Tag<T>(), out + row + kLanes<T>);
    }
  }
};

template <typename T>
struct Graph {
  AcceptorPlan plan;
  std::vector<T> probabilities;  // the plan's numbers, if it leaks
};

// Outlives a call, so that a warm kernel takes no new pages.
struct Memory {
  Scratch<char> forward, backward, likelihoods;
};

enum class Sweep { kForward, kBackward, kBestPath };

// Does one utterance's share of the work.
template <typename T>
class Job {
 public:
  Job(const AcceptorBatch& batch, size_t index, const Graph<T>& graph, Memory& memory)
      : graph_(graph),
        scores_(batch.utterances[index].rows.of(batch.scores)),
        occupancy_(batch.utterances[index].rows.of(batch.occupancy)),
        bestPath_(batch.utterances[index].bestPath),
        logTotal_(batch.logTotals[index]) {
    const AcceptorPlan& plan = graph.plan;
    const int64_t bytes = scores_.rows * (plan.leaks() ? sizeof(T) : sizeof(double));
    forward_ = memory.forward.take(bytes * plan.bundles());
    backward_ = memory.backward.take(occupancy_ ? bytes * plan.states() : 0);
    if (plan.leaks())
      likelihoods_ = {memory.likelihoods.take(bytes * scores_.cols), scores_.type, scores_.rows, scores_.cols,
                      scores_.cols};
  }

  int64_t frames() const { return scores_.rows; }
  bool needs(Sweep sweep) const {
    return sweep == Sweep::kForward || (sweep == Sweep::kBackward ? bool(occupancy_) : bool(bestPath_));
  }

  // Checks the scores and, for a leaky acceptor, turns them into likelihoods of at most 1.
  void readScores() {
    const int64_t classes = scores_.cols;
    const auto isUnusable = [](Vector<T> x) { return hn::Not(x < splat<T>(INFINITY)); };
    for (int64_t frame = 0; frame < frames(); ++frame) {
      const T* const score = scores_.row<T>(frame);
      if (findIn(score, classes, isUnusable) < classes) logScale_ = NAN;
      if (!likelihoods_) continue;
      const T* const mask = graph_.probabilities.data() + graph_.plan.classMask();
      T* const out = likelihoods_.row<T>(frame);
      writeRun(out, classes, false, [&](auto at) { return at.load(score) + at.load(mask); });
      const T largest = largestOf(out, classes);
      const Vector<T> shift = splat<T>(largest > -INFINITY ? largest : 0);
      writeRun(out, classes, false, [&](auto at) { return exponential(at.load(out) - shift); });
      logScale_ += largest;
    }
  }

  void run(Sweep sweep) {
    if (!graph_.plan.leaks()) return runExact(sweep);
    if (sweep == Sweep::kBackward) return sweepLeakyBackward(OneThread(), leaky(), likelihoods_, front<T>());
    logTotal_ = logScale_ + sweepLeakyForward(OneThread(), leaky(), likelihoods_, front<T>());
  }

  void writeOccupancy(int64_t first, int64_t end) const {
    if (!occupancy_) return;
    for (int64_t frame = first; frame < end; ++frame) {
      T* const out = occupancy_.row<T>(frame);
      std::fill_n(out, occupancy_.cols, T{0});
      if (!std::isfinite(logTotal_)) continue;
      if (!graph_.plan.leaks()) {
        addBundles<false>(exact(), frame, out);
        continue;
      }
      addBundles<true>(leaky(), frame, out);
      const Vector<T> scale =
          splat<T>(1 / sumOver<T>(occupancy_.cols, [&](auto at) { return at.load(out); }));
      writeRun(out, occupancy_.cols, false, [&](auto at) { return at.load(out) * scale; });
    }
  }

 private:
  template <typename Number>
  Trellis<Number> trellis(const std::vector<Number>& numbers) const {
    return {graph_.plan.view(graph_.plan.integers().data(), numbers.data()), frames(),
            static_cast<Number*>(forward_), static_cast<Number*>(backward_)};
  }
  Trellis<T> leaky() const { return trellis(graph_.probabilities); }
  Trellis<double> exact() const { return trellis(graph_.plan.numbers()); }

  template <typename Number>
  Front<Number> front() const {
    thread_local Scratch<Number> scratch;
    Number* const both = scratch.take(graph_.plan.states() + graph_.plan.bundles());
    return {both, both + graph_.plan.states()};
  }

  void runExact(Sweep sweep) {
    if (sweep == Sweep::kForward) {
      logTotal_ = logScale_ + sweepExactForward<T>(OneThread(), exact(), scores_, front<double>());
    } else if (sweep == Sweep::kBackward) {
      sweepExactBackward<T>(OneThread(), exact(), scores_, front<double>());
    } else {
      thread_local Scratch<BackPointer> back;
      thread_local Scratch<int32_t> sources;
      sweepBestPath<T>(OneThread(), exact(), scores_, front<double>(),
                       back.take(frames() * graph_.plan.states()), sources.take(graph_.plan.bundles()),
                       bestPath_.data);
    }
  }

  template <bool Leaks, typename Number>
  void addBundles(const Trellis<Number> trellis, int64_t frame, T* out) const {
    for (int32_t bundle = 0; bundle < trellis.acceptor.bundles; ++bundle)
      out[trellis.acceptor.bundleClass[bundle]] +=
          static_cast<T>(occupancyOf<Leaks>(trellis, frame, bundle, logTotal_));
  }

  const Graph<T>& graph_;
  const Tensor scores_, occupancy_;
  const Span<int32_t> bestPath_;
  double& logTotal_;
  Tensor likelihoods_;
  double logScale_ = 0;  // of the likelihoods; NaN if the scores are unusable
  void *forward_, *backward_;
};

template <typename T>
void forwardBackwardIn(ThreadPool& pool, const AcceptorBatch& batch) {
  std::vector<Graph<T>> graphs(batch.acceptors.size());
  pool.forEach(graphs.size(), [&](int64_t index) {
    Graph<T>& graph = graphs[index];
    graph.plan = AcceptorPlan(batch.acceptors[index], batch.scores.cols);
    if (graph.plan.leaks())
      graph.probabilities.assign(graph.plan.numbers().begin(), graph.plan.numbers().end());
  });

  // Longest first, so that the last tasks are short, and each Memory meets utterances of like length.
  std::vector<size_t> order(batch.utterances.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return batch.utterances[a].rows.frames > batch.utterances[b].rows.frames;
  });

  // A few utterances at a time, whose trellises are then still in the cache for the occupancies.
  thread_local std::vector<std::unique_ptr<Memory>> memories;
  const auto together = static_cast<size_t>(pool.threads());
  while (memories.size() < together) memories.push_back(std::make_unique<Memory>());
  for (size_t first = 0; first < order.size(); first += together) {
    std::vector<Job<T>> jobs;
    std::vector<std::pair<size_t, Sweep>> sweeps;
    for (size_t place = 0; place < together && first + place < order.size(); ++place) {
      const size_t index = order[first + place];
      jobs.emplace_back(batch, index, graphs[batch.utterances[index].acceptor], *memories[place]);
      for (const Sweep sweep : {Sweep::kForward, Sweep::kBackward, Sweep::kBestPath}) {
        if (jobs.back().needs(sweep)) sweeps.emplace_back(place, sweep);
      }
    }
    pool.forEach(jobs.size(), [&](int64_t job) { jobs[job].readScores(); });
    pool.forEach(sweeps.size(), [&](int64_t task) { jobs[sweeps[task].first].run(sweeps[task].second); });
    pool.forEach(together, [&](int64_t part) {
      for (const Job<T>& job : jobs)
        job.writeOccupancy(job.frames() * part / together, job.frames() * (part + 1) / together);
    });
  }
}

}  // namespace

void SimdDevice::forwardBackward(const AcceptorBatch& batch) {
  clearGaps(batch.utterances, batch.occupancy);
  withFloatType(batch.scores.type, [&](auto zero) { forwardBackwardIn<decltype(zero)>(pool_, batch); });
}

}  // namespace lw::cpu::LW_ISA
