import type { NgramModel } from '../../formats/arpa.ts'
import { quoted } from '../../formats/io/text.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { groupBy, type WordLattice } from '../../formats/word-lattice.ts'
import { InputError } from '../../schema/errors.ts'
import type { DecodingWeights } from '../../schema/job/search.ts'
import { pauseWord } from '../alignment/align.ts'
import { compileNgrams } from '../../automata/language-model.ts'
import { type NgramTrie, searchAddon, type SearchResult } from '../../backend/search-kernels.ts'
import type { Speller } from '../../text/speller.ts'
import { buildVocabulary, type Vocabulary } from '../../automata/word-network.ts'

export interface SearchSettings extends Omit<DecodingWeights, 'priorScale'> {
  /** In units of lmWeight (or of 1, if that is more), like Kaldi's. */
  readonly beam: number
  readonly maxActive: number
  readonly threads: number
}

export interface Hypothesis {
  readonly words: readonly string[]
  readonly score: number
}

/** Beam search over a vocabulary with a back-off n-gram model, for HMMs and for CTC. */
export class Decoder {
  private readonly vocabulary: Vocabulary
  private readonly trie: NgramTrie
  /** The language model's words, then the pause. */
  private readonly wordNames: readonly string[]
  private readonly unitNames: readonly string[]

  constructor(speller: Speller, lm: NgramModel) {
    this.vocabulary = buildVocabulary(speller, lm)
    if (!this.vocabulary.pronunciations.some(({ word }) => word >= 0)) {
      throw new InputError(
        `None of the language model's words, such as ${quoted(this.unspelt[0] ?? '')}, can be spelt. ` +
          'Use a language model and a lexicon with the same words.',
      )
    }
    this.trie = compileNgrams(lm)
    this.wordNames = [...lm.words, pauseWord]
    this.unitNames = speller.units.map(({ name }) => name)
  }

  /** The language model's words that are never recognised, for want of a pronunciation. */
  get unspelt(): readonly string[] {
    return this.vocabulary.unspelt
  }

  /** Each matrix is [frames, classes] log-likelihoods. */
  decode(utterances: readonly FloatMatrix[], settings: SearchSettings): Hypothesis[] {
    return this.search(utterances, settings, 0).map(({ bestPath, pronunciation, score }) => ({
      words: Array.from(bestPath).flatMap(
        (edge) => this.wordNames[this.vocabulary.pronunciations[pronunciation[edge]].word] ?? [],
      ),
      score,
    }))
  }

  /** `latticeBeam` is in the units of `beam`. Null where no path in the beam ends a word at the last frame. */
  lattices(
    utterances: readonly FloatMatrix[],
    settings: SearchSettings,
    latticeBeam: number,
  ): (WordLattice | null)[] {
    return this.search(utterances, settings, latticeBeam).map((result) =>
      result.reachedEnd ? this.latticeOf(result, settings) : null,
    )
  }

  private search(
    utterances: readonly FloatMatrix[],
    settings: SearchSettings,
    latticeBeam: number,
  ): SearchResult[] {
    const scale = Math.max(1, settings.lmWeight)
    const run = (scores: readonly FloatMatrix[], widening: number): SearchResult[] =>
      searchAddon().searchWords({
        ...settings,
        network: this.vocabulary.network,
        lm: this.trie,
        utterances: scores,
        beam: (settings.beam * scale + Math.abs(settings.wordPenalty)) * widening,
        maxActive: settings.maxActive * widening,
        latticeBeam: latticeBeam * scale,
      })
    const retryWidening = 4
    return run(utterances, 1).map((result, index) =>
      result.reachedEnd ? result : run([utterances[index]], retryWidening)[0],
    )
  }

  private latticeOf(result: SearchResult, { lmWeight, wordPenalty }: SearchSettings): WordLattice {
    const { nodeFrame, from, to, firstBoundary, boundaryFrame } = result
    const { order } = groupBy(to, nodeFrame.length)
    const said = Array.from(order, (edge) => this.vocabulary.pronunciations[result.pronunciation[edge]])
    const arcUnitStart = [0]
    const unitFrames: number[] = []
    for (const edge of order) {
      let start = nodeFrame[from[edge]]
      for (const end of [
        ...boundaryFrame.subarray(firstBoundary[edge], firstBoundary[edge + 1]),
        nodeFrame[to[edge]],
      ]) {
        unitFrames.push(end - start)
        start = end
      }
      arcUnitStart.push(unitFrames.length)
    }
    return {
      nodeFrames: nodeFrame,
      arcFrom: order.map((edge) => from[edge]),
      arcTo: order.map((edge) => to[edge]),
      arcLm: Float32Array.from(order, (edge) => result.lmLogProb[edge]),
      arcAcoustic: Float32Array.from(order, (edge) => result.acoustic[edge]),
      arcWord: Int32Array.from(said, ({ word }) => (word < 0 ? this.wordNames.length - 1 : word)),
      arcUnitStart: Int32Array.from(arcUnitStart),
      units: Int32Array.from(said.flatMap(({ units }) => units)),
      unitFrames: Int32Array.from(unitFrames),
      unitNames: this.unitNames,
      wordNames: this.wordNames,
      lmScale: lmWeight,
      wordPenalty,
    }
  }
}
