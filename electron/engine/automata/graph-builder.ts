import { groupBy } from '../formats/word-lattice.ts'
import type { StateGraph } from '../backend/search-kernels.ts'
import type { Unit } from '../text/speller.ts'

/** A state by which a path enters or leaves a unit, and the log probability of doing so. */
export interface Port {
  readonly state: number
  readonly logProb: number
}

/** One copy of a unit in a graph. */
export interface Instance {
  readonly id: number
  readonly entries: readonly Port[]
  readonly exits: readonly Port[]
}

export class GraphBuilder {
  /** For each state. */
  readonly classOf: number[] = []
  readonly instanceOf: number[] = []
  private readonly arcSource: number[] = []
  private readonly arcTarget: number[] = []
  private readonly arcLogProb: number[] = []
  private instances = 0

  add({ classes, probabilities }: Unit): Instance {
    const id = this.instances++
    const first = this.classOf.length
    const width = classes.length + 1
    const portsOf = (placeOf: (state: number) => number): Port[] =>
      classes
        .map((_, state) => ({ state: first + state, logProb: Math.log(probabilities[placeOf(state)]) }))
        .filter(({ logProb }) => logProb > -Infinity)
    classes.forEach((emitted, from) => {
      this.classOf.push(emitted)
      this.instanceOf.push(id)
      for (const { state, logProb } of portsOf((to) => (from + 1) * width + to))
        this.addArc(first + from, state, logProb)
    })
    return { id, entries: portsOf((to) => to), exits: portsOf((from) => (from + 2) * width - 1) }
  }

  /** Two units never meet in one class: the frames would read as one label, which is why CTC needs its blank. */
  connect(exits: readonly Port[], next: Instance): void {
    for (const exit of exits) {
      for (const entry of next.entries) {
        if (this.classOf[exit.state] === this.classOf[entry.state]) continue
        this.addArc(exit.state, entry.state, exit.logProb + entry.logProb)
      }
    }
  }

  private addArc(source: number, target: number, logProb: number): void {
    this.arcSource.push(source)
    this.arcTarget.push(target)
    this.arcLogProb.push(logProb)
  }

  /** For each state, its port's log probability, or -Infinity. */
  byState(ports: readonly Port[]): Float32Array {
    const logProbs = new Float32Array(this.classOf.length).fill(-Infinity)
    for (const { state, logProb } of ports) logProbs[state] = logProb
    return logProbs
  }

  build(starts: readonly Port[]): StateGraph {
    const { starts: firstArc, order } = groupBy(Int32Array.from(this.arcSource), this.classOf.length)
    return {
      classOf: Int32Array.from(this.classOf),
      firstArc,
      arcTarget: order.map((arc) => this.arcTarget[arc]),
      arcLogProb: new Float32Array(order.length).map((_, at) => this.arcLogProb[order[at]]),
      startLogProb: this.byState(starts),
    }
  }
}
