/** A row-major matrix on the host; for features and scores, one row a frame. */
export interface Matrix {
  readonly rows: number
  readonly cols: number
  readonly data: Float32Array | Float64Array
}

export interface FloatMatrix extends Matrix {
  readonly data: Float32Array
}

/** Rows or columns, counted from 0. `last` is included, as in an SCP. */
export interface Span {
  readonly first: number
  readonly last: number
}

/** Whether each frame lies between 0 and 1 and sums to 1, as nearly as half precision allows. */
export function holdsProbabilities({ rows, cols, data }: Matrix): boolean {
  for (let row = 0; row < rows; row++) {
    let sum = 0
    for (let at = row * cols; at < (row + 1) * cols; at++) sum += data[at] >= 0 ? data[at] : NaN
    // A batch pads with rows of zeros.
    if (!(Math.abs(sum - 1) < 0.02 || (sum === 0 && row > 0))) return false
  }
  return rows > 0 && cols > 1
}
