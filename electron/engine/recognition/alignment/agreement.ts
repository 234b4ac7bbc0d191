// How closely two labellings of one recording agree on their boundaries.
import type { Interval } from '../../formats/intervals.ts'
import { withoutStress } from '../../text/stress.ts'
import { foldCase } from '../../text/lexicon.ts'

export interface Agreement {
  /** Two for each pair of equal labels. */
  readonly boundaries: number
  /** Null, like the next two, where there is no boundary. */
  readonly meanMs: number | null
  readonly medianMs: number | null
  /** A share, from 0 to 1. */
  readonly within20Ms: number | null
}

/** A label is paired with none that is further than this many labels from its own time, so an hour takes little memory. */
const band = 400
const pauseLabels = new Set(['', 'sil', 'sp', '<sil>', '<eps>'])
const [paired, onlyInA, onlyInB] = [0, 1, 2]

function spoken(intervals: readonly Interval[]): Interval[] {
  return intervals
    .map((interval) => ({ ...interval, text: withoutStress(foldCase(interval.text.trim())) }))
    .filter(({ text }) => !pauseLabels.has(text))
}

/** The pairs with equal labels on a path of least edit distance. */
function equalPairs(a: readonly Interval[], b: readonly Interval[]): [Interval, Interval][] {
  // Row i has the moves for a's first i labels against b's first `first`, `first + 1`... labels.
  const rows = [{ first: 0, moves: new Uint8Array(b.length + 1).fill(onlyInB) }]
  let costs = Float64Array.from({ length: b.length + 1 }, (_, count) => count)
  let nearest = 0
  a.forEach(({ text }, at) => {
    const above = { costs, first: rows[at].first }
    const first = Math.max(0, nearest - band)
    // A row reaches to the time of a's next label, so that a path can cross a stretch that only b has.
    const nextStart = a.at(at + 1)?.start ?? Infinity
    while (nearest < b.length && b[nearest].start < nextStart) nearest++
    const last = Math.min(b.length, nearest + band)
    const moves = new Uint8Array(last - first + 1)
    costs = new Float64Array(moves.length)
    for (let count = first; count <= last; count++) {
      const pair = (above.costs[count - 1 - above.first] ?? Infinity) + Number(b[count - 1]?.text !== text)
      const skipA = (above.costs[count - above.first] ?? Infinity) + 1
      const least = Math.min(pair, skipA, (costs[count - 1 - first] ?? Infinity) + 1)
      costs[count - first] = least
      moves[count - first] = least === pair ? paired : least === skipA ? onlyInA : onlyInB
    }
    rows.push({ first, moves })
  })
  const pairs: [Interval, Interval][] = []
  for (let inA = a.length, inB = b.length; inA > 0 && inB > 0;) {
    const move = rows[inA].moves[inB - rows[inA].first]
    if (move !== onlyInB) inA--
    if (move !== onlyInA) inB--
    if (move === paired && a[inA].text === b[inB].text) pairs.push([a[inA], b[inB]])
  }
  return pairs
}

/** In ms, between the starts and between the ends of equal labels. Case, stress and pauses are ignored. */
export function boundaryDistances(a: readonly Interval[], b: readonly Interval[]): number[] {
  // To a microsecond, so that 20 ms is within 20 ms.
  const distance = (first: number, second: number): number => Math.round(Math.abs(first - second) * 1e6) / 1e3
  return equalPairs(spoken(a), spoken(b)).flatMap(([first, second]) => [
    distance(first.start, second.start),
    distance(first.end, second.end),
  ])
}

export function agreementOf(distances: readonly number[]): Agreement {
  const boundaries = distances.length
  if (boundaries === 0) return { boundaries, meanMs: null, medianMs: null, within20Ms: null }
  const sorted = Float64Array.from(distances).sort()
  return {
    boundaries,
    meanMs: sorted.reduce((sum, distance) => sum + distance) / boundaries,
    medianMs: (sorted[(boundaries - 1) >> 1] + sorted[boundaries >> 1]) / 2,
    within20Ms: sorted.filter((distance) => distance <= 20).length / boundaries,
  }
}
