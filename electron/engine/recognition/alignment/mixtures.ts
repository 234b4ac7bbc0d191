// Mixtures of diagonal Gaussians, trained with each frame given wholly to its best Gaussian.
import type { TranscriptGraph } from '../../automata/transcript-graph.ts'
import { alignmentAddon, type Mixtures, type Pruning } from '../../backend/alignment-kernels.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import type { FrameSums } from '../../hmm/frame-sums.ts'
import type { Skipped } from '../../schema/outcome.ts'
import { type Alignment, alignmentOf, type Pin, searchOf } from './align.ts'

/** A Gaussian with fewer frames is dropped, and one with fewer than three times as many is not split. */
const leastFrames = 15
/** How far the halves of a split Gaussian move apart, in standard deviations. */
const splitDistance = 0.2
const pruning: Pruning = { beam: 150, maxActive: 400 }

interface Gaussian {
  readonly frames: number
  readonly means: Float64Array
  readonly variances: Float64Array
}

/** Splits the heaviest Gaussians until there are `wanted`. */
function grow(gaussians: Gaussian[], wanted: number): Gaussian[] {
  const [heaviest, ...rest] = gaussians.toSorted((a, b) => b.frames - a.frames)
  const { frames, means, variances } = heaviest
  if (gaussians.length >= wanted || frames < 3 * leastFrames) return gaussians
  const halves = [-splitDistance, splitDistance].map((distance) => ({
    frames: frames / 2,
    means: means.map((mean, col) => mean + distance * Math.sqrt(variances[col])),
    variances,
  }))
  return grow([...rest, ...halves], wanted)
}

/** `statistics` has the frames of each Gaussian of each class. A class with too few takes those of `overall`. */
export function estimateMixtures(
  statistics: readonly (readonly FrameSums[])[],
  overall: FrameSums,
  sizeOf: (classId: number) => number,
): Mixtures {
  const { dimension } = overall
  const floors = overall.varianceFloors()
  const gaussianOf = (sums: FrameSums): Gaussian => ({
    frames: sums.frames,
    means: sums.means(),
    variances: sums.variances(floors),
  })
  const mixtures = statistics.map((parts, classId) => {
    const kept = parts.filter(({ frames }) => frames >= leastFrames).map(gaussianOf)
    return kept.length > 0 ? grow(kept, sizeOf(classId)) : [gaussianOf(overall)]
  })
  let count = 0
  const firstGaussian = Int32Array.from([0, ...mixtures.map(({ length }) => (count += length))])
  const [means, scales] = [0, 1].map(() => new Float32Array(count * dimension))
  const peaks = new Float32Array(count)
  mixtures.forEach((gaussians, classId) => {
    const total = gaussians.reduce((sum, { frames }) => sum + frames, 0)
    gaussians.forEach((gaussian, index) => {
      const at = firstGaussian[classId] + index
      means.set(gaussian.means, at * dimension)
      scales.set(
        gaussian.variances.map((variance) => Math.sqrt(0.5 / variance)),
        at * dimension,
      )
      peaks[at] = gaussian.variances.reduce(
        (peak, variance) => peak - 0.5 * Math.log(2 * Math.PI * variance),
        Math.log(gaussian.frames / total),
      )
    })
  })
  return { dimension, means, scales, peaks, firstGaussian }
}

export interface GaussianRequest {
  readonly transcript: TranscriptGraph
  readonly features: FloatMatrix
  readonly pins?: readonly Pin[]
}

/** `gaussians` has the one that scored each frame. Only the classes in the beam are ever scored. */
export function alignWithGaussians(
  mixtures: Mixtures,
  requests: readonly GaussianRequest[],
  threads: number,
): { alignment: Alignment | Skipped; gaussians: Int32Array }[] {
  const utterances = requests.map(({ transcript, features, pins }) => ({
    ...searchOf(transcript, features.rows, pruning, pins),
    features: features.data,
    gaussians: new Int32Array(features.rows),
  }))
  const totals = alignmentAddon().bestGaussianPaths({ mixtures, utterances, threads })
  return utterances.map((utterance, index) => ({
    alignment: alignmentOf(requests[index].transcript, utterance, totals[index]),
    gaussians: utterance.gaussians,
  }))
}

/** In order, in groups of about `frames` frames: enough to share among threads, and quick enough to stop between. */
export function* inBatches<Item>(
  items: Iterable<Item>,
  framesOf: (item: Item) => number,
  frames: number,
): Generator<Item[]> {
  let batch: Item[] = []
  let held = 0
  for (const item of items) {
    batch.push(item)
    if ((held += framesOf(item)) < frames) continue
    yield batch
    batch = []
    held = 0
  }
  if (batch.length > 0) yield batch
}
