// Feature means and deviations, and class priors.
import type { Matrix } from '../../formats/matrix.ts'
import type { FeatureStatistics, InputStream } from '../corpus-types.ts'

const leastVariance = 1e-10

/** Sums over stacked frames without stacking them: a shifted copy differs from the utterance only at its ends. */
export class StackedMoments {
  frames = 0
  private readonly sums: Float64Array
  private readonly squares: Float64Array
  /** Subtracted from every frame, so that a large mean does not swamp a small variance. */
  private origin: Float64Array | undefined

  constructor(private readonly input: InputStream) {
    this.sums = new Float64Array(input.dim)
    this.squares = new Float64Array(input.dim)
  }

  /** A matrix of one row stands for all `frames`. */
  add({ rows, cols, data }: Matrix, frames: number): void {
    const origin = (this.origin ??= Float64Array.from(data.subarray(0, cols)))
    const sums = new Float64Array(cols)
    const squares = new Float64Array(cols)
    for (let row = 0, at = 0; row < rows; row++) {
      for (let col = 0; col < cols; col++, at++) {
        const value = data[at] - origin[col]
        sums[col] += value
        squares[col] += value * value
      }
    }
    const repeats = frames / rows
    const [before, after] = this.input.context
    for (let shift = -before, at = 0; shift <= after; shift++) {
      // A shift loses this many frames at one end, and repeats the frame at the other in their place.
      const lost = Math.min(Math.abs(shift), rows)
      const firstLost = shift > 0 ? 0 : rows - lost
      const edge = shift > 0 ? rows - 1 : 0
      for (let col = 0; col < cols; col++, at++) {
        const repeated = data[edge * cols + col] - origin[col]
        this.sums[at] += repeats * sums[col] + lost * repeated
        this.squares[at] += repeats * squares[col] + lost * repeated * repeated
        for (let row = firstLost; row < firstLost + lost; row++) {
          const value = data[row * cols + col] - origin[col]
          this.sums[at] -= value
          this.squares[at] -= value * value
        }
      }
    }
    this.frames += frames
  }

  finish(): FeatureStatistics {
    const { frames, origin = [0], sums, squares } = this
    return {
      mean: sums.map((sum, at) => origin[at % origin.length] + sum / frames),
      inverseDeviation: squares.map(
        (square, at) => 1 / Math.sqrt(Math.max(square / frames - (sums[at] / frames) ** 2, leastVariance)),
      ),
    }
  }
}

/** Each class's share of the counts, and at least `floor`. */
export function flooredShares(counts: Float64Array, floor: number): Float64Array {
  const total = counts.reduce((sum, count) => sum + count, 0)
  return counts.map((count) => Math.max(count / total, floor))
}
