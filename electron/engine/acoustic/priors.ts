// From a network's posteriors to the scaled likelihoods that a search takes.
import type { FloatMatrix, Matrix } from '../formats/matrix.ts'

/** A class with less than this share of an even prior has hardly been trained. */
const leastPriorShare = 0.01

/** Natural logs. A class that was hardly seen gets an even prior, since dividing by its own would make it the favourite. */
export function logPriorsOf(probabilities: Float64Array): Float64Array {
  const even = 1 / probabilities.length
  return probabilities.map((prior) => Math.log(prior < leastPriorShare * even ? even : prior))
}

/** Logits less `scale` times `logPriors`. No softmax is needed, since a constant added to a frame changes no search. */
export function scaledLikelihoods(
  { rows, cols, data: logits }: Matrix,
  logPriors: Float64Array | undefined,
  scale: number,
): FloatMatrix {
  const data = new Float32Array(logits)
  if (logPriors) {
    for (let at = 0; at < data.length;)
      for (let col = 0; col < cols; col++, at++) data[at] = logits[at] - scale * logPriors[col]
  }
  return { rows, cols, data }
}
