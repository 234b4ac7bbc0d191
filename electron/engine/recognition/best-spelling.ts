// Where the tokeniser is unknown, the model's own scores say how it cuts a transcript into word pieces.
import type { Matrix } from '../formats/matrix.ts'
import type { SpellingLattice } from '../text/token-speller.ts'

/** Frames x states, at four bytes each. Longer utterances keep each word's likeliest cut. */
const mostCells = 2 ** 27

/** A piece on its edge of a lattice, or the blank that may follow the pieces that end at one place. */
interface State {
  readonly label: number
  /** An index into the lattices; -1 for a blank. */
  readonly word: number
  /** The states that may come before it, besides itself. */
  readonly sources: readonly number[]
  readonly canStart: boolean
}

/** State 0 is the first blank. `ends` are the states in which all the words have been spelt. */
function statesOf(lattices: readonly SpellingLattice[], blank: number): { states: State[]; ends: number[] } {
  const states: State[] = [{ label: blank, word: -1, sources: [], canStart: true }]
  let ends = [0]
  lattices.forEach(({ length, edges }, word) => {
    const arrived = [ends]
    for (let place = 1; place <= length; place++) {
      const pieces = edges
        .filter(({ to }) => to === place)
        .map(({ from, id }) => {
          // Two equal labels read as one unless a blank stands between them.
          const sources = arrived[from].filter((source) => states[source].label !== id)
          return states.push({ label: id, word, sources, canStart: word === 0 && from === 0 }) - 1
        })
      arrived.push([...pieces, states.push({ label: blank, word: -1, sources: pieces, canStart: false }) - 1])
    }
    ends = arrived[length]
  })
  return { states, ends }
}

/** Each word's labels on the best CTC path through all its spellings. Undefined if no path fits the frames. */
export function bestSpelling(
  lattices: readonly SpellingLattice[],
  { rows, cols, data }: Matrix,
  blank: number,
): number[][] | undefined {
  const { states, ends } = statesOf(lattices, blank)
  const count = states.length
  if (rows === 0 || rows * count > mostCells) return undefined
  const cameFrom = new Int32Array(rows * count)
  let best = Float64Array.from(states, ({ label, canStart }) => (canStart ? data[label] : -Infinity))
  let before = new Float64Array(count)
  for (let frame = 1; frame < rows; frame++) {
    ;[before, best] = [best, before]
    for (let state = 0; state < count; state++) {
      let from = state
      for (const source of states[state].sources) if (before[source] > before[from]) from = source
      cameFrom[frame * count + state] = from
      best[state] = before[from] + data[frame * cols + states[state].label]
    }
  }
  let state = ends.reduce((a, b) => (best[b] > best[a] ? b : a))
  if (!Number.isFinite(best[state])) return undefined
  const labels = lattices.map((): number[] => [])
  for (let frame = rows - 1, after = -1; frame >= 0; after = state, state = cameFrom[frame-- * count + state])
    if (state !== after) labels[states[state].word]?.unshift(states[state].label)
  return labels
}
