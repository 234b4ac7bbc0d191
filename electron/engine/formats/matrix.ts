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
