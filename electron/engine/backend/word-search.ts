// The native beam search. The headers in native/cpu/speech/decoding describe each field.
import type { FloatMatrix } from '../formats/matrix.ts'
import { loadAddon } from './addon.ts'

/** The states that the nodes of a `WordNetwork` share. */
export interface PhoneModelTables {
  readonly firstArc: Int32Array
  /** [arcs, 2]: state, class. */
  readonly arcs: Int32Array
  readonly arcLogProb: Float32Array
  readonly firstExit: Int32Array
  /** [exits, 3]: unit, junction, barred class. */
  readonly exits: Int32Array
  readonly exitLogProb: Float32Array
}

export interface WordNetwork extends PhoneModelTables {
  /** [nodes, 5]: the children's first and end branch; the first pronunciation, the end of its own, the end of all. */
  readonly nodes: Int32Array
  readonly firstFiller: number
  /** [branches, 4]: node, state, class, the end of the branches like it. */
  readonly branches: Int32Array
  readonly branchLogProb: Float32Array
  readonly wordOf: Int32Array
  readonly pronunciationLogProb: Float32Array
  readonly firstDoor: Int32Array
  readonly mayEnd: Int32Array
  /** [doors, 2]: first and end branch. */
  readonly doors: Int32Array
  readonly doorNode: Int32Array
}

export interface NgramTrie {
  readonly firstChild: Int32Array
  readonly word: Int32Array
  readonly suffix: Int32Array
  readonly logProb: Float32Array
  readonly backoff: Float32Array
  readonly words: number
  readonly startState: number
  readonly endWord: number | undefined
}

export interface SearchRequest {
  readonly utterances: readonly FloatMatrix[]
  readonly lmWeight: number
  readonly wordPenalty: number
  readonly beam: number
  readonly maxActive: number
  readonly wordEndBeam: number
  readonly maxWordEnds: number
  readonly latticeBeam: number
  readonly keepsUnits: boolean
  readonly logPriors?: Float32Array
  readonly threads: number
}

/** A lattice, or one path. Edges are in order of their end frame. */
export interface SearchResult {
  readonly reachedEnd: boolean
  readonly score: number
  readonly nodeFrame: Int32Array
  readonly from: Int32Array
  readonly to: Int32Array
  readonly pronunciation: Int32Array
  readonly acoustic: Float32Array
  readonly lmLogProb: Float32Array
  readonly logPrior: Float32Array
  readonly firstUnit: Int32Array
  readonly unit: Int32Array
  readonly unitFrames: Int32Array
  readonly bestPath: Int32Array
}

/** Holds its own copy of the network and the language model, and keeps its threads between calls. */
export interface WordSearch {
  search(request: SearchRequest): SearchResult[]
}

export function openWordSearch(network: WordNetwork, lm: NgramTrie): WordSearch {
  const addon = loadAddon<{ WordSearch: new (network: WordNetwork, lm: NgramTrie) => WordSearch }>()
  return new addon.WordSearch(network, lm)
}
