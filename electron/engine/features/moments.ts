import type { FloatMatrix } from '../formats/matrix.ts'

/** Keeps a constant dimension, such as one above a recording's bandwidth, from being blown up. */
const varianceFloor = 1e-4

/** What is left of `Moments` when it is sent to another thread. */
export type MomentSums = Pick<Moments, 'frames' | 'sums' | 'squares'>

/** The mean and variance of each dimension of the frames added so far. */
export class Moments {
  frames = 0
  readonly sums: Float64Array
  readonly squares: Float64Array

  constructor(dimension: number) {
    this.sums = new Float64Array(dimension)
    this.squares = new Float64Array(dimension)
  }

  /** Adds the `chosen` rows, or all. It goes down each column, so that its sums stay in registers. */
  add({ rows, cols, data }: FloatMatrix, chosen?: Int32Array): void {
    const count = chosen?.length ?? rows
    for (let col = 0; col < cols; col++) {
      let sum = this.sums[col]
      let squares = this.squares[col]
      for (let at = 0; at < count; at++) {
        const value = data[(chosen ? chosen[at] : at) * cols + col]
        sum += value
        squares += value * value
      }
      this.sums[col] = sum
      this.squares[col] = squares
    }
    this.frames += count
  }

  merge({ frames, sums, squares }: MomentSums): void {
    this.frames += frames
    sums.forEach((sum, col) => (this.sums[col] += sum))
    squares.forEach((square, col) => (this.squares[col] += square))
  }

  means(): Float64Array {
    return this.sums.map((sum) => sum / this.frames)
  }

  variances(): Float64Array {
    return this.means().map((mean, col) =>
      Math.max(varianceFloor, this.squares[col] / this.frames - mean * mean),
    )
  }

  /** Subtracts the means from `features` in place and, if asked, divides by the standard deviations. */
  normalize({ cols, data }: FloatMatrix, unitVariance: boolean): void {
    const means = this.means()
    const scales = this.variances().map((variance) => (unitVariance ? variance ** -0.5 : 1))
    for (let at = 0; at < data.length;) {
      for (let col = 0; col < cols; col++, at++) data[at] = (data[at] - means[col]) * scales[col]
    }
  }
}
