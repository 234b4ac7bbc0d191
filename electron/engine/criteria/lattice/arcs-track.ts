// A lattice with its arcs' posteriors, as the inspector shows it.
import { phoneOfUnitName } from '../../corpus/lattices/cntk-family.ts'
import type { LabelledLattice } from '../../corpus/lattices/segment-lattice.ts'
import type { LatticeTrack, Span } from '../../schema/view/tracks.ts'
import { isSameWord } from '../../text/lexicon.ts'
import type { ReferenceAlignment, ScoredUtterance } from '../tracks/scored-utterance.ts'
import { isPauseWord, spanOf } from '../tracks/spans.ts'

interface Arc extends Span {
  readonly startFrame: number
  readonly endFrame: number
  posterior: number
}

/** A path's posterior is the product of each arc's share of what enters its end node. */
function bestPathArcs(
  { nodes, arcFrom, arcTo }: LabelledLattice['lattice'],
  posteriors: Float32Array,
): Uint8Array {
  const entering = new Float64Array(nodes)
  arcTo.forEach((node, arc) => (entering[node] += posteriors[arc]))
  const bestScore = new Float64Array(nodes).fill(-Infinity, 1)
  const bestArc = new Int32Array(nodes).fill(-1)
  arcTo.forEach((node, arc) => {
    const score = bestScore[arcFrom[arc]] + Math.log(posteriors[arc] / entering[node])
    if (score > bestScore[node]) [bestScore[node], bestArc[node]] = [score, arc]
  })
  const onPath = new Uint8Array(arcTo.length)
  for (let arc = bestArc[nodes - 1]; arc >= 0; arc = bestArc[arcFrom[arc]]) onPath[arc] = 1
  return onPath
}

/** Each arc's word or, in a lattice without words, its phones. */
function arcLabels({ lattice, arcWord, wordNames }: LabelledLattice, unitNames: readonly string[]): string[] {
  if (wordNames.length > 0) return Array.from(arcWord, (word) => wordNames[word] ?? '')
  const { arcSegmentStart, arcSegments, segments } = lattice
  const phones = unitNames.map(phoneOfUnitName)
  return Array.from(arcWord, (_, arc) =>
    [...arcSegments.subarray(arcSegmentStart[arc], arcSegmentStart[arc + 1])]
      .filter((segment) => segments[3 * segment + 2] > 0)
      .map((segment) => phones[segments[3 * segment]])
      .join(' '),
  )
}

/** Most probable first. Arcs that differ only in their nodes become one. */
function merged(arcs: readonly Arc[]): Arc[] {
  const twins = new Map<string, Arc>()
  for (const arc of arcs) {
    const id = `${arc.startFrame} ${arc.endFrame} ${arc.label}`
    const twin = twins.get(id)
    if (twin) twin.posterior = Math.min(1, twin.posterior + arc.posterior)
    else if (arc.endFrame > arc.startFrame) twins.set(id, { ...arc })
  }
  return [...twins.values()].sort((a, b) => b.posterior - a.posterior)
}

/** The share of two spans' joint extent that both cover. */
function agreement(a: Span, b: Span): number {
  return (
    (Math.min(a.end, b.end) - Math.max(a.start, b.start)) /
    (Math.max(a.end, b.end) - Math.min(a.start, b.start))
  )
}

/** Each reference word, with the phones that it is made of where the lattice has no words to go by. */
function referenceLabels({ words, phones = [] }: ReferenceAlignment, hasWords: boolean): readonly Span[] {
  if (hasWords || !words) return words ?? phones
  const inside = (word: Span): Span[] =>
    phones.filter(({ start, end }) => (start + end) / 2 > word.start && (start + end) / 2 < word.end)
  return words.map((word) => ({
    ...word,
    label: inside(word)
      .map(({ label }) => label)
      .join(' '),
  }))
}

/** For each reference word, the arc of that label whose times agree best, if they agree by at least half. */
function referenceArcs(arcs: readonly Arc[], words: readonly Span[]): Set<Arc> {
  const sameLabel = (a: string, b: string): boolean => isSameWord(a, b) || (isPauseWord(a) && isPauseWord(b))
  return new Set(
    words.flatMap((word) => {
      const near = arcs.filter((arc) => agreement(arc, word) >= 0.5 && sameLabel(arc.label, word.label))
      return near.sort((a, b) => agreement(b, word) - agreement(a, word)).slice(0, 1)
    }),
  )
}

/** `bestWords` are those of the best path. A lattice without words has none. */
export function showLattice(utterance: ScoredUtterance): { track?: LatticeTrack; bestWords?: Span[] } {
  const { reference } = utterance
  // A lattice counts frames of features, whatever the model's rate.
  const clock = { ...utterance.clock, subsampling: 1 }
  const posteriors = utterance.score?.arcPosteriors
  const stored = posteriors && utterance.lattice()
  if (!posteriors || !stored) return {}
  const { lattice, nodeFrames, wordNames } = stored.labelled
  const hasWords = wordNames.length > 0
  const all = arcLabels(stored.labelled, stored.unitNames).map((label, arc): Arc => {
    const [start, end] = [nodeFrames[lattice.arcFrom[arc]], nodeFrames[lattice.arcTo[arc]]]
    return {
      ...spanOf(label, { start, end }, clock),
      startFrame: start,
      endFrame: end,
      posterior: posteriors[arc],
    }
  })
  const onBestPath = bestPathArcs(lattice, posteriors)
  const bestWords = all
    .filter(({ label, start, end }, arc) => onBestPath[arc] && end > start && !isPauseWord(label))
    .map(({ label, start, end }) => ({ label, start, end }))
    .sort((a, b) => a.start - b.start)

  const arcs = merged(all)
  const onReference = referenceArcs(arcs, referenceLabels(reference, hasWords))
  const labels = [...new Set(arcs.map(({ label }) => label))]
  const indexOfLabel = new Map(labels.map((label, index) => [label, index]))
  const track: LatticeTrack = {
    kind: 'lattice',
    id: 'lattice',
    title: 'Lattice',
    clock,
    labels,
    label: Int32Array.from(arcs, ({ label }) => indexOfLabel.get(label) ?? 0),
    startFrame: Int32Array.from(arcs, ({ startFrame }) => startFrame),
    endFrame: Int32Array.from(arcs, ({ endFrame }) => endFrame),
    posterior: Float32Array.from(arcs, ({ posterior }) => posterior),
    onReference: Uint8Array.from(arcs, (arc) => Number(onReference.has(arc))),
    arcCount: all.length,
  }
  return { track, bestWords: hasWords ? bestWords : undefined }
}
