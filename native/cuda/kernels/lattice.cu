// Lattice MMI and sMBR for a whole minibatch: one upload, seven launches (eight with realignment), one
// download.
#include "cuda/gpu_device.h"
#include "cuda/host/row_owners.h"
#include "cuda/kernels/lattice_align.cuh"
#include "cuda/kernels/lattice_sweep.cuh"

namespace lw::cuda {
namespace {

template <typename T>
__global__ void prepareFrames(const LatticeWork work, Normaliser<T>* normalisers) {
  const int64_t row = teamIndex();
  if (row >= work.logits.rows || work.ownerOfRow[row] < 0) return;
  const Normaliser<T> normaliser = teamNormaliser(work.logits.row<T>(row), work.logits.cols);
  if (threadIdx.x > 0) return;
  LatticeJob& job = work.jobs[work.ownerOfRow[row]];
  const int32_t frame = frameOfRow(job.rows, row);
  normalisers[row] = normaliser;
  job.labels[frame] = job.reference[frame];
  job.bestPath[frame] = 0;
  if (!normaliser.isUsable()) job.hasUnusableLogits = 1;
}

__global__ void findArcGammas(const LatticeWork work) {
  const LatticeJob& job = work.jobs[blockIdx.x];
  const LatticeResult result = *job.result;
  forOwnItems(job.arcs, [&](int32_t arc) {
    const PathSum before = job.forward.sums[job.arcEnds[arc].from],
                  after = job.backward.sums[job.arcEnds[arc].to];
    const WeighedArc own = job.weighed[arc];
    const double posterior = exp(before.logSum + own.weight + after.logSum - result.logTotal);
    const double advantage =
        before.rightFrames + own.rightFrames + after.rightFrames - result.expectedCorrect;
    job.arcGamma[arc] = work.options.smbr ? posterior * advantage : posterior;
    if (job.arcPosteriors) job.arcPosteriors[arc] = static_cast<float>(posterior);
  });
}

__global__ void findSegmentGammas(const LatticeWork work) {
  const LatticeJob& job = work.jobs[blockIdx.x];
  forOwnItems(job.segmentCount, [&](int32_t segment) {
    double sum = 0;
#pragma unroll 4
    for (int32_t entry = job.arcsOfSegment.start[segment]; entry < job.arcsOfSegment.start[segment + 1];
         ++entry)
      sum += job.arcGamma[job.arcsOfSegment.items[entry]];
    job.segmentGamma[segment] = sum;
  });
}

// A warp looks up 32 segments at a time. Each senone belongs to one lane, which alone reads and writes it.
template <typename T>
__device__ void addGammasOfFrame(const LatticeWork& work, const LatticeJob& job, int32_t frame, T* gammas) {
  const int32_t run = frame / kFramesPerRun, end = job.segmentsOfRun.start[run + 1];
  for (int32_t first = job.segmentsOfRun.start[run]; first < end; first += kWarpSize) {
    T amount = 0;
    int32_t senone = 0;
    if (static_cast<int32_t>(threadIdx.x) < end - first) {
      const int32_t index = job.segmentsOfRun.items[first + threadIdx.x];
      const PlacedSegment segment = job.segments[index];
      const int32_t offset = frame - segment.firstFrame;
      if (offset >= 0 && offset < segment.frames) {
        amount = static_cast<T>(job.segmentGamma[index]);
        senone = senoneAt(work, job, segment, offset);
      }
    }
    for (unsigned left = __ballot_sync(kWholeWarp, amount != 0); left != 0; left &= left - 1) {
      const int lane = __ffs(left) - 1;
      const uint32_t target = __shfl_sync(kWholeWarp, senone, lane);
      const T added = __shfl_sync(kWholeWarp, amount, lane);
      if (target % kWarpSize == threadIdx.x) gammas[target] += added;
    }
  }
}

// A warp for each row writes its gammas and its gradient.
template <typename T>
__global__ void finishFrames(const LatticeWork work, const Normaliser<T>* normalisers) {
  const int64_t row = teamIndex();
  if (row >= work.logits.rows) return;
  teamClearRow<T>(work.gamma, row);
  const int32_t owner = work.ownerOfRow[row];
  if (owner < 0 || !work.jobs[owner].result->isScored) return teamClearRow<T>(work.gradient, row);

  const LatticeJob& job = work.jobs[owner];
  const LatticeOptions& options = work.options;
  const int32_t frame = frameOfRow(job.rows, row);
  const uint32_t label = job.labels[frame];
  T* const gammas = work.gamma.row<T>(row);
  addGammasOfFrame(work, job, frame, gammas);
  __syncwarp();
  if (!options.smbr && gammas[label] < options.frameDropThreshold) {
    if (threadIdx.x == 0) atomicAdd(&job.result->droppedFrames, 1);
    return teamClearRow<T>(work.gradient, row);
  }

  const Normaliser<T> normaliser = normalisers[row];
  const auto softmaxShare = static_cast<T>(1 - options.smoothing);
  const auto gammaShare = static_cast<T>(options.smbr ? -options.smoothing : options.smoothing);
  const T labelShare = options.smbr ? softmaxShare : 1;
  forOwnShare(work.gradient.cols, [&](uint32_t senone) {
    work.gradient.row<T>(row)[senone] =
        softmaxShare * normaliser.probability(work.logits.row<T>(row)[senone]) + gammaShare * gammas[senone] -
        (senone == label ? labelShare : 0);
  });
}

void writeUnits(const UnitTable& table, Unit* units) {
  for (int64_t index = 0; index < table.senones.size; ++index) {
    Unit unit{{}, 0, table.topologyOfUnit[index], table.phoneOfUnit[index], table.isSilence[index]};
    for (const int32_t senone : table.senones[index].ofState) {
      if (senone < 0) break;
      unit.senones[unit.states++] = senone;
    }
    units[index] = unit;
  }
}

template <typename T>
void launchAll(Stream& stream, const LatticeWork& work, const std::vector<LatticeJob>& jobs,
               Normaliser<T>* normalisers) {
  const int64_t count = jobs.size();
  const auto threadForEachOf = [&](int32_t LatticeJob::*items) {
    int32_t most = 0;
    for (const LatticeJob& job : jobs) most = std::max(most, job.*items);
    return threadForEach(count, most);
  };
  stream.launch(prepareFrames<T>, teamForEach(work.logits.rows, work.logits.cols), work, normalisers);
  stream.launch(realignReferences<T>, threadForEachOf(&LatticeJob::phoneCount), work);
  stream.launch(alignSegments<T>, threadForEachOf(&LatticeJob::segmentCount), work);
  stream.launch(weighArcs, threadForEachOf(&LatticeJob::arcs), work);
  stream.launch(sweepLattices<T>, {count, kLatticePasses, dim3(kBlockThreads)}, work);
  stream.launch(findArcGammas, threadForEachOf(&LatticeJob::arcs), work);
  stream.launch(findSegmentGammas, threadForEachOf(&LatticeJob::segmentCount), work);
  stream.launch(finishFrames<T>, warpForEach(work.logits.rows), work, normalisers);
}

template <typename T>
void scoreLattices(Stream& stream, Courier& courier, ThreadPool& threads, const LatticeBatch& batch) {
  thread_local std::vector<LatticeJob> jobsOfThread;
  // The pool's threads must see this thread's.
  std::vector<LatticeJob>& jobs = jobsOfThread;
  const int64_t count = batch.utterances.size(), rows = batch.logits.rows;
  jobs.resize(count);

  LatticeWork work{batch.logits, batch.gamma, batch.gradient, batch.options, nullptr,
                   nullptr,      nullptr,     nullptr,        nullptr};
  Normaliser<T>* normalisers = nullptr;
  courier.layOut([&](Parcel& parcel) {
    work.logPriors = parcel.sent.take<double>(batch.logits.cols);
    work.units = parcel.sent.take<Unit>(batch.units.senones.size);
    work.topologies = parcel.sent.take<Topology>(batch.units.topologies.size);
    work.ownerOfRow = parcel.sent.take<int32_t>(rows);
    work.jobs = parcel.sent.take<LatticeJob>(count);
    normalisers = parcel.scratch.take<Normaliser<T>>(rows);
    for (int64_t index = 0; index < count; ++index)
      jobs[index] = carveLatticeJob(parcel, batch.utterances[index]);
  });
  std::fill_n(courier.onHost(work.logPriors), batch.logits.cols, 0.0);
  courier.write(batch.logPriors, work.logPriors);
  writeUnits(batch.units, courier.onHost(work.units));
  courier.write(batch.units.topologies, work.topologies);
  writeRowOwners(batch.utterances, rows, courier.onHost(work.ownerOfRow));
  threads.forEach(count,
                  [&](int64_t index) { writeLatticeJob(courier, batch.utterances[index], jobs[index]); });
  std::copy(jobs.begin(), jobs.end(), courier.onHost(work.jobs));

  courier.send();
  launchAll(stream, work, jobs, normalisers);
  courier.receive();
  for (int64_t index = 0; index < count; ++index)
    readLatticeJob(courier, jobs[index], batch.utterances[index], batch.figures[index]);
}

}  // namespace

void GpuDevice::lattice(const LatticeBatch& batch) {
  withFloatType(batch.logits.type,
                [&](auto zero) { scoreLattices<decltype(zero)>(stream_, courier_, hostThreads_, batch); });
}

}  // namespace lw::cuda
