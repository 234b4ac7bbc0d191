// CTC for a whole minibatch in three launches: softmax and emissions, the passes, and the occupancies.
#include "cuda/gpu_device.h"
#include "cuda/host/row_owners.h"
#include "cuda/kernels/ctc_sweep.cuh"

namespace lw::cuda {
namespace {

template <typename T>
struct CtcWork {
  Tensor logits, posteriors, gradient;
  int32_t blank;
  const T* logPriors;  // may be null
  const int32_t* ownerOfRow;
  CtcJob<T>* jobs;
};

// Leaves the softmax in `gradient` and zeros in `posteriors`.
template <typename T>
__global__ void emitFrames(const CtcWork<T> work) {
  const int64_t row = teamIndex();
  if (row >= work.logits.rows) return;
  teamClearRow<T>(work.posteriors, row);
  if (work.ownerOfRow[row] < 0) return teamClearRow<T>(work.gradient, row);

  CtcJob<T>& job = work.jobs[work.ownerOfRow[row]];
  const int32_t frame = frameOfRow(job.rows, row), labelCount = job.labelCount;
  const CtcLabel* const labels = job.labels;
  Wide<T>* const emitted = job.emitted + int64_t{frame} * (labelCount + 1);
  const T* const logits = work.logits.template row<T>(row);
  const Normaliser<T> normaliser = teamNormaliser(logits, work.logits.cols);
  if (!normaliser.isUsable() && threadIdx.x == 0) job.status = CtcStatus::kUnusableLogits;

  forOwnShare(labelCount + 1, [&](int32_t k) {
    const CtcLabel label = k < labelCount ? labels[k] : CtcLabel{work.blank, INT32_MAX, -1, 0};
    const T score = normaliser.logProbability(logits[label.classId]) -
                    (work.logPriors ? work.logPriors[label.classId] : 0);
    emitted[k] = frame <= label.deadline ? Wide<T>::ofLog(score) : Wide<T>::zero();
  });
  T* const gradient = work.gradient.template row<T>(row);
  forOwnShare(work.gradient.cols, [&](uint32_t col) { gradient[col] = normaliser.probability(logits[col]); });
}

// Block (x, y) makes pass y over utterance x.
template <typename T>
__global__ void __launch_bounds__(kMostPairsAtOnce) sweepTrellises(const CtcJob<T>* jobs) {
  __shared__ Exchange<T> exchange;
  const CtcJob<T> job = jobs[blockIdx.x];
  const auto pass = static_cast<Pass>(blockIdx.y);
  const bool isReady = job.status == CtcStatus::kReady;
  if (pass == Pass::kForward) {
    if (isReady) sweep<T, Pass::kForward>(job, exchange);
    if (threadIdx.x > 0) return;
    if (!isReady) *job.total = Wide<T>::zero();
    *job.logTotal = job.status == CtcStatus::kUnusableLogits ? nan("") : job.total->logarithm();
  } else if (pass == Pass::kBackward) {
    if (isReady && job.alpha) sweep<T, Pass::kBackward>(job, exchange);
  } else if (isReady && job.bestStates) {
    sweep<T, Pass::kBestPath>(job, exchange);
    traceBestPath(job);
  }
}

// The first label of each class gathers the others', so no two threads write one place. The blank has what
// the labels leave of 1.
template <typename T>
__global__ void occupyFrames(const CtcWork<T> work) {
  const int64_t row = teamIndex();
  if (row >= work.logits.rows || work.ownerOfRow[row] < 0) return;
  const CtcJob<T> job = work.jobs[work.ownerOfRow[row]];
  const Wide<T> total = *job.total;
  if (total.isZero()) return teamClearRow<T>(work.gradient, row);

  const int64_t first = int64_t{frameOfRow(job.rows, row)} * job.labelCount;
  const auto occupy = [&](int32_t classId, T occupancy) {
    if (work.gradient) work.gradient.template row<T>(row)[classId] -= occupancy;
    if (work.posteriors) work.posteriors.template row<T>(row)[classId] = occupancy;
  };
  T ofLabels = 0;
  for (int32_t own = threadIdx.x; own < job.labelCount; own += blockDim.x) {
    if (!job.labels[own].isFirstOfClass) continue;
    T sum = 0;
    for (int32_t k = own; k >= 0; k = job.labels[k].nextOfClass) {
      const Wide<T> alpha = job.alpha[first + k], beta = job.beta[first + k];
      sum += alpha.mantissa * beta.mantissa *
             Wide<T>::powerOfTwo(alpha.exponent + beta.exponent - total.exponent);
    }
    sum /= total.mantissa;
    occupy(job.labels[own].classId, sum);
    ofLabels += sum;
  }
  ofLabels = acrossTeam(ofLabels, Sum());
  if (threadIdx.x == 0) occupy(work.blank, fmax(T{0}, 1 - ofLabels));
}

template <typename T>
CtcJob<T> carveJob(Parcel& parcel, const CtcUtterance& utterance, bool wantsOccupancy) {
  const int64_t frames = utterance.rows.frames;
  const bool fits = utterance.labels.size <= frames;
  const int64_t labels = fits ? utterance.labels.size : 0;
  CtcJob<T> job{};
  job.rows = utterance.rows;
  job.labelCount = static_cast<int32_t>(labels);
  job.status = fits ? CtcStatus::kReady : CtcStatus::kTooManyLabels;
  job.labels = parcel.sent.take<CtcLabel>(labels);
  job.emitted = parcel.scratch.take<Wide<T>>(frames * (labels + 1));
  job.seams = parcel.scratch.take<Wide<T>>(kPasses * (frames + 1));
  job.total = parcel.scratch.take<Wide<T>>(1);
  job.logTotal = parcel.returned.take<double>(1);
  if (wantsOccupancy) {
    job.alpha = parcel.scratch.take<Wide<T>>(frames * labels);
    job.beta = parcel.scratch.take<Wide<T>>(frames * labels);
  }
  if (utterance.bestStates) {
    job.moves = parcel.scratch.take<uint8_t>((frames + 1) * (labels + 1));
    job.bestStates = parcel.returned.take<int32_t>(frames);
  }
  return job;
}

// `firstOfClass` holds -1 for every class, before and after.
void writeLabels(const CtcUtterance& utterance, int32_t count, std::vector<int32_t>& firstOfClass,
                 CtcLabel* labels) {
  for (int32_t k = count - 1; k >= 0; --k) {
    const int32_t classId = utterance.labels[k];
    labels[k] = {classId, utterance.deadlines ? utterance.deadlines[k] : INT32_MAX, firstOfClass[classId], 0};
    firstOfClass[classId] = k;
  }
  for (int32_t k = 0; k < count; ++k) {
    labels[k].isFirstOfClass = firstOfClass[utterance.labels[k]] == k;
    firstOfClass[utterance.labels[k]] = -1;
  }
}

template <typename T>
void scoreTargets(Stream& stream, Courier& courier, const CtcBatch& batch) {
  thread_local std::vector<CtcJob<T>> jobs;
  thread_local std::vector<int32_t> firstOfClass;
  const int64_t count = batch.utterances.size(), rows = batch.logits.rows;
  const bool wantsOccupancy = batch.gradient || batch.posteriors;
  jobs.resize(count);
  firstOfClass.resize(batch.logits.cols, -1);

  CtcWork<T> work{batch.logits, batch.posteriors, batch.gradient, batch.blank, nullptr, nullptr, nullptr};
  courier.layOut([&](Parcel& parcel) {
    if (batch.logPriors) work.logPriors = parcel.sent.take<T>(batch.logPriors.size);
    work.ownerOfRow = parcel.sent.take<int32_t>(rows);
    work.jobs = parcel.sent.take<CtcJob<T>>(count);
    for (int64_t index = 0; index < count; ++index)
      jobs[index] = carveJob<T>(parcel, batch.utterances[index], wantsOccupancy);
  });
  if (batch.logPriors)
    std::copy(batch.logPriors.begin(), batch.logPriors.end(), courier.onHost(work.logPriors));
  writeRowOwners(batch.utterances, rows, courier.onHost(work.ownerOfRow));
  std::copy(jobs.begin(), jobs.end(), courier.onHost(work.jobs));
  int64_t pairs = 1;
  for (int64_t index = 0; index < count; ++index) {
    writeLabels(batch.utterances[index], jobs[index].labelCount, firstOfClass,
                courier.onHost(jobs[index].labels));
    pairs = std::max<int64_t>(pairs, jobs[index].labelCount + 1);
  }
  courier.send();

  const int64_t pairsAtOnce =
      divideUp(divideUp(pairs, divideUp(pairs, kMostPairsAtOnce)), kWarpSize) * kWarpSize;
  stream.launch(emitFrames<T>, teamForEach(rows, std::max(pairs, batch.logits.cols)), work);
  stream.launch(sweepTrellises<T>, {count, kPasses, dim3(static_cast<unsigned>(pairsAtOnce))}, work.jobs);
  if (wantsOccupancy) stream.launch(occupyFrames<T>, teamForEach(rows, pairs), work);

  courier.receive();
  for (int64_t index = 0; index < count; ++index) {
    batch.logTotals[index] = *courier.onHost(jobs[index].logTotal);
    if (std::isfinite(batch.logTotals[index]))
      courier.read(jobs[index].bestStates, batch.utterances[index].bestStates);
  }
}

}  // namespace

void GpuDevice::ctc(const CtcBatch& batch) {
  withFloatType(batch.logits.type,
                [&](auto zero) { scoreTargets<decltype(zero)>(stream_, courier_, batch); });
}

}  // namespace lw::cuda
