// Turns what a criterion and the reader give into the parts of `Evidence`.
import type { UtteranceScore } from '../criteria/score-alone.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { NamedSegment } from '../corpus/corpus-types.ts'
import { phoneOfUnitName } from '../corpus/lattices/cntk-family.ts'
import type { LabelledLattice } from '../corpus/lattices/segment-lattice.ts'
import type { FrameMatrix, LatticeArcs, Reference, Span } from '../schema/view/evidence.ts'
import { isSkipped, type Material } from './utterance-material.ts'

export function frameMatrixOf({ rows, cols, data }: Matrix, factor = 1): FrameMatrix {
  const values = new Float32Array(data)
  return { rows, cols, data: factor === 1 ? values : values.map((value) => factor * value) }
}

export function referenceOf(
  { supervision, words, segments }: Material,
  score: UtteranceScore | undefined,
  featureSeconds: number,
  subsampling: number,
): Reference {
  const spansOf = (
    tier: readonly NamedSegment[] | undefined,
    labelOf: (name: string) => string,
  ): Span[] | undefined =>
    tier?.length
      ? tier.map(({ name, firstFrame, frames }) => ({
          label: labelOf(name),
          start: firstFrame * featureSeconds,
          end: (firstFrame + frames) * featureSeconds,
        }))
      : undefined
  const { target, reference } = isSkipped(supervision) ? {} : supervision
  const realigned = score?.outcome.status === 'scored' ? score.labels : undefined
  return {
    words,
    targets: target?.labels,
    wordOfTarget: target?.wordOfLabel,
    lastAllowedFrames: score?.deadlines,
    path: realigned ?? reference?.filter((_, frame) => frame % subsampling === 0),
    phoneSpans: spansOf(segments?.phones, phoneOfUnitName),
    wordSpans: spansOf(segments?.words, (word) => word),
  }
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

export function latticeArcsOf(
  { lattice, nodeFrames, arcWord, wordNames }: LabelledLattice,
  unitNames: readonly string[],
  posterior: Float32Array,
): LatticeArcs {
  const { arcFrom, arcTo, arcSegmentStart, arcSegments, segments } = lattice
  const hasWords = wordNames.length > 0
  const phones = unitNames.map(phoneOfUnitName)
  const phonesOf = (arc: number): string =>
    [...arcSegments.subarray(arcSegmentStart[arc], arcSegmentStart[arc + 1])]
      .filter((segment) => segments[3 * segment + 2] > 0)
      .map((segment) => phones[segments[3 * segment]])
      .join(' ')
  const ids = new Map<string, number>()
  const label = arcWord.map((word, arc) => {
    const text = hasWords ? (wordNames[word] ?? '') : phonesOf(arc)
    if (!ids.has(text)) ids.set(text, ids.size)
    return ids.get(text) ?? 0
  })
  return {
    hasWords,
    labels: [...ids.keys()],
    label,
    fromNode: arcFrom,
    toNode: arcTo,
    startFrame: arcFrom.map((node) => nodeFrames[node]),
    endFrame: arcTo.map((node) => nodeFrames[node]),
    posterior,
    onBestPath: bestPathArcs(lattice, posterior),
  }
}
