import type { NgramModel, NgramTable } from '../formats/arpa.ts'
import { groupBy } from '../formats/word-lattice.ts'
import type { NgramTrie } from '../backend/search-kernels.ts'

const sentenceStart = '<s>'
const sentenceEnd = '</s>'
const root = 0

/** Whether a language model's word is one that a person could say. */
export function isSpoken(word: string): boolean {
  return !/^<(\/?s|unk)>$/i.test(word)
}

/** Counts of `vocabulary` in `transcripts`, each with one added. */
export function unigramModel(
  vocabulary: Iterable<string>,
  transcripts: Iterable<readonly string[]>,
): NgramModel {
  const counts = new Map([...vocabulary, sentenceEnd].map((word) => [word, 1]))
  let total = counts.size
  for (const words of transcripts) {
    for (const word of [...words, sentenceEnd]) {
      const count = counts.get(word)
      if (count === undefined) continue
      counts.set(word, count + 1)
      total++
    }
  }
  const unigrams = {
    words: new Int32Array(counts.size).map((_, word) => word),
    logProbs: Float32Array.from(counts.values(), (count) => Math.log(count / total)),
    backoffs: new Float32Array(counts.size),
  }
  return { words: [...counts.keys()], orders: [unigrams] }
}

class TrieBuilder {
  private size = 1
  /** Nodes before this one have had their children placed. */
  private parents = 0
  private readonly firstChild: Int32Array
  private readonly word: Int32Array
  private readonly suffix: Int32Array
  private readonly logProb: Float32Array
  private readonly backoff: Float32Array

  constructor(private readonly model: NgramModel) {
    const most = model.orders.reduce((nodes, { logProbs }) => nodes + logProbs.length, 1)
    this.firstChild = new Int32Array(most + 1)
    this.word = new Int32Array(most)
    this.suffix = new Int32Array(most)
    this.logProb = new Float32Array(most)
    this.backoff = new Float32Array(most)
    model.orders.forEach((table, index) => this.addOrder(table, index + 1))
    this.firstChild.fill(this.size, this.parents)
  }

  private child(node: number, word: number): number | undefined {
    for (let low = this.firstChild[node], high = this.firstChild[node + 1]; low < high;) {
      const middle = (low + high) >>> 1
      if (this.word[middle] === word) return middle
      if (this.word[middle] < word) low = middle + 1
      else high = middle
    }
    return undefined
  }

  private suffixOf(parent: number, word: number): number {
    for (let node = parent; node !== root; node = this.suffix[node]) {
      const found = this.child(this.suffix[node], word)
      if (found !== undefined) return found
    }
    return root
  }

  /** An n-gram whose history is not itself listed can never be reached, and is left out, as in Kaldi. */
  private addOrder({ words, logProbs, backoffs }: NgramTable, order: number): void {
    const orphans = this.size
    const lastWords = new Int32Array(logProbs.length).map((_, ngram) => words[(ngram + 1) * order - 1])
    const byWord = groupBy(lastWords, this.model.words.length).order
    const parentOf = byWord.map((ngram) => {
      let node: number | undefined = root
      for (let at = 0; at < order - 1 && node !== undefined; at++)
        node = this.child(node, words[ngram * order + at])
      return node ?? orphans
    })
    const { starts, order: sorted } = groupBy(parentOf, orphans + 1)
    for (let parent = this.parents; parent <= orphans; parent++)
      this.firstChild[parent] = orphans + starts[parent]
    this.parents = orphans
    for (const place of sorted.subarray(0, starts[orphans])) {
      const ngram = byWord[place]
      const node = this.size++
      this.word[node] = lastWords[ngram]
      this.suffix[node] = this.suffixOf(parentOf[place], lastWords[ngram])
      this.logProb[node] = logProbs[ngram]
      this.backoff[node] = order < this.model.orders.length ? backoffs[ngram] : 0
    }
  }

  build(): NgramTrie {
    const { size, model } = this
    const endWord = model.words.indexOf(sentenceEnd)
    return {
      firstChild: this.firstChild.subarray(0, size + 1),
      word: this.word.subarray(0, size),
      suffix: this.suffix.subarray(0, size),
      logProb: this.logProb.subarray(0, size),
      backoff: this.backoff.subarray(0, size),
      startState: this.child(root, model.words.indexOf(sentenceStart)) ?? root,
      endWord: endWord < 0 ? undefined : endWord,
    }
  }
}

export function compileNgrams(model: NgramModel): NgramTrie {
  return new TrieBuilder(model).build()
}
