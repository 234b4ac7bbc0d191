// Mixtures of diagonal Gaussians, trained with each frame given wholly to its best Gaussian.
import type { Moments } from '../../features/moments.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { type Mixtures, searchAddon } from '../../backend/search-kernels.ts'

/** A Gaussian with fewer frames is dropped, and one with fewer than three times as many is not split. */
const leastFrames = 15
/** As a share of the corpus's variance. */
const varianceFloor = 0.02
/** How far the halves of a split Gaussian move apart, in standard deviations. */
const splitDistance = 0.2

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

/** `statistics` has the frames of each Gaussian of each mixture. A mixture with too few takes those of `overall`. */
export function estimateMixtures(
  statistics: readonly (readonly Moments[])[],
  overall: Moments,
  sizeOf: (mixture: number) => number,
): Mixtures {
  const floors = overall.variances().map((variance) => variance * varianceFloor)
  const gaussianOf = (moments: Moments): Gaussian => ({
    frames: moments.frames,
    means: moments.means(),
    variances: moments.variances().map((variance, col) => Math.max(variance, floors[col])),
  })
  const mixtures = statistics.map((parts, mixture) => {
    const kept = parts.filter(({ frames }) => frames >= leastFrames).map(gaussianOf)
    return kept.length > 0 ? grow(kept, sizeOf(mixture)) : [gaussianOf(overall)]
  })
  const logWeights = mixtures.flatMap((gaussians) => {
    const total = gaussians.reduce((sum, { frames }) => sum + frames, 0)
    return gaussians.map(({ frames }) => Math.log(frames / total))
  })
  let count = 0
  return {
    dimension: floors.length,
    means: Float32Array.from(mixtures.flat().flatMap(({ means }) => [...means])),
    variances: Float32Array.from(mixtures.flat().flatMap(({ variances }) => [...variances])),
    logWeights: Float32Array.from(logWeights),
    firstGaussian: Int32Array.of(0, ...mixtures.map(({ length }) => (count += length))),
  }
}

/** [frames, wanted]: the log-likelihood of each wanted mixture, and the Gaussian that gave it. */
export function scoreMixtures(
  mixtures: Mixtures,
  { rows, data: features }: FloatMatrix,
  wanted: Int32Array,
): FloatMatrix & { readonly best: Int32Array } {
  const scores = new Float32Array(rows * wanted.length)
  const best = new Int32Array(scores.length)
  searchAddon().scoreGaussians({ mixtures, features, wanted, scores, best })
  return { rows, cols: wanted.length, data: scores, best }
}
