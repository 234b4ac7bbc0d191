import type { LanguageModel } from '../../automata/language-model.ts'
import { vocabularyOf } from '../../automata/word-network.ts'
import {
  openWordSearch,
  type SearchRequest,
  type SearchResult,
  type WordSearch,
} from '../../backend/word-search.ts'
import { quoted } from '../../formats/io/text.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { orderLattice, type WordLattice } from '../../formats/word-lattice.ts'
import { InputError } from '../../schema/errors.ts'
import type { DecodingWeights } from '../../schema/job/search.ts'
import type { Speller } from '../../text/speller.ts'
import { pauseWord } from '../alignment/align.ts'
import { Rivals } from './rivals.ts'

export interface SearchSettings extends Omit<DecodingWeights, 'priorScale'> {
  /** In units of lmWeight (or of 1, if that is more), like Kaldi's. */
  readonly beam: number
  readonly maxActive: number
  readonly threads: number
}

export interface Hypothesis {
  readonly words: readonly string[]
  /** For each word: its first frame, and the frame after its last. */
  readonly spans: readonly (readonly [number, number])[]
  readonly score: number
  /** False if no path reached the last frame at the end of a word: `words` are then only the utterance's beginning. */
  readonly isWhole: boolean
}

/** Word ends are held to these shares of the beam and of `maxActive`. */
const wordEndBeamShare = 0.65
const wordEndShare = 0.1
/** CTC's scores are so peaked that one wrong spike can put the right path far behind. */
const ctcWidening = 4 / 3
const retryWidening = 4

type LatticeRequest = Partial<Pick<SearchRequest, 'latticeBeam' | 'keepsUnits' | 'logPriors'>>

/** Beam search over a vocabulary with a back-off n-gram model, for HMMs and for CTC. */
export class Decoder {
  /** The language model's words that are never recognised, for want of a pronunciation. */
  readonly unspelt: readonly string[]
  private readonly beamScale: number
  private readonly native: WordSearch
  /** By pronunciation: an index into `wordNames`, or -1 for a pause or separator. */
  private readonly wordOf: Int32Array
  /** The language model's words, then the pause. */
  private readonly wordNames: readonly string[]
  private readonly unitNames: readonly string[]

  constructor(speller: Speller, { words, trie }: LanguageModel) {
    const { network, unspelt } = vocabularyOf(speller, words)
    if (!network.wordOf.some((word) => word >= 0)) {
      throw new InputError(
        `None of the language model's words, such as ${quoted(unspelt[0] ?? '')}, can be spelt. ` +
          'Use a language model and a lexicon with the same words.',
      )
    }
    this.unspelt = unspelt
    this.beamScale = speller.blank === undefined ? 1 : ctcWidening
    this.native = openWordSearch(network, trie)
    this.wordOf = network.wordOf
    this.wordNames = [...words, pauseWord]
    this.unitNames = speller.units.map(({ name }) => name)
  }

  /** Each matrix is [frames, classes] log-likelihoods. */
  decode(utterances: readonly FloatMatrix[], settings: SearchSettings): Hypothesis[] {
    return this.search(utterances, settings, {}).map((result) => this.hypothesisOf(result))
  }

  /** For sequence training. `latticeBeam` is in the units of `beam`. Null where the search failed. */
  lattices(
    utterances: readonly FloatMatrix[],
    settings: SearchSettings,
    latticeBeam: number,
  ): (WordLattice | null)[] {
    return this.search(utterances, settings, { latticeBeam, keepsUnits: true }).map((result) =>
      result.reachedEnd ? this.latticeOf(result, settings) : null,
    )
  }

  /** For trying other weights without a search. The scores are less `priorScale` times `logPriors`. */
  rivals(
    utterances: readonly FloatMatrix[],
    settings: SearchSettings & DecodingWeights,
    latticeBeam: number,
    logPriors?: ArrayLike<number>,
  ): Rivals[] {
    const request = { latticeBeam, logPriors: logPriors && Float32Array.from(logPriors) }
    return this.search(utterances, settings, request).map(
      (result) => new Rivals(result, this.wordsOfEdges(result), this.wordNames, settings.priorScale),
    )
  }

  private search(
    utterances: readonly FloatMatrix[],
    settings: SearchSettings,
    lattice: LatticeRequest,
  ): SearchResult[] {
    const { lmWeight, wordPenalty, threads } = settings
    const scale = Math.max(1, lmWeight)
    const latticeBeam = (lattice.latticeBeam ?? 0) * scale
    const run = (scores: readonly FloatMatrix[], widening: number): SearchResult[] => {
      const beam = (settings.beam * this.beamScale * scale + Math.abs(wordPenalty)) * widening
      const maxActive = settings.maxActive * widening
      return this.native.search({
        keepsUnits: false,
        ...lattice,
        ...{ utterances: scores, lmWeight, wordPenalty, threads, beam, maxActive, latticeBeam },
        wordEndBeam: Math.max(beam * wordEndBeamShare, latticeBeam),
        maxWordEnds: Math.ceil(maxActive * wordEndShare),
      })
    }
    return run(utterances, 1).map((result, index) =>
      result.reachedEnd ? result : run([utterances[index]], retryWidening)[0],
    )
  }

  private wordsOfEdges({ pronunciation }: SearchResult): Int32Array {
    return pronunciation.map((said) => this.wordOf[said])
  }

  private hypothesisOf(result: SearchResult): Hypothesis {
    const { bestPath, nodeFrame, from, to, score, reachedEnd } = result
    const wordOfEdge = this.wordsOfEdges(result)
    const edges = [...bestPath].filter((edge) => wordOfEdge[edge] >= 0)
    return {
      words: edges.map((edge) => this.wordNames[wordOfEdge[edge]]),
      spans: edges.map((edge) => [nodeFrame[from[edge]], nodeFrame[to[edge]]]),
      score,
      isWhole: reachedEnd,
    }
  }

  private latticeOf(result: SearchResult, { lmWeight, wordPenalty }: SearchSettings): WordLattice {
    const { unitNames, wordNames } = this
    const lattice = {
      nodeFrames: result.nodeFrame,
      arcFrom: result.from,
      arcTo: result.to,
      arcLm: result.lmLogProb,
      arcAcoustic: result.acoustic,
      arcWord: this.wordsOfEdges(result).map((word) => (word < 0 ? wordNames.length - 1 : word)),
      arcUnitStart: result.firstUnit,
      units: result.unit,
      unitFrames: result.unitFrames,
      unitNames,
      wordNames,
      lmScale: lmWeight,
      wordPenalty,
    }
    return orderLattice(lattice, { file: 'the decoder’s lattice' })
  }
}
