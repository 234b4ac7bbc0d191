// The forward-backward in three launches: a block reads each row of scores, a block runs each sweep of each
// utterance, and a block writes each row of occupancies.
#include "common/acceptor_sweeps.h"
#include "cuda/gpu_device.h"
#include "cuda/host/row_owners.h"
#include "cuda/kernels/reduce.cuh"

namespace lw::cuda {
namespace {

constexpr int kMostSweepThreads = 1024;
constexpr int kSweeps = 3;  // forward, backward, best path
// A front that fits stays in shared memory.
constexpr int kSharedDoubles = 5632;

struct SweepBlock {
  template <typename Body>
  __device__ void each(int32_t count, const Body& body) const {
    for (int32_t index = threadIdx.x; index < count; index += blockDim.x) body(index);
    __syncthreads();
  }
  template <typename T, typename Term>
  __device__ T sumOf(int32_t count, const Term& term) const {
    __shared__ T ofWarp[kWarpSize];
    T own = 0;
    for (int32_t index = threadIdx.x; index < count; index += blockDim.x) own += term(index);
    own = acrossLanes(own, Sum());
    const unsigned lane = threadIdx.x % kWarpSize;
    if (lane == 0) ofWarp[threadIdx.x / kWarpSize] = own;
    __syncthreads();
    const T total = acrossLanes(lane < blockDim.x / kWarpSize ? ofWarp[lane] : 0, Sum());
    __syncthreads();
    return total;
  }
  template <typename T>
  __device__ T sum(const T* x, int32_t count) const {
    return sumOf<T>(count, [&](int32_t index) { return x[index]; });
  }
  template <typename T>
  __device__ T dot(const T* x, const T* y, int32_t count) const {
    return sumOf<T>(count, [&](int32_t index) { return x[index] * y[index]; });
  }
  // A warp takes a slice.
  template <typename T>
  __device__ void multiply(const SlicedMatrix<T>& matrix, const T* x, T* out) const {
    each(matrix.rows, [&](int32_t row) {
      T total = 0;
      const int32_t end = matrix.endOf(row);
#pragma unroll 8
      for (int32_t entry = matrix.firstOf(row); entry < end; entry += kSliceRows)
        total += matrix.weight[entry] * x[matrix.column[entry]];
      out[row] = total;
    });
  }
};

// A leaky acceptor is summed in probabilities that are rescaled each frame.
// `likelihoods` is [frames, classes], scaled in any way each frame. Returns the log total under that scaling.
template <typename T>
__device__ double sweepLeakyForward(const SweepBlock& team, const Trellis<T>& trellis,
                                    const Tensor& likelihoods, const Front<T>& front) {
  const AcceptorView<T>& acceptor = trellis.acceptor;
  T *const ofState = front.ofState, *const ofBundle = front.ofBundle;
  team.each(acceptor.states,
            [&](int32_t state) { ofState[state] = (state == acceptor.start) + acceptor.leak[state]; });
  double logTotal = 0;
  for (int64_t frame = 0; frame < trellis.frames; ++frame) {
    const T* const likelihood = likelihoods.row<T>(frame);
    T* const kept = trellis.forwardAt(frame);
    team.multiply(acceptor.statesOfBundle, ofState, ofBundle);
    team.each(acceptor.bundles, [&](int32_t bundle) {
      kept[bundle] = ofBundle[bundle] *= likelihood[acceptor.bundleClass[bundle]];
    });
    team.multiply(acceptor.bundlesEntering, ofBundle, ofState);
    const T total = team.sum(ofState, acceptor.states), scale = total > 0 ? 1 / total : 0;
    team.each(acceptor.states,
              [&](int32_t state) { ofState[state] = ofState[state] * scale + acceptor.leak[state]; });
    logTotal += log(static_cast<double>(total));
  }
  return logTotal + log(static_cast<double>(team.dot(ofState, acceptor.final, acceptor.states)));
}

template <typename T>
__device__ void sweepLeakyBackward(const SweepBlock& team, const Trellis<T>& trellis,
                                   const Tensor& likelihoods, const Front<T>& front) {
  const AcceptorView<T>& acceptor = trellis.acceptor;
  T *const ofState = front.ofState, *const ofBundle = front.ofBundle;
  team.each(acceptor.states, [&](int32_t state) { ofState[state] = acceptor.final[state]; });
  for (int64_t frame = trellis.frames - 1; frame >= 0; --frame) {
    const T* const likelihood = likelihoods.row<T>(frame);
    T* const kept = trellis.backwardAt(frame);
    // What leaks is added to every state, and serves as the frame's unit.
    const T leaked = team.dot(ofState, acceptor.leak, acceptor.states), scale = leaked > 0 ? 1 / leaked : 0;
    team.each(acceptor.states,
              [&](int32_t state) { kept[state] = ofState[state] = ofState[state] * scale + 1; });
    team.each(acceptor.bundles, [&](int32_t bundle) {
      ofBundle[bundle] = likelihood[acceptor.bundleClass[bundle]] * ofState[acceptor.bundleState[bundle]];
    });
    team.multiply(acceptor.bundlesLeaving, ofBundle, ofState);
  }
}

template <typename T>
struct AcceptorJob {
  RowSpan rows;
  Tensor scores;
  bool leaks, sweepsBackward;
  Trellis<T> leaky;
  Trellis<double> exact;
  const T* classMask;
  Tensor likelihoods;
  double* logScales;  // of each frame's likelihoods; NaN if its scores are unusable
  double* fronts;     // for each sweep, states and bundles
  BackPointer* back;
  int32_t *sources, *bestPath;
  double* logTotal;
};

template <typename T>
__global__ void readAcceptorScores(const AcceptorJob<T>* jobs, const int32_t* owners) {
  if (owners[blockIdx.x] < 0) return;
  const AcceptorJob<T>& job = jobs[owners[blockIdx.x]];
  const int32_t frame = frameOfRow(job.rows, blockIdx.x);
  const T* const score = job.scores.template row<T>(frame);
  const int64_t classes = job.scores.cols;
  const bool isUsable = teamSum<T>(classes, [&](uint32_t col) { return score[col] < INFINITY ? 0 : 1; }) == 0;
  T largest = 0;
  if (job.leaks) {
    largest = -INFINITY;
    forOwnShare(classes, [&](uint32_t col) { largest = fmax(largest, score[col] + job.classMask[col]); });
    largest = acrossTeam(largest, Largest());
    const T shift = largest > -INFINITY ? largest : 0;
    T* const out = job.likelihoods.template row<T>(frame);
    forOwnShare(classes, [&](uint32_t col) { out[col] = exp(score[col] + job.classMask[col] - shift); });
  }
  if (threadIdx.x == 0) job.logScales[frame] = isUsable ? largest : nan("");
}

template <typename Number, typename T>
__device__ Front<Number> frontOf(const AcceptorJob<T>& job, const AcceptorView<Number>& acceptor,
                                 double* shared) {
  const int64_t size = int64_t{acceptor.states} + acceptor.bundles;
  const bool fits = size * sizeof(Number) <= kSharedDoubles * sizeof(double);
  Number* const both = reinterpret_cast<Number*>(fits ? shared : job.fronts + blockIdx.y * size);
  return {both, both + acceptor.states};
}

template <typename T>
__global__ void __launch_bounds__(kMostSweepThreads) sweepAcceptors(const AcceptorJob<T>* jobs) {
  __shared__ double shared[kSharedDoubles];
  // A copy in shared memory, so that its pointers are not read from global memory again after each store.
  __shared__ uint64_t jobWords[sizeof(AcceptorJob<T>) / sizeof(uint64_t)];
  if (threadIdx.x == 0) memcpy(jobWords, jobs + blockIdx.x, sizeof jobWords);
  __syncthreads();
  const auto& job = *reinterpret_cast<const AcceptorJob<T>*>(jobWords);
  const SweepBlock team;
  if (blockIdx.y == 0) {
    const double logScale = team.sum(job.logScales, static_cast<int32_t>(job.rows.frames));
    const double logTotal =
        job.leaks
            ? sweepLeakyForward(team, job.leaky, job.likelihoods, frontOf(job, job.leaky.acceptor, shared))
            : sweepExactForward<T>(team, job.exact, job.scores, frontOf(job, job.exact.acceptor, shared));
    if (threadIdx.x == 0) *job.logTotal = logScale + logTotal;
  } else if (blockIdx.y == 2) {
    if (!job.bestPath) return;
    sweepBestPath<T>(team, job.exact, job.scores, frontOf(job, job.exact.acceptor, shared), job.back,
                     job.sources, job.bestPath);
  } else if (job.sweepsBackward && job.leaks) {
    sweepLeakyBackward(team, job.leaky, job.likelihoods, frontOf(job, job.leaky.acceptor, shared));
  } else if (job.sweepsBackward) {
    sweepExactBackward<T>(team, job.exact, job.scores, frontOf(job, job.exact.acceptor, shared));
  }
}

// That of a leaky acceptor is yet to be divided by the frame's sum.
template <bool Leaks, typename Number>
__device__ Number classOccupancy(const Trellis<Number>& trellis, int32_t frame, int32_t label,
                                 [[maybe_unused]] double logTotal) {
  const SlicedMatrix<Number>& matrix = trellis.acceptor.bundlesOfClass;
  const Number one = Leaks ? 1 : 0;
  Number sum = 0;
  for (int32_t entry = matrix.firstOf(label); entry < matrix.endOf(label) && matrix.weight[entry] == one;
       entry += kSliceRows) {
    const int32_t bundle = matrix.column[entry];
    if constexpr (Leaks) {
      sum +=
          trellis.forwardAt(frame)[bundle] * trellis.backwardAt(frame)[trellis.acceptor.bundleState[bundle]];
    } else {
      sum += occupancyOf(trellis, frame, bundle, logTotal);
    }
  }
  return sum;
}

template <typename T>
__global__ void writeAcceptorOccupancy(const AcceptorJob<T>* jobs, const int32_t* owners,
                                       const Tensor occupancy) {
  const int32_t owner = owners[blockIdx.x];
  if (owner < 0 || !isfinite(*jobs[owner].logTotal)) return teamClearRow<T>(occupancy, blockIdx.x);
  const AcceptorJob<T>& job = jobs[owner];
  const int32_t frame = frameOfRow(job.rows, blockIdx.x);
  T* const out = occupancy.row<T>(blockIdx.x);
  const T sum = teamSum<T>(occupancy.cols, [&](uint32_t label) {
    return out[label] = job.leaks
                            ? classOccupancy<true>(job.leaky, frame, label, 0)
                            : static_cast<T>(classOccupancy<false>(job.exact, frame, label, *job.logTotal));
  });
  if (job.leaks) forOwnShare(occupancy.cols, [&](uint32_t label) { out[label] /= sum; });
}

// A plan's arrays on the GPU.
template <typename T>
struct PlanCopy {
  int32_t* integers;
  double* logs;
  T* probabilities;
};

template <typename Number>
Trellis<Number> carveTrellis(const AcceptorPlan& plan, const int32_t* integers, const Number* numbers,
                             int64_t frames, bool sweepsBackward, Carver& scratch) {
  return {plan.view(integers, numbers), frames, scratch.take<Number>(frames * plan.bundles()),
          scratch.take<Number>(sweepsBackward ? frames * plan.states() : 0)};
}

template <typename T>
AcceptorJob<T> carveJob(const AcceptorBatch& batch, const AcceptorUtterance& utterance,
                        const AcceptorPlan& plan, const PlanCopy<T>& copy, Parcel& parcel) {
  const int64_t frames = utterance.rows.frames, classes = batch.scores.cols;
  AcceptorJob<T> job{};
  job.rows = utterance.rows;
  job.scores = utterance.rows.of(batch.scores);
  job.leaks = plan.leaks();
  job.sweepsBackward = bool(batch.occupancy);
  if (job.leaks) {
    job.leaky =
        carveTrellis(plan, copy.integers, copy.probabilities, frames, job.sweepsBackward, parcel.scratch);
    job.classMask = copy.probabilities + plan.classMask();
    job.likelihoods = {parcel.scratch.take<T>(frames * classes), batch.scores.type, frames, classes, classes};
  } else {
    job.exact = carveTrellis(plan, copy.integers, copy.logs, frames, job.sweepsBackward, parcel.scratch);
  }
  job.logScales = parcel.scratch.take<double>(frames);
  job.fronts = parcel.scratch.take<double>(kSweeps * (int64_t{plan.states()} + plan.bundles()));
  if (utterance.bestPath) {
    job.back = parcel.scratch.take<BackPointer>(frames * plan.states());
    job.sources = parcel.scratch.take<int32_t>(plan.bundles());
    job.bestPath = parcel.returned.take<int32_t>(frames);
  }
  job.logTotal = parcel.returned.take<double>(1);
  return job;
}

template <typename T>
void forwardBackwardIn(Stream& stream, Courier& courier, const AcceptorBatch& batch,
                       const std::vector<AcceptorPlan>& plans) {
  const auto count = static_cast<int64_t>(batch.utterances.size());
  std::vector<PlanCopy<T>> copies(plans.size());
  std::vector<AcceptorJob<T>> jobs(count);
  AcceptorJob<T>* sentJobs = nullptr;
  int32_t* owners = nullptr;
  courier.layOut([&](Parcel& parcel) {
    sentJobs = parcel.sent.take<AcceptorJob<T>>(count);
    owners = parcel.sent.take<int32_t>(batch.scores.rows);
    for (size_t index = 0; index < plans.size(); ++index) {
      const AcceptorPlan& plan = plans[index];
      copies[index] = {parcel.sent.take<int32_t>(plan.integers().size()),
                       parcel.sent.take<double>(plan.leaks() ? 0 : plan.numbers().size()),
                       parcel.sent.take<T>(plan.leaks() ? plan.numbers().size() : 0)};
    }
    for (int64_t index = 0; index < count; ++index) {
      const AcceptorUtterance& utterance = batch.utterances[index];
      jobs[index] = carveJob(batch, utterance, plans[utterance.acceptor], copies[utterance.acceptor], parcel);
    }
  });

  int32_t threads = kWarpSize;
  for (size_t index = 0; index < plans.size(); ++index) {
    const AcceptorPlan& plan = plans[index];
    const std::vector<double>& numbers = plan.numbers();
    std::copy(plan.integers().begin(), plan.integers().end(), courier.onHost(copies[index].integers));
    if (plan.leaks()) {
      std::copy(numbers.begin(), numbers.end(), courier.onHost(copies[index].probabilities));
    } else {
      std::copy(numbers.begin(), numbers.end(), courier.onHost(copies[index].logs));
    }
    threads = std::clamp(plan.bundles(), threads, kMostSweepThreads);
  }
  std::copy(jobs.begin(), jobs.end(), courier.onHost(sentJobs));
  writeRowOwners(batch.utterances, batch.scores.rows, courier.onHost(owners));
  courier.send();

  const Grid rows{batch.scores.rows, 1, dim3(batch.scores.cols <= kBlockThreads ? kWarpSize : kBlockThreads)};
  stream.launch(readAcceptorScores<T>, rows, sentJobs, owners);
  stream.launch(sweepAcceptors<T>, {count, kSweeps, dim3(threads)}, sentJobs);
  if (batch.occupancy) stream.launch(writeAcceptorOccupancy<T>, rows, sentJobs, owners, batch.occupancy);
  courier.receive();
  for (int64_t index = 0; index < count; ++index) {
    batch.logTotals[index] = *courier.onHost(jobs[index].logTotal);
    courier.read(jobs[index].bestPath, batch.utterances[index].bestPath);
  }
}

}  // namespace

void GpuDevice::forwardBackward(const AcceptorBatch& batch) {
  std::vector<AcceptorPlan> plans(batch.acceptors.size());
  hostThreads_.forEach(plans.size(), [&](int64_t index) {
    plans[index] = AcceptorPlan(batch.acceptors[index], batch.scores.cols);
  });
  withFloatType(batch.scores.type,
                [&](auto zero) { forwardBackwardIn<decltype(zero)>(stream_, courier_, batch, plans); });
}

}  // namespace lw::cuda
