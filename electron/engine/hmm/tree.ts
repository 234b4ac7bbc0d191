// Ties the states of phones in context with a decision tree (Young, Odell and Woodland, 1994). Each state of each phone
// starts as one leaf. The split that most raises the likelihood of the frames is made, until there are enough leaves.
import type { FloatMatrix } from '../formats/matrix.ts'
import { type HmmData, type TiedState, topologyFacts } from '../schema/run/hmm.ts'
import { FrameSums } from './frame-sums.ts'
import { clusterQuestions } from './questions.ts'
import { isFiller, stateName } from './topologies.ts'

/** Frames [start, end) of one state of a phone between two others. */
export interface StateInContext {
  readonly left: number
  readonly phone: number
  readonly right: number
  readonly state: number
  readonly start: number
  readonly end: number
}

export interface TreeLimits {
  readonly maxStates: number
  /** Each side of a split must have been heard this often. */
  readonly minExamples: number
}

type Side = 'left' | 'right'

interface Context extends Record<Side, number> {
  readonly sums: FrameSums
}

interface Leaf extends Partial<Record<Side, readonly number[]>> {
  /** An index into `TreeStatistics.roots`. */
  readonly root: number
  readonly contexts: readonly Context[]
  readonly best?: { readonly side: Side; readonly question: readonly number[]; readonly gain: number }
}

export class TreeStatistics {
  private readonly states: number
  private readonly sides: readonly Side[]
  /** By [phone, state], and then by the pair of neighbours. */
  private readonly roots: Map<number, Context>[]

  constructor(
    private readonly shape: Pick<HmmData, 'topology' | 'context' | 'phones'>,
    private readonly dimension: number,
  ) {
    this.states = topologyFacts[shape.topology].states
    this.sides = shape.context === 'left-biphone' ? ['left'] : ['left', 'right']
    this.roots = Array.from({ length: shape.phones.length * this.states }, () => new Map<number, Context>())
  }

  add(features: FloatMatrix, runs: Iterable<StateInContext>): void {
    for (const { left, phone, right, state, start, end } of runs) {
      const contexts = this.roots[phone * this.states + state]
      const pair = left + (this.sides.includes('right') ? right * this.shape.phones.length : 0)
      let context = contexts.get(pair)
      if (!context) contexts.set(pair, (context = { left, right, sums: new FrameSums(this.dimension) }))
      context.sums.addRun(features, start, end)
    }
  }

  /** The tied states, phone by phone, each with its frames. `onProgress` gets the share done. */
  grow(limits: TreeLimits, onProgress: (share: number) => void): { classes: TiedState[]; sums: FrameSums[] } {
    const rootSums = this.roots.map((contexts) => this.totalOf([...contexts.values()]))
    const floors = FrameSums.of(this.dimension, rootSums).varianceFloors()
    const byState = Array.from({ length: this.states }, () => new Map<number, FrameSums>())
    rootSums.forEach((sums, root) => {
      if (sums.frames > 0) byState[root % this.states].set(this.phoneOf(root), sums)
    })
    const questions = clusterQuestions(byState, floors)
    const rated = (leaf: Leaf): Leaf => ({ ...leaf, best: this.bestSplit(leaf, questions, floors, limits) })
    const leaves = this.roots.map((contexts, root) => rated({ root, contexts: [...contexts.values()] }))
    while (leaves.length < limits.maxStates) {
      const leaf = leaves.reduce((best, each) =>
        (each.best?.gain ?? 0) > (best.best?.gain ?? 0) ? each : best,
      )
      if (!leaf.best) break
      leaves.splice(
        leaves.indexOf(leaf),
        1,
        ...this.halves(leaf, leaf.best.side, leaf.best.question).map(rated),
      )
      onProgress(leaves.length / limits.maxStates)
    }
    return { classes: this.classesOf(leaves), sums: leaves.map(({ contexts }) => this.totalOf(contexts)) }
  }

  private phoneOf(root: number): number {
    return Math.floor(root / this.states)
  }

  private totalOf(contexts: readonly Context[]): FrameSums {
    return FrameSums.of(
      this.dimension,
      contexts.map(({ sums }) => sums),
    )
  }

  private bestSplit(
    { root, contexts }: Leaf,
    questions: readonly (readonly number[])[],
    floors: Float64Array,
    { minExamples }: TreeLimits,
  ): Leaf['best'] {
    const whole = this.totalOf(contexts)
    if (isFiller(this.shape.phones[this.phoneOf(root)]) || whole.examples < 2 * minExamples) return undefined
    const unsplit = whole.logLikelihood(floors)
    let best: Leaf['best']
    for (const side of this.sides) {
      const byNeighbour: (FrameSums | undefined)[] = []
      for (const context of contexts)
        (byNeighbour[context[side]] ??= new FrameSums(this.dimension)).add(context.sums)
      for (const question of questions) {
        const parts = question.flatMap((phone) => byNeighbour[phone] ?? [])
        const examples = parts.reduce((sum, part) => sum + part.examples, 0)
        if (Math.min(examples, whole.examples - examples) < minExamples) continue
        const yes = FrameSums.of(this.dimension, parts)
        const no = new FrameSums(this.dimension).add(whole).add(yes, -1)
        const gain = yes.logLikelihood(floors) + no.logLikelihood(floors) - unsplit
        if (gain > (best?.gain ?? 0)) best = { side, question, gain }
      }
    }
    return best
  }

  private halves(leaf: Leaf, side: Side, question: readonly number[]): Leaf[] {
    const allowed = leaf[side] ?? [...this.shape.phones.keys()]
    return [true, false].map((answer) => ({
      ...leaf,
      [side]: allowed.filter((phone) => question.includes(phone) === answer),
      contexts: leaf.contexts.filter((context) => question.includes(context[side]) === answer),
    }))
  }

  /** The leaves of one root are adjacent, and are numbered if there are several. */
  private classesOf(leaves: readonly Leaf[]): TiedState[] {
    let number = 0
    return leaves.map(({ root, left, right }, at) => {
      number = leaves[at - 1]?.root === root ? number + 1 : 1
      const [phone, state] = [this.phoneOf(root), root % this.states]
      const name = stateName(this.shape.phones[phone], state) + ((left ?? right) ? `_${number}` : '')
      return { name, phone, state, lefts: left, rights: right }
    })
  }
}
