import type { SearchResult } from '../../backend/word-search.ts'
import type { DecodingWeights } from '../../schema/job/search.ts'

/** One utterance's lattice, with the parts of each score apart, so that it can be weighed in other ways. */
export class Rivals {
  /** `wordOfEdge` indexes `wordNames`, or is -1. The lattice's acoustic scores hold the priors at `priorScale`. */
  constructor(
    private readonly lattice: SearchResult,
    private readonly wordOfEdge: Int32Array,
    private readonly wordNames: readonly string[],
    private readonly priorScale: number,
  ) {}

  /** The words of the best path. Each edge keeps the timing that the search gave it. */
  bestWith({ lmWeight, wordPenalty, priorScale }: DecodingWeights): string[] {
    const { nodeFrame, from, to, acoustic, lmLogProb, logPrior } = this.lattice
    const { wordOfEdge } = this
    const priorChange = this.priorScale - priorScale
    const scores = new Float64Array(nodeFrame.length).fill(-Infinity, 1)
    const bestEdge = new Int32Array(nodeFrame.length).fill(-1)
    for (let edge = 0; edge < from.length; edge++) {
      const own = acoustic[edge] + priorChange * logPrior[edge] + lmWeight * lmLogProb[edge]
      const score = scores[from[edge]] + own + (wordOfEdge[edge] < 0 ? 0 : wordPenalty)
      if (!(score > scores[to[edge]])) continue
      scores[to[edge]] = score
      bestEdge[to[edge]] = edge
    }
    const words: string[] = []
    for (let edge = bestEdge.at(-1) ?? -1; edge >= 0; edge = bestEdge[from[edge]])
      if (wordOfEdge[edge] >= 0) words.push(this.wordNames[wordOfEdge[edge]])
    return words.reverse()
  }
}
