const mebibyte = 2 ** 20

/** What we refuse to read, so that a damaged file cannot take all memory. docs/reference/formats.md lists these. */
export const limits = {
  /** A file that is read whole, a gzip file once expanded, or one matrix. Plain archives may be any size. */
  bytesInMemory: 2048 * mebibyte - 1,
  /** Gzip may always expand to this many bytes... */
  gzipAllowance: 256 * mebibyte,
  /** ...and beyond that to this many times its own size. */
  gzipRatio: 200,
  lineBytes: 16 * mebibyte,
  /** A text file that is parsed as one string: TextGrid, YAML, a config. */
  documentBytes: 256 * mebibyte,
  /** 46 hours at 10 ms. */
  utteranceFrames: 2 ** 24,
  latticeArcs: 2 ** 25,
  /** Summed over the arcs of one lattice. */
  latticeUnits: 2 ** 27,
  nesting: 64,
} as const
