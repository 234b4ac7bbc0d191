// The small state graphs through which the decoder crosses one phone. A tree of 50,000 words needs only a few
// thousand of them, so cross-word context costs next to no memory.
import type { PhoneModelTables } from '../backend/word-search.ts'
import type { Speller } from '../text/speller.ts'

/** A unit, and the junction at which a word that ends with it leaves a path. */
export interface Variant {
  readonly unit: number
  readonly junction: number
}

/** A way into a model. */
export interface Entry {
  readonly state: number
  readonly emitted: number
  readonly logProb: number
}

interface State {
  readonly emitted: number
  /** Target state to log probability. */
  readonly arcs: Map<number, number>
  readonly exits: (Variant & { readonly logProb: number })[]
}

/** The value of `key`, which `make` gives the first time. */
export function remembered<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = known.get(key)
  if (value === undefined) known.set(key, (value = make()))
  return value
}

/** [items + 1]: where each list starts when they are joined. */
export function offsetsOf(lengths: readonly number[]): Int32Array {
  const offsets = new Int32Array(lengths.length + 1)
  lengths.forEach((length, at) => (offsets[at + 1] = offsets[at] + length))
  return offsets
}

export class PhoneModels {
  private readonly states: State[] = []
  /** By model. */
  readonly entries: Entry[][] = []
  /** Numbers the transition matrices, which all the units of a phone share. */
  private readonly matrices = new Map<ArrayLike<number>, number>()
  private readonly models = new Map<string, number>()

  constructor(private readonly speller: Speller) {}

  /** The model in which a path takes any one of `variants`. Equal lists give the same model. */
  modelOf(variants: readonly Variant[]): number {
    const key = variants.map(({ unit, junction }) => `${unit}>${junction}`).join()
    return remembered(this.models, key, () => {
      const entries = new Map<number, number>()
      const beginnings = new Map<string, number>()
      for (const variant of variants) this.addVariant(variant, entries, beginnings)
      const { states } = this
      return (
        this.entries.push(
          Array.from(entries, ([state, logProb]) => ({ state, emitted: states[state].emitted, logProb })),
        ) - 1
      )
    })
  }

  /** Units that begin alike share those states, so a word's last phone fans out as late as it can. */
  private addVariant(variant: Variant, entries: Map<number, number>, beginnings: Map<string, number>): void {
    const { classes, probabilities } = this.speller.units[variant.unit]
    const entry = -1
    const exit = classes.length
    const logProbOf = (from: number, to: number): number =>
      Math.log(probabilities[(from + 1) * (exit + 1) + to])
    const goesBack = classes.some((_, from) =>
      classes.some((_, to) => to < from && logProbOf(from, to) > -Infinity),
    )
    const matrix = remembered(this.matrices, probabilities, () => this.matrices.size)
    let beginning = goesBack ? `unit ${variant.unit}` : ''
    const states = classes.map((emitted) => {
      beginning += `/${emitted}:${matrix}`
      return remembered(
        beginnings,
        beginning,
        () => this.states.push({ emitted, arcs: new Map(), exits: [] }) - 1,
      )
    })
    for (const from of [entry, ...classes.keys()]) {
      const arcs = from === entry ? entries : this.states[states[from]].arcs
      states.forEach((state, to) => {
        if (logProbOf(from, to) > -Infinity) arcs.set(state, logProbOf(from, to))
      })
      if (from !== entry && logProbOf(from, exit) > -Infinity)
        this.states[states[from]].exits.push({ ...variant, logProb: logProbOf(from, exit) })
    }
  }

  tables(): PhoneModelTables {
    const { states } = this
    const { blank } = this.speller
    const barredAfter = (emitted: number): number => (blank === undefined || emitted === blank ? -1 : emitted)
    return {
      firstArc: offsetsOf(states.map(({ arcs }) => arcs.size)),
      arcs: Int32Array.from(
        states.flatMap(({ arcs }) => [...arcs.keys()].flatMap((to) => [to, states[to].emitted])),
      ),
      arcLogProb: Float32Array.from(states.flatMap(({ arcs }) => [...arcs.values()])),
      firstExit: offsetsOf(states.map(({ exits }) => exits.length)),
      exits: Int32Array.from(
        states.flatMap(({ emitted, exits }) =>
          exits.flatMap(({ unit, junction }) => [unit, junction, barredAfter(emitted)]),
        ),
      ),
      exitLogProb: Float32Array.from(states.flatMap(({ exits }) => exits.map(({ logProb }) => logProb))),
    }
  }
}
