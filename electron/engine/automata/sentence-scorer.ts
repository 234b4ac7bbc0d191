import { foldCase } from '../text/lexicon.ts'
import type { LanguageModel } from './language-model.ts'

const root = 0
/** For a word that the model lacks: about that of the rarest words of a large one. */
const unknownLogProb = -16

/** Scores given words under an n-gram model, in natural logs. Case is ignored. */
export class SentenceScorer {
  private readonly ids: ReadonlyMap<string, number>

  constructor(private readonly model: LanguageModel) {
    this.ids = new Map(model.words.map((word, id) => [foldCase(word), id]))
  }

  /** With no history. */
  ofWord(word: string): number {
    return this.step(root, this.ids.get(foldCase(word))).logProb
  }

  /** From the start of a sentence to its end. */
  ofSentence(words: readonly string[]): number {
    const { startState, endWord } = this.model.trie
    const ids = [
      ...words.map((word) => this.ids.get(foldCase(word))),
      ...(endWord === undefined ? [] : [endWord]),
    ]
    let [node, total] = [startState, 0]
    for (const id of ids) {
      const next = this.step(node, id)
      node = next.node
      total += next.logProb
    }
    return total
  }

  private step(history: number, id: number | undefined): { node: number; logProb: number } {
    const { firstChild, word, suffix, logProb, backoff } = this.model.trie
    for (
      let node = history, backedOff = 0;
      id !== undefined;
      backedOff += backoff[node], node = suffix[node]
    ) {
      const index = word.subarray(firstChild[node], firstChild[node + 1]).indexOf(id)
      const child = firstChild[node] + index
      if (index >= 0) return { node: child, logProb: backedOff + logProb[child] }
      if (node === root) break
    }
    return { node: root, logProb: unknownLogProb }
  }
}
