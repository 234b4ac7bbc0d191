// The ways into a set's errors: by speaker, and by what was taken for what.
import type { ShownErrors, WordPair } from '../../electron/protocol/index.ts'
import type { Viewport } from '../drawing/viewport.ts'

export interface Group {
  readonly key: string
  readonly errors: number
  /** Most errors first. */
  readonly utterances: readonly ShownErrors[]
}

export interface SpeakerGroup extends Group {
  /** Undefined for all speakers together. */
  readonly speaker?: string
  readonly words: number
}

export interface Confusion extends Group {
  readonly pair: WordPair
}

export const isSamePair = (a: WordPair, b: WordPair): boolean => a[0] === b[0] && a[1] === b[1]
export const rateOf = ({ errors, words }: { errors: number; words: number }): number =>
  errors / Math.max(1, words)

const worstFirst = (utterances: readonly ShownErrors[]): ShownErrors[] =>
  utterances.toSorted((a, b) => b.errors - a.errors || rateOf(b) - rateOf(a))

function speakerGroup(utterances: readonly ShownErrors[], speaker?: string): SpeakerGroup {
  const sum = (field: 'errors' | 'words'): number =>
    utterances.reduce((total, each) => total + each[field], 0)
  const key = speaker === undefined ? 'all' : `speaker ${speaker}`
  return { key, speaker, errors: sum('errors'), words: sum('words'), utterances: worstFirst(utterances) }
}

/** Everyone together, then each speaker from the highest error rate down. */
export function speakersOf(utterances: readonly ShownErrors[]): SpeakerGroup[] {
  const bySpeaker = new Map<string, ShownErrors[]>()
  for (const utterance of utterances)
    if (!bySpeaker.get(utterance.speaker)?.push(utterance)) bySpeaker.set(utterance.speaker, [utterance])
  const speakers = Array.from(bySpeaker, ([speaker, own]) => speakerGroup(own, speaker))
  return [speakerGroup(utterances), ...speakers.sort((a, b) => rateOf(b) - rateOf(a))]
}

/** Commonest first. An utterance that was not heard to its end confuses nothing, and is left out. */
export function confusionsOf(utterances: readonly ShownErrors[]): Confusion[] {
  const found = new Map<string, { key: string; pair: WordPair; errors: number; utterances: ShownErrors[] }>()
  for (const utterance of worstFirst(utterances.filter(({ failure }) => !failure))) {
    for (const pair of utterance.alignment.filter(({ length }) => length > 1)) {
      const key = JSON.stringify(pair)
      const confusion = found.get(key) ?? { key, pair, errors: 0, utterances: [] }
      found.set(key, confusion)
      confusion.errors++
      if (confusion.utterances.at(-1) !== utterance) confusion.utterances.push(utterance)
    }
  }
  return [...found.values()].sort((a, b) => b.errors - a.errors)
}

/** For each pair of the alignment, its place among the words that were heard; a deleted word has the next one's. */
export function heardPlaces(alignment: readonly WordPair[]): number[] {
  let heard = 0
  return alignment.map((pair) => (pair[1] === '' ? heard : heard++))
}

/** A pair with the word that was heard on each side of it, which the ear needs. Without times, the whole utterance. */
export function stretchOf({ alignment, times, seconds }: ShownErrors, index: number): Viewport {
  const place = heardPlaces(alignment)[index]
  const after = alignment[index][1] === '' ? place : place + 1
  return { start: times?.[place - 1]?.[0] ?? 0, end: Math.min(seconds, times?.[after]?.[1] ?? seconds) }
}
