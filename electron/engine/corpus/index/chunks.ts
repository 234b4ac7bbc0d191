import type { ReaderConfig } from '../../schema/job/reader.ts'

/** Utterances that are neighbours in the list, and so mostly on disk, and are read together. */
export interface Chunk {
  readonly firstUtterance: number
  readonly utterances: number
  readonly frames: number
}

const usualChunkFrames = 90_000
/** With fewer chunks in it, a window would hardly mix distant parts of the corpus. */
const leastChunksInWindow = 16

/** A chunk closes once it exceeds the configured size. */
export function formChunks(
  utteranceFrames: ArrayLike<number>,
  { chunkFrames, window }: Pick<ReaderConfig, 'chunkFrames' | 'window'>,
): Chunk[] {
  const limit = chunkFrames ?? Math.min(usualChunkFrames, window / leastChunksInWindow)
  const chunks: Chunk[] = []
  let firstUtterance = 0
  let frames = 0
  for (let end = 1; end <= utteranceFrames.length; end++) {
    frames += utteranceFrames[end - 1]
    if (frames <= limit && end < utteranceFrames.length) continue
    chunks.push({ firstUtterance, utterances: end - firstUtterance, frames })
    firstUtterance = end
    frames = 0
  }
  return chunks
}
