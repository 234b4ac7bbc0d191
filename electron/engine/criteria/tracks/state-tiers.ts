// Tiers for criteria over HMM states: the reference against the model's best path.
import type { Matrix } from '../../formats/matrix.ts'
import { nearestFrame } from '../../schema/frame-clock.ts'
import type { Segment, Span, TierTrack } from '../../schema/view/tracks.ts'
import { isSameWord } from '../../text/lexicon.ts'
import type { Classes, ScoredUtterance } from './scored-utterance.ts'
import { isPauseWord, meanMass, runsOf, spanOf, tierOf, withDisputes, withMeanConfidence } from './spans.ts'

/** The classes of each phone. Without phones, each class stands for itself. */
function classesByPhone({ names, phones = names }: Classes): Map<string, number[]> {
  const members = new Map<string, number[]>()
  phones.forEach((phone, index) => members.get(phone)?.push(index) ?? members.set(phone, [index]))
  return members
}

function stateSpans(path: Int32Array, { classes, clock }: ScoredUtterance): Span[] {
  return runsOf(path).map((run) => spanOf(classes.names[run.value], run, clock))
}

function phoneSpans(path: Int32Array, { classes: { phones }, clock }: ScoredUtterance): Span[] | undefined {
  if (!phones) return undefined
  const oneClassOf = new Map(phones.map((phone, index) => [phone, index]))
  const phonePath = path.map((state) => oneClassOf.get(phones[state]) ?? state)
  return runsOf(phonePath).map((run) => spanOf(phones[run.value], run, clock))
}

export interface StateTierOptions {
  /** [frames, classes] probabilities, from which confidences are taken. Default: the posteriors. */
  readonly belief?: Matrix
  /** The words of the best path, where the criterion knows them. */
  readonly bestWords?: readonly Span[]
  /** A path that was held to the transcript, and so says nothing of what the model would choose. */
  readonly aligned?: Int32Array
}

/** Words, phones and states, each for whichever of the reference and the best path has them. */
export function stateTiers(
  utterance: ScoredUtterance,
  { belief = utterance.posteriors, bestWords, aligned }: StateTierOptions = {},
): TierTrack[] {
  const { reference, classes, clock, path } = utterance
  const members = classesByPhone(classes)
  const withConfidence = (spans: readonly Segment[] | undefined): Segment[] | undefined =>
    spans?.map((span) => {
      const phone = members.get(span.label)
      const [start, end] = [span.start, span.end].map((seconds) =>
        Math.min(belief?.rows ?? 0, nearestFrame(clock, seconds)),
      )
      return belief && phone && end > start
        ? { ...span, confidence: meanMass(belief, phone, { start, end }) }
        : span
    })

  const referencePhones = withConfidence(
    reference.phones ?? (reference.path && phoneSpans(reference.path, utterance)),
  )
  const bestPhones = withConfidence(path && phoneSpans(path, utterance))
  const referenceWords = reference.words?.filter(({ label }) => !isPauseWord(label))
  const levels = [
    [
      'words',
      referenceWords && withMeanConfidence(referenceWords, referencePhones ?? []),
      bestWords && withMeanConfidence(bestWords, bestPhones ?? []),
    ],
    ['phones', referencePhones, bestPhones],
    ['states', reference.path && stateSpans(reference.path, utterance), path && stateSpans(path, utterance)],
  ] as const
  const placed = aligned && {
    words: undefined,
    phones: withConfidence(phoneSpans(aligned, utterance)),
    states: stateSpans(aligned, utterance),
  }
  return levels.flatMap(([level, said, heard]) => {
    // Among phones, case can matter.
    const isSame = level === 'words' ? isSameWord : undefined
    const side = (
      source: TierTrack['source'],
      own?: readonly Segment[],
      others?: readonly Span[],
    ): TierTrack[] => (own?.length ? [tierOf(source, level, withDisputes(own, others, isSame))] : [])
    return [
      ...side('reference', said, heard),
      ...side('aligned', placed?.[level], heard),
      ...side('recognised', heard, said),
    ]
  })
}
