// The utterances of the feature list, while what they need is being looked up.
import { quoted } from '../../formats/io/text.ts'
import { keyMatcher } from '../../formats/keys.ts'
import { InputError } from '../../schema/errors.ts'
import { countOf } from '../../schema/quantities.ts'
import type { MatrixEntry } from '../../formats/matrix-files.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'
import type { UtteranceId } from '../../schema/utterance-id.ts'

export interface Candidate {
  /** As in the feature list. */
  readonly key: string
  readonly id: UtteranceId
  frames: number
  /** One for each input stream. */
  readonly features: MatrixEntry[]
  /** The frames that the other streams have, each with the stream's name for a message. */
  readonly lengths: [what: string, frames: number][]
  /** Addresses in the page store. */
  readonly alignments: number[]
  target?: number
  words?: readonly string[]
  /** The first cause found to skip it. */
  skip?: SkipCause
}

/** Each candidate's place in `keys`. No match at all is an error in `file`, if that is given. */
export function matchKeys(
  candidates: readonly Candidate[],
  keys: readonly string[],
  file: string | null,
): (number | undefined)[] {
  const find = keyMatcher(keys)
  const places = candidates.map(({ key }) => find(key))
  if (file !== null && places.every((place) => place === undefined)) {
    const here = keys.length > 0 ? `this file has keys such as ${quoted(keys[0])}` : 'this file has none'
    throw new InputError(
      `0 of ${candidates.length} matched: the features have keys such as ${quoted(candidates[0].key)}, and ${here}. Make the keys agree.`,
      { file },
    )
  }
  return places
}

/** Trims streams that nearly agree to the shortest, and skips those that do not. Returns notes. */
export function reconcileLengths(candidates: readonly Candidate[], tolerance: number): string[] {
  const alive = candidates.filter(({ skip }) => !skip)
  alive.at(0)?.lengths.forEach((_, stream) => refuseConstantRatio(alive, stream, tolerance))
  let trimmed = 0
  for (const candidate of alive) {
    const { frames, lengths } = candidate
    const odd = lengths.find(([, other]) => Math.abs(other - frames) > tolerance)
    if (odd) {
      candidate.skip = { kind: 'lengthsDiffer', frames, stream: odd[0], other: odd[1] }
    } else if (lengths.some(([, other]) => other !== frames)) {
      candidate.frames = Math.min(frames, ...lengths.map(([, other]) => other))
      trimmed++
    }
  }
  if (trimmed === 0) return []
  return [
    `${countOf(trimmed, 'utterance')} trimmed: streams differed in length by at most ${countOf(tolerance, 'frame')}`,
  ]
}

/** A ratio must be this far from 1, and hold for this share of the utterances, to be blamed on the frame shift. */
const leastRatio = 1.1
const leastShare = 0.8

function refuseConstantRatio(candidates: readonly Candidate[], stream: number, tolerance: number): void {
  const ratios = Float64Array.from(candidates, ({ frames, lengths }) => frames / lengths[stream][1]).sort()
  const ratio = ratios[ratios.length >> 1]
  if (Math.max(ratio, 1 / ratio) < leastRatio) return
  const fitting = candidates.filter(({ frames, lengths }) => {
    const other = lengths[stream][1]
    const slack = (tolerance + 1) * Math.max(ratio, 1) + 0.02 * frames
    return Math.abs(frames - other) > tolerance && Math.abs(frames - ratio * other) <= slack
  })
  if (fitting.length < Math.max(2, leastShare * candidates.length)) return
  const { key, frames, lengths } = fitting[0]
  const [what, other] = lengths[stream]
  throw new InputError(
    `The features have ${Number(ratio.toPrecision(2))} times as many frames as the ${what} throughout (${quoted(key)}: ${frames} and ${other}). ` +
      'They were made with different frame shifts. Make both with one, or for MLF times set reader.frameShiftMs.',
  )
}
