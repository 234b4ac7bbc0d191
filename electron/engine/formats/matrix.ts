/** A row-major matrix on the host; for features and scores, one row a frame. */
export interface Matrix {
  readonly rows: number
  readonly cols: number
  readonly data: Float32Array | Float64Array
}
