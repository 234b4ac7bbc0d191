import type { FloatMatrix, Matrix } from '../formats/matrix.ts'
import { framesPerSecond, type SpecAugmentConfig } from '../schema/features.ts'

/** A stretch hides no more of an utterance than this, so that a short word survives. */
const mostHiddenShare = 0.2

function columnMeans({ rows, cols, data }: Matrix): Float32Array {
  const means = new Float32Array(cols)
  for (let at = 0; at < data.length;) for (let col = 0; col < cols; col++) means[col] += data[at++]
  return means.map((sum) => sum / rows)
}

/**
 * A copy of one utterance's features in which random bands and stretches are replaced by each dimension's mean
 * (Park et al. 2019, without time warping). `random` gives numbers in [0, 1) and is the only source of chance.
 */
export function specAugment(features: Matrix, config: SpecAugmentConfig, random: () => number): FloatMatrix {
  const { rows, cols } = features
  const data = new Float32Array(features.data)
  const means = columnMeans(features)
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
