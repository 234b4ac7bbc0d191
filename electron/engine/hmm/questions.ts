// The sets of phones that a decision tree may ask about, found from how the phones sound.
import { FrameSums } from './frame-sums.ts'

interface Cluster {
  readonly phones: readonly number[]
  readonly sums: FrameSums
  readonly logLikelihood: number
}

/** Every cluster that arises as the two nearest are joined, again and again. */
function clustersOf(sounds: ReadonlyMap<number, FrameSums>, floors: Float64Array): (readonly number[])[] {
  const clusterOf = (phones: readonly number[], sums: FrameSums): Cluster => ({
    phones,
    sums,
    logLikelihood: sums.logLikelihood(floors),
  })
  const join = (a: Cluster, b: Cluster): { parts: Cluster[]; joined: Cluster; loss: number } => {
    const joined = clusterOf([...a.phones, ...b.phones], FrameSums.of(floors.length, [a.sums, b.sums]))
    return { parts: [a, b], joined, loss: a.logLikelihood + b.logLikelihood - joined.logLikelihood }
  }
  // Each phone weighs the same, so that clusters go by sound and not by frequency.
  let open = Array.from(sounds, ([phone, sums]) =>
    clusterOf([phone], new FrameSums(floors.length).add(sums, 1 / sums.frames)),
  )
  let pairs = open.flatMap((a, at) => open.slice(0, at).map((b) => join(a, b)))
  const found = open.map(({ phones }) => phones)
  while (open.length > 2) {
    const { parts, joined } = pairs.reduce((best, pair) => (pair.loss < best.loss ? pair : best))
    open = open.filter((cluster) => !parts.includes(cluster))
    pairs = pairs.filter((pair) => !pair.parts.some((part) => parts.includes(part)))
    pairs.push(...open.map((other) => join(other, joined)))
    open.push(joined)
    found.push(joined.phones)
  }
  return found
}

/** `byState` has, for each state of the topology, the frames of each phone that was heard in it. */
export function clusterQuestions(
  byState: readonly ReadonlyMap<number, FrameSums>[],
  floors: Float64Array,
): (readonly number[])[] {
  const sets = byState
    .flatMap((sounds) => clustersOf(sounds, floors))
    .map((set) => set.toSorted((a, b) => a - b))
  return [...new Map(sets.map((set) => [set.join(), set])).values()]
}
