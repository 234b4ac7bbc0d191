// The native search. The headers in native/cpu/speech describe each field.
import { loadAddon } from './addon.ts'
import type { FloatMatrix } from '../formats/matrix.ts'

export interface StateGraph {
  readonly classOf: Int32Array
  readonly firstArc: Int32Array
  readonly arcTarget: Int32Array
  readonly arcLogProb: Float32Array
  readonly startLogProb: Float32Array
}

export interface WordNetwork {
  readonly graph: StateGraph
  readonly unitOf: Int32Array
  readonly lookAhead: Float32Array
  /** [entries, 2]: state, barred context. */
  readonly entries: Int32Array
  readonly entryLogProb: Float32Array
  readonly firstExit: Int32Array
  /** [exits, 4]: pronunciation, language model word or -1, context, whether a word must follow. */
  readonly exits: Int32Array
  readonly exitLogProb: Float32Array
}

export interface NgramTrie {
  readonly firstChild: Int32Array
  readonly word: Int32Array
  readonly suffix: Int32Array
  readonly logProb: Float32Array
  readonly backoff: Float32Array
  readonly startState: number
  readonly endWord: number | undefined
}

export interface SearchResult {
  readonly reachedEnd: boolean
  readonly score: number
  readonly nodeFrame: Int32Array
  readonly from: Int32Array
  readonly to: Int32Array
  readonly pronunciation: Int32Array
  readonly acoustic: Float32Array
  readonly lmLogProb: Float32Array
  readonly firstBoundary: Int32Array
  readonly boundaryFrame: Int32Array
  readonly bestPath: Int32Array
}

interface SearchAddon {
  searchWords(request: {
    network: WordNetwork
    lm: NgramTrie
    utterances: readonly FloatMatrix[]
    lmWeight: number
    wordPenalty: number
    beam: number
    maxActive: number
    latticeBeam: number
    threads: number
  }): SearchResult[]
}

export const searchAddon = (): SearchAddon => loadAddon<SearchAddon>()
