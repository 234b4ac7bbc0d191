import type { SenoneGraph } from '../../backend/beam-kernels.ts'

/** Where several units allow one move, its best score counts. */
export class SenoneGraphBuilder {
  private readonly moves: Map<number, number>[]
  private readonly entries = new Map<number, number>()
  private readonly exits = new Map<number, number>()

  constructor(senones: number) {
    this.moves = Array.from({ length: senones }, () => new Map<number, number>())
  }

  enter(senone: number, logProb: number): void {
    keepBest(this.entries, senone, logProb)
  }

  move(from: number, to: number, logProb: number): void {
    keepBest(this.moves[from], to, logProb)
  }

  leave(senone: number, logProb: number): void {
    keepBest(this.exits, senone, logProb)
  }

  /** Any unit may follow any other: a unit's name does not say in which contexts it stands. */
  finish(): SenoneGraph {
    for (const [from, exit] of this.exits) {
      for (const [to, entry] of this.entries) this.move(from, to, exit + entry)
    }
    const rows = [...this.moves, this.entries]
    const successorStart = new Int32Array(rows.length + 1)
    rows.forEach((row, index) => (successorStart[index + 1] = successorStart[index] + row.size))
    const successors = new Int32Array(successorStart[rows.length])
    const logProbs = new Float64Array(successors.length)
    rows.forEach((row, index) => {
      successors.set([...row.keys()], successorStart[index])
      logProbs.set([...row.values()], successorStart[index])
    })
    return { successorStart, successors, logProbs }
  }
}

function keepBest(scores: Map<number, number>, senone: number, logProb: number): void {
  if (logProb > (scores.get(senone) ?? -Infinity)) scores.set(senone, logProb)
}
