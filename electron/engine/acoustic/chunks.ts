// A long recording goes through a model in overlapping chunks, so that memory does not grow with its length.

/** Frames [from, to) go in, and the outputs for frames [keepFrom, keepTo) are kept. */
export interface Chunk {
  readonly from: number
  readonly to: number
  readonly keepFrom: number
  readonly keepTo: number
}

export interface Chunking {
  /** Up to this many frames go through whole. */
  readonly most: number
  /** Frames of context on each side of what is kept. */
  readonly margin: number
  /** Chunks start at multiples of this, so that their outputs fall on the frames of the whole. */
  readonly step: number
}

/** Chunks of about one size, whose kept parts tile the frames. */
export function chunksOf(frames: number, { most, margin, step }: Chunking): Chunk[] {
  if (frames <= most) return [{ from: 0, to: frames, keepFrom: 0, keepTo: frames }]
  const inSteps = (count: number): number => Math.ceil(count / step) * step
  const kept = inSteps(frames / Math.ceil(frames / (most - 2 * margin)))
  return Array.from({ length: Math.ceil(frames / kept) }, (_, index) => ({
    from: Math.max(0, index * kept - inSteps(margin)),
    to: Math.min(frames, (index + 1) * kept + inSteps(margin)),
    keepFrom: index * kept,
    keepTo: Math.min(frames, (index + 1) * kept),
  }))
}

interface Rows<Data> {
  readonly rows: number
  readonly cols: number
  readonly data: Data
}

/** The kept rows of each chunk's output, end to end. An output row covers `step` frames. */
export function joinChunks(
  chunks: readonly Chunk[],
  outputs: readonly Rows<Float32Array | Float64Array>[],
  step: number,
): Rows<Float32Array> {
  const { cols } = outputs[0]
  const kept = chunks.map(({ from, keepFrom, keepTo }, index) => {
    const { rows, data } = outputs[index]
    const end = index === chunks.length - 1 ? rows : (keepTo - from) / step
    return data.subarray(((keepFrom - from) / step) * cols, end * cols)
  })
  const data = new Float32Array(kept.reduce((sum, part) => sum + part.length, 0))
  kept.reduce((at, part) => (data.set(part, at), at + part.length), 0)
  return { rows: data.length / cols, cols, data }
}
