import { isSameWord } from '../../text/lexicon.ts'
import type { ClassInventory, Evidence, LatticeArcs, Span } from '../../schema/view/evidence.ts'
import type { Segment, Tier } from '../../schema/view/inspection.ts'
import type { Tiers } from './ctc-tiers.ts'
import { isPauseWord, meanMass, runsOf, spanOf, withDisputes, withMeanConfidence } from './spans.ts'

/** The classes of each phone. Without phones, each class stands for itself. */
function classesByPhone({ names, phones = names }: ClassInventory): Map<string, number[]> {
  const members = new Map<string, number[]>()
  phones.forEach((phone, index) => members.get(phone)?.push(index) ?? members.set(phone, [index]))
  return members
}

function stateSpans(path: Int32Array, { classes, frameSeconds }: Evidence): Span[] {
  return runsOf(path).map((run) => spanOf(classes.names[run.value], run, frameSeconds))
}

function phoneSpans(path: Int32Array, { classes: { phones }, frameSeconds }: Evidence): Span[] | undefined {
  if (!phones) return undefined
  const firstClassOf = new Map(phones.map((phone, index) => [phone, index]))
  const phonePath = path.map((state) => firstClassOf.get(phones[state]) ?? state)
  return runsOf(phonePath).map((run) => spanOf(phones[run.value], run, frameSeconds))
}

function bestPathWords(lattice: LatticeArcs, frameSeconds: number): Span[] {
  const words: Span[] = []
  lattice.onBestPath?.forEach((isOnPath, arc) => {
    const frames = { start: lattice.startFrame[arc], end: lattice.endFrame[arc] }
    if (isOnPath && frames.end > frames.start)
      words.push(spanOf(lattice.labels[lattice.label[arc]], frames, frameSeconds))
  })
  return words.filter(({ label }) => !isPauseWord(label)).sort((a, b) => a.start - b.start)
}

/** The corpus's frame labels against the model's best `path`, where it has one, at each level that both have. */
export function hmmTiers(evidence: Evidence, path: Int32Array | undefined): Tiers {
  const { reference, classes, frameSeconds, lattice } = evidence
  const belief = evidence.occupancy ?? evidence.posteriors
  const members = classesByPhone(classes)
  const withConfidence = (spans: readonly Span[] | undefined): Segment[] | undefined =>
    spans?.map((span) => {
      const phone = members.get(span.label)
      const [start, end] = [span.start, span.end].map((seconds) =>
        Math.min(belief?.rows ?? 0, Math.round(seconds / frameSeconds)),
      )
      return belief && phone && end > start
        ? { ...span, confidence: meanMass(belief, phone, { start, end }) }
        : span
    })

  const referencePhones = withConfidence(
    reference.phoneSpans ?? (reference.path && phoneSpans(reference.path, evidence)),
  )
  const modelPhones = withConfidence(path && phoneSpans(path, evidence))
  const referenceWords = reference.wordSpans?.filter(({ label }) => !isPauseWord(label))
  // A lattice without words labels its arcs with phones, which the phone tier already shows.
  const modelWords = lattice?.hasWords ? bestPathWords(lattice, frameSeconds) : undefined
  const levels = [
    [
      'words',
      referenceWords && withMeanConfidence(referenceWords, referencePhones ?? []),
      modelWords && withMeanConfidence(modelWords, modelPhones ?? []),
    ],
    ['phones', referencePhones, modelPhones],
    ['states', reference.path && stateSpans(reference.path, evidence), path && stateSpans(path, evidence)],
  ] as const
  return {
    tiers: levels.flatMap(([level, said, heard]): Tier[] => {
      // Among phones, case can matter.
      const isSame = level === 'words' ? isSameWord : undefined
      const tierOf = (source: Tier['source'], own?: readonly Segment[], others?: readonly Span[]): Tier[] =>
        own?.length ? [{ source, level, segments: withDisputes(own, others, isSame) }] : []
      return [...tierOf('reference', said, heard), ...tierOf('recognised', heard, said)]
    }),
    recognised: modelWords?.map(({ label }) => label).join(' '),
  }
}
