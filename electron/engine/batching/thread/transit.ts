// Cloning a message costs about a microsecond an object, so a minibatch's many small ones travel as arrays and text.
import type { ReaderPosition } from '../../schema/job/reader.ts'
import type { CorpusIndex } from '../../corpus/index/corpus-index.ts'
import { type Layout, layoutOfFrames, type SequenceSpan } from '../../backend/layout.ts'
import type { EpochRequest, Minibatch, MinibatchUtterance } from '../minibatch.ts'

export type MinibatchMode = EpochRequest['minibatch']['mode']

export interface SentMinibatch {
  readonly rest: Omit<Minibatch, 'layout' | 'stateLayout' | 'utterances' | 'position'>
  /** Channels, steps, then each sequence's four numbers. Null for frames, and for a state layout that is the layout. */
  readonly layout: Int32Array | null
  readonly stateLayout: Int32Array | null
  /** Truncated utterances are only their places in the corpus. */
  readonly utterances: readonly MinibatchUtterance[] | Int32Array
  readonly position: string
}

function packLayout({ channels, steps, sequences }: Layout): Int32Array {
  const numbers = new Int32Array(2 + 4 * sequences.length)
  let at = 0
  numbers[at++] = channels
  numbers[at++] = steps
  for (const { id, channel, begin, end } of sequences) {
    numbers[at++] = id
    numbers[at++] = channel
    numbers[at++] = begin
    numbers[at++] = end
  }
  return numbers
}

function unpackLayout(numbers: Int32Array): Layout {
  const sequences: SequenceSpan[] = []
  for (let at = 2; at < numbers.length; at += 4) {
    sequences.push({
      id: numbers[at],
      channel: numbers[at + 1],
      begin: numbers[at + 2],
      end: numbers[at + 3],
    })
  }
  return { channels: numbers[0], steps: numbers[1], sequences }
}

export function packMinibatch(
  { layout, stateLayout, utterances, position, ...rest }: Minibatch,
  mode: MinibatchMode,
): SentMinibatch {
  return {
    rest,
    layout: mode === 'frames' ? null : packLayout(layout),
    stateLayout: stateLayout === layout ? null : packLayout(stateLayout),
    utterances: mode === 'truncated' ? new Int32Array(utterances.map(({ index }) => index)) : utterances,
    position: JSON.stringify(position),
  }
}

export function unpackMinibatch(sent: SentMinibatch, corpus: CorpusIndex): Minibatch {
  const layout = sent.layout ? unpackLayout(sent.layout) : layoutOfFrames(sent.rest.frames)
  return Object.assign(sent.rest, {
    layout,
    stateLayout: sent.stateLayout ? unpackLayout(sent.stateLayout) : layout,
    utterances:
      sent.utterances instanceof Int32Array ? bareUtterances(sent.utterances, corpus) : sent.utterances,
    position: JSON.parse(sent.position) as ReaderPosition,
  })
}

/** Without their supervision. */
export function bareUtterances(places: Int32Array, { keys, frames }: CorpusIndex): MinibatchUtterance[] {
  const utterances: MinibatchUtterance[] = []
  for (const index of places) utterances.push({ index, key: keys[index], frames: frames[index] })
  return utterances
}
