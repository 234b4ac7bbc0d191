import type { FloatMatrix, Matrix } from '../formats/matrix.ts'
import { framesPerSecond, type SpecAugmentConfig } from '../schema/job/features.ts'
import { Moments } from './moments.ts'

/** A stretch hides no more of an utterance than this, so that a short word survives. */
const mostHiddenShare = 0.2

/** The coloring is a sum of this many cosines across the bands, each weaker than the one before. */
const coloringTerms = 5

/** A constant for each dimension, in standard deviations. */
function randomColoring(cols: number, size: number, random: () => number): Float64Array {
  const normal = (): number => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())
  const weights = Array.from({ length: coloringTerms }, (_, term) => (size * normal()) / (term + 1))
  return new Float64Array(cols).map((_, col) =>
    weights.reduce((sum, weight, term) => sum + weight * Math.cos((Math.PI * term * (col + 0.5)) / cols), 0),
  )
}

/** Adds the coloring in place, and returns the new mean of each dimension. */
function addColoring(features: FloatMatrix, coloring: Float64Array): Float64Array {
  const { cols, data } = features
  const moments = new Moments(cols)
  moments.add(features)
  const offsets = moments.variances().map((variance, col) => Math.sqrt(variance) * coloring[col])
  for (let at = 0; at < data.length;) for (let col = 0; col < cols; col++) data[at++] += offsets[col]
  return moments.means().map((mean, col) => mean + offsets[col])
}

/**
 * A copy of one utterance's features in which random bands and stretches are replaced by each dimension's mean
 * (Park et al. 2019, without time warping). `random` gives numbers in [0, 1) and is the only source of chance.
 */
export function specAugment(features: Matrix, config: SpecAugmentConfig, random: () => number): FloatMatrix {
  const { rows, cols } = features
  const data = new Float32Array(features.data)
  const means = addColoring({ rows, cols, data }, randomColoring(cols, config.coloring, random))
  const pickRange = (size: number, mostWidth: number): [start: number, end: number] => {
    const width = Math.floor(random() * (Math.min(size, mostWidth) + 1))
    const start = Math.floor(random() * (size - width + 1))
    return [start, start + width]
  }
  for (let mask = 0; mask < config.frequencyMasks; mask++) {
    const [start, end] = pickRange(cols, config.frequencyWidth)
    for (let at = 0; at < data.length; at += cols)
      for (let col = start; col < end; col++) data[at + col] = means[col]
  }
  const timeMasks = Math.floor((config.timeMasksPerSecond * rows) / framesPerSecond + random())
  for (let mask = 0; mask < timeMasks; mask++) {
    const [start, end] = pickRange(rows, Math.min(config.timeWidth, Math.floor(mostHiddenShare * rows)))
    for (let row = start; row < end; row++) data.set(means, row * cols)
  }
  return { rows, cols, data }
}
