// corrections.json: the results that the user wants for some utterances. The corpus itself is never changed.
import { z } from 'zod'
import { SetName } from '../utterance-id.ts'

export const correctionsFormatVersion = 2

const seconds = z.number().min(0)

/** The boundary between two phones lies at `seconds`, counted from the utterance's start as it was recorded. */
export const Pin = z.strictObject({
  before: z.string(),
  after: z.string(),
  /** Which of the places where these two phones meet, from 0. */
  occurrence: z.int().min(0).default(0),
  seconds,
})
export type Pin = z.output<typeof Pin>

/** A pin for the boundary before `phones[index]`. */
export function pinBefore(phones: readonly string[], index: number, seconds: number): Pin {
  const [before, after] = [phones[index - 1], phones[index]]
  const earlier = phones.filter((phone, at) => at < index && phone === after && phones[at - 1] === before)
  return { before, after, occurrence: earlier.length, seconds }
}

/** Version 1 knew a boundary only by the time at which the corpus's own labels have it. */
const TimedPin = z.strictObject({ from: seconds, seconds })

const AnyPin = z.union([Pin, TimedPin])
export type AnyPin = z.output<typeof AnyPin>

/** It holds for the utterance's copies at other speeds too. */
export const Correction = z.strictObject({
  set: SetName.default('train'),
  /** As the user's corpus has it. */
  key: z.string(),
  /** Leave the utterance out. */
  excluded: z.boolean().optional(),
  /** The transcript, as typed. */
  words: z.array(z.string()).optional(),
  boundaries: z.array(AnyPin).optional(),
})
export type Correction = z.output<typeof Correction>

const version1Correction = Correction.extend({
  boundaries: z
    .array(
      z.strictObject({ from: seconds, to: seconds }).transform(({ from, to }) => ({ from, seconds: to })),
    )
    .optional(),
})

export const CorrectionsFile = z.discriminatedUnion(
  'version',
  [
    z.strictObject({ version: z.literal(correctionsFormatVersion), utterances: z.array(Correction) }),
    z.strictObject({ version: z.literal(1), utterances: z.array(version1Correction) }),
  ],
  `This release reads versions up to ${correctionsFormatVersion}; newer corrections need a newer Latticework`,
)
export type CorrectionsFile = z.output<typeof CorrectionsFile>

/** One act of the user's on one utterance. What it leaves out stays as it was. */
export const CorrectionChange = z.strictObject({
  excluded: z.boolean().optional(),
  /** Null goes back to the corpus's own. */
  words: z.array(z.string()).readonly().nullable().optional(),
  unpin: z.array(AnyPin).readonly().optional(),
  pin: Pin.optional(),
})
export type CorrectionChange = z.output<typeof CorrectionChange>

/** A run's corrections as the window holds them. */
export interface SavedCorrections {
  /** The file that holds them, for a new job to start from. */
  readonly file: string
  readonly utterances: readonly Correction[]
  /** Those of the training set, by each key that the run's records may use for them. */
  readonly byRecordKey: ReadonlyMap<string, Correction>
}
