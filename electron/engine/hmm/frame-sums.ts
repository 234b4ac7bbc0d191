import type { FloatMatrix } from '../formats/matrix.ts'

/** What a diagonal Gaussian needs to know of a set of frames. Sets can be joined, and taken apart again. */
export class FrameSums {
  frames = 0
  /** How many runs of frames were added. */
  examples = 0
  private readonly sums: Float64Array
  private readonly squares: Float64Array

  constructor(readonly dimension: number) {
    this.sums = new Float64Array(dimension)
    this.squares = new Float64Array(dimension)
  }

  static of(dimension: number, parts: Iterable<FrameSums>): FrameSums {
    const total = new FrameSums(dimension)
    for (const part of parts) total.add(part)
    return total
  }

  /** Rows [first, end). */
  addRun({ data }: FloatMatrix, first: number, end: number): void {
    const { sums, squares, dimension } = this
    for (let at = first * dimension; at < end * dimension;) {
      for (let col = 0; col < dimension; col++, at++) {
        sums[col] += data[at]
        squares[col] += data[at] * data[at]
      }
    }
    this.frames += end - first
    this.examples++
  }

  add(other: FrameSums, weight = 1): this {
    for (let col = 0; col < this.dimension; col++) {
      this.sums[col] += weight * other.sums[col]
      this.squares[col] += weight * other.squares[col]
    }
    this.frames += weight * other.frames
    this.examples += weight * other.examples
    return this
  }

  means(): Float64Array {
    return this.sums.map((sum) => sum / this.frames)
  }

  variances(floors: Float64Array): Float64Array {
    return floors.map((floor, col) => Math.max(floor, this.variance(col)))
  }

  /** The least variances that a Gaussian of some of these frames may have. */
  varianceFloors(): Float64Array {
    return this.sums.map((_, col) => Math.max(leastVariance, floorShare * this.variance(col)))
  }

  /** Of the frames under their own Gaussian, less a constant for each frame. */
  logLikelihood(floors: Float64Array): number {
    let logDeterminant = 0
    for (let col = 0; col < this.dimension; col++)
      logDeterminant += Math.log(Math.max(floors[col], this.variance(col)))
    return -0.5 * this.frames * logDeterminant
  }

  private variance(col: number): number {
    return this.squares[col] / this.frames - (this.sums[col] / this.frames) ** 2
  }
}

const floorShare = 0.02
/** For a dimension that never varies. */
const leastVariance = 1e-6
