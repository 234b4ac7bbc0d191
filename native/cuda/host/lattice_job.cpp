#include "cuda/host/lattice_job.h"

#include <numeric>

namespace lw::cuda {
namespace {

int32_t firstRunOf(const Segment& segment) { return segment.firstFrame / kFramesPerRun; }
int32_t endRunOf(const Segment& segment) {
  return segment.frames == 0 ? firstRunOf(segment)
                             : (segment.firstFrame + segment.frames - 1) / kFramesPerRun + 1;
}

template <typename Item>
Groups<Item> carveGroups(Parcel& parcel, int64_t groups, int64_t items) {
  if (items > INT32_MAX)
    throw DeviceError("A lattice is too large for the GPU. Prune it, or use the device \"cpu\".");
  return {parcel.sent.take<int32_t>(groups + 1), parcel.sent.take<Item>(items)};
}

// A stable counting sort. list(add) must call add(group, item) for every item, the same way twice.
template <typename Item, typename List>
void sortIntoGroups(int64_t groups, int32_t* start, Item* items, const List& list) {
  std::fill_n(start, groups + 1, 0);
  list([&](int32_t group, const Item&) { ++start[group + 1]; });
  // Each group's start is kept one place up, from where filling the group moves it to the next group's start.
  std::exclusive_scan(start + 1, start + groups + 1, start + 1, 0);
  list([&](int32_t group, const Item& item) { items[start[group + 1]++] = item; });
}

template <typename Item, typename List>
void writeGroups(const Courier& courier, const Groups<Item>& out, int64_t groups, const List& list) {
  sortIntoGroups(groups, courier.onHost(out.start), courier.onHost(out.items), list);
}

int64_t placeSegments(Span<const Segment> segments, int64_t firstState, PlacedSegment* out) {
  for (const Segment& segment : segments) {
    *out++ = {segment, firstState};
    firstState += segment.frames;
  }
  return firstState;
}

void writeNodesAndArcs(const Courier& courier, const SegmentLattice& lattice, LatticeJob& job) {
  thread_local std::vector<int32_t> memory;
  memory.assign(3 * size_t(lattice.nodes), 0);
  int32_t *const levelOf = memory.data(), *const inOrder = levelOf + lattice.nodes,
                 *const renumbered = inOrder + lattice.nodes;
  for (int32_t arc = 0; arc < job.arcs; ++arc)
    levelOf[lattice.arcTo[arc]] = std::max(levelOf[lattice.arcTo[arc]], levelOf[lattice.arcFrom[arc]] + 1);
  job.levels = *std::max_element(levelOf, levelOf + lattice.nodes) + 1;
  sortIntoGroups(job.levels, courier.onHost(job.levelStart), inOrder, [&](const auto& add) {
    for (int32_t node = 0; node < lattice.nodes; ++node) add(levelOf[node], node);
  });
  for (int32_t place = 0; place < lattice.nodes; ++place) renumbered[inOrder[place]] = place;
  job.forward.origin = renumbered[0];
  job.backward.origin = renumbered[lattice.nodes - 1];

  ArcEnds* const ends = courier.onHost(job.arcEnds);
  for (int32_t arc = 0; arc < job.arcs; ++arc)
    ends[arc] = {renumbered[lattice.arcFrom[arc]], renumbered[lattice.arcTo[arc]]};
  writeGroups(courier, job.forward.linksOfNode, job.nodes, [&](const auto& add) {
    for (int32_t arc = 0; arc < job.arcs; ++arc) add(ends[arc].to, Link{ends[arc].from, arc});
  });
  writeGroups(courier, job.backward.linksOfNode, job.nodes, [&](const auto& add) {
    for (int32_t arc = 0; arc < job.arcs; ++arc) add(ends[arc].from, Link{ends[arc].to, arc});
  });
}

}  // namespace

LatticeJob carveLatticeJob(Parcel& parcel, const LatticeUtterance& utterance) {
  const SegmentLattice& lattice = utterance.lattice;
  const int64_t frames = lattice.frames, nodes = lattice.nodes, arcs = lattice.arcs(),
                segments = lattice.segments.size;
  int64_t states = 0, runEntries = 0;
  for (const Segment& segment : lattice.segments) {
    states += segment.frames;
    runEntries += endRunOf(segment) - firstRunOf(segment);
  }
  for (const Segment& phone : utterance.realignPhones) states += phone.frames;

  LatticeJob job{};
  job.rows = utterance.rows;
  job.nodes = lattice.nodes;
  job.arcs = static_cast<int32_t>(arcs);
  job.segmentCount = static_cast<int32_t>(segments);
  job.phoneCount = static_cast<int32_t>(utterance.realignPhones.size);

  job.reference = parcel.sent.take<int32_t>(frames);
  job.referenceUnits = parcel.sent.take<int32_t>(utterance.referenceUnits.size);
  job.segments = parcel.sent.take<PlacedSegment>(segments);
  job.phones = parcel.sent.take<PlacedSegment>(job.phoneCount);
  job.arcEnds = parcel.sent.take<ArcEnds>(arcs);
  job.arcScore = parcel.sent.take<float>(arcs);
  job.levelStart = parcel.sent.take<int32_t>(nodes + 1);
  job.segmentsOfArc = carveGroups<int32_t>(parcel, arcs, lattice.arcSegments.size);
  job.arcsOfSegment = carveGroups<int32_t>(parcel, segments, lattice.arcSegments.size);
  job.segmentsOfRun = carveGroups<int32_t>(parcel, divideUp(frames, kFramesPerRun), runEntries);
  for (Direction* direction : {&job.forward, &job.backward})
    *direction = {carveGroups<Link>(parcel, nodes, arcs), 0, parcel.scratch.take<PathSum>(nodes)};

  job.states = parcel.scratch.take<uint8_t>(states);
  job.aligned = parcel.scratch.take<AlignedSegment>(segments);
  job.weighed = parcel.scratch.take<WeighedArc>(arcs);
  job.bestScore = parcel.scratch.take<double>(nodes);
  job.arcGamma = parcel.scratch.take<double>(arcs);
  job.segmentGamma = parcel.scratch.take<double>(segments);
  job.bestLink = parcel.scratch.take<Link>(nodes);
  job.bestArcs = parcel.scratch.take<int32_t>(nodes);

  job.result = parcel.returned.take<LatticeResult>(1);
  job.labels = parcel.returned.take<int32_t>(frames);
  job.bestPath = parcel.returned.take<int32_t>(frames);
  if (utterance.arcPosteriors) job.arcPosteriors = parcel.returned.take<float>(arcs);
  return job;
}

void writeLatticeJob(const Courier& courier, const LatticeUtterance& utterance, LatticeJob& job) {
  const SegmentLattice& lattice = utterance.lattice;
  courier.write(utterance.reference, job.reference);
  courier.write(utterance.referenceUnits, job.referenceUnits);
  courier.write(lattice.arcScore, job.arcScore);
  courier.write(lattice.arcSegmentStart, job.segmentsOfArc.start);
  courier.write(lattice.arcSegments, job.segmentsOfArc.items);
  const int64_t states = placeSegments(lattice.segments, 0, courier.onHost(job.segments));
  placeSegments(utterance.realignPhones, states, courier.onHost(job.phones));
  writeNodesAndArcs(courier, lattice, job);

  // Word lattices have a few crowded nodes in a level, and frame-level ones many nodes of an arc or two.
  constexpr int64_t kLanesInBlock = 256, kLanesInWarp = 32;
  const int64_t wanted =
      std::max(divideUp(job.arcs, job.nodes), kLanesInBlock * job.levels / (2 * int64_t{job.nodes}));
  for (job.lanesPerNode = 1; job.lanesPerNode < std::min(wanted, kLanesInWarp);) job.lanesPerNode *= 2;

  writeGroups(courier, job.arcsOfSegment, job.segmentCount, [&](const auto& add) {
    for (int32_t arc = 0; arc < job.arcs; ++arc) {
      for (int32_t entry = lattice.arcSegmentStart[arc]; entry < lattice.arcSegmentStart[arc + 1]; ++entry)
        add(lattice.arcSegments[entry], arc);
    }
  });
  writeGroups(courier, job.segmentsOfRun, divideUp(lattice.frames, kFramesPerRun), [&](const auto& add) {
    for (int32_t index = 0; index < job.segmentCount; ++index) {
      const Segment& segment = lattice.segments[index];
      for (int32_t run = firstRunOf(segment), end = endRunOf(segment); run < end; ++run) add(run, index);
    }
  });
}

void readLatticeJob(const Courier& courier, const LatticeJob& job, const LatticeUtterance& utterance,
                    LatticeFigures& figures) {
  const LatticeResult& result = *courier.onHost(job.result);
  figures = {result.logTotal, result.referenceScore, result.expectedCorrect,
             static_cast<double>(result.droppedFrames)};
  courier.read(job.labels, utterance.labels);
  if (!result.isScored) return;
  courier.read(job.bestPath, utterance.bestPath);
  courier.read(job.arcPosteriors, utterance.arcPosteriors);
}

}  // namespace lw::cuda
