import { isSameWord } from '../../text/lexicon.ts'
import type { Evidence, LatticeArcs, Span } from '../../schema/view/evidence.ts'
import type { LatticePicture } from '../../schema/view/inspection.ts'
import { isPauseWord } from './spans.ts'

interface MergedArc extends Span {
  posterior: number
}

function mergedArcs(lattice: LatticeArcs, frameSeconds: number): MergedArc[] {
  const merged = new Map<string, MergedArc>()
  lattice.label.forEach((label, index) => {
    const [start, end] = [lattice.startFrame[index], lattice.endFrame[index]]
    if (end === start) return
    const id = `${label} ${start} ${end}`
    const arc = merged.get(id) ?? {
      label: lattice.labels[label],
      start: start * frameSeconds,
      end: end * frameSeconds,
      posterior: 0,
    }
    arc.posterior = Math.min(1, arc.posterior + lattice.posterior[index])
    merged.set(id, arc)
  })
  return [...merged.values()].sort((a, b) => b.posterior - a.posterior)
}

/** The share of two spans' joint extent that both cover. */
function agreement(a: Span, b: Span): number {
  return (
    (Math.min(a.end, b.end) - Math.max(a.start, b.start)) /
    (Math.max(a.end, b.end) - Math.min(a.start, b.start))
  )
}

/** Each reference word, with the phones that it is made of where the lattice has no words to go by. */
function referenceLabels(
  { wordSpans, phoneSpans = [] }: Evidence['reference'],
  hasWords: boolean,
): readonly Span[] {
  if (hasWords || !wordSpans) return wordSpans ?? phoneSpans
  const inside = (word: Span): Span[] =>
    phoneSpans.filter(({ start, end }) => (start + end) / 2 > word.start && (start + end) / 2 < word.end)
  return wordSpans.map((word) => ({
    ...word,
    label: inside(word)
      .map(({ label }) => label)
      .join(' '),
  }))
}

/** For each reference word, the arc of that label whose times agree best, if they agree by at least half. */
function referenceArcs(arcs: readonly MergedArc[], words: readonly Span[]): Set<MergedArc> {
  const sameLabel = (a: string, b: string): boolean => isSameWord(a, b) || (isPauseWord(a) && isPauseWord(b))
  return new Set(
    words.flatMap((word) => {
      const near = arcs.filter((arc) => agreement(arc, word) >= 0.5 && sameLabel(arc.label, word.label))
      return near.sort((a, b) => agreement(b, word) - agreement(a, word)).slice(0, 1)
    }),
  )
}

export function latticePicture(
  lattice: LatticeArcs,
  { reference, frameSeconds }: Pick<Evidence, 'reference' | 'frameSeconds'>,
): LatticePicture {
  const arcs = mergedArcs(lattice, frameSeconds)
  const onReference = referenceArcs(arcs, referenceLabels(reference, lattice.hasWords))
  const indexOfLabel = new Map(lattice.labels.map((label, index) => [label, index]))
  return {
    labels: lattice.labels,
    label: Int32Array.from(arcs, ({ label }) => indexOfLabel.get(label) ?? 0),
    start: Float32Array.from(arcs, ({ start }) => start),
    end: Float32Array.from(arcs, ({ end }) => end),
    posterior: Float32Array.from(arcs, ({ posterior }) => posterior),
    onReference: Uint8Array.from(arcs, (arc) => Number(onReference.has(arc))),
    arcCount: lattice.label.length,
  }
}
