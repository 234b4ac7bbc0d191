import fs from 'node:fs'
import { type NgramModel, type NgramTable, readArpa } from '../formats/arpa.ts'
import { cached } from '../formats/io/cached.ts'
import { declaredEncoding } from '../formats/io/encoding.ts'
import { protectInputs } from '../formats/io/guard.ts'
import { groupBy } from '../formats/word-lattice.ts'
import type { NgramTrie } from '../backend/word-search.ts'

const sentenceStart = '<s>'
const sentenceEnd = '</s>'
const root = 0
/** A smaller file is parsed in no time. */
const leastCachedBytes = 1 << 20

/** A back-off n-gram model in the form that the decoder searches. */
export interface LanguageModel {
  readonly words: readonly string[]
  readonly trie: NgramTrie
}

/** Whether a language model's word is one that a person could say. */
export function isSpoken(word: string): boolean {
  return !/^<(\/?s|unk)>$/i.test(word)
}

/** Counts of `vocabulary` in `transcripts`, each with one added. */
export function unigramModel(
  vocabulary: Iterable<string>,
  transcripts: Iterable<readonly string[]>,
): LanguageModel {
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
  return compileNgrams({ words: [...counts.keys()], orders: [unigrams] })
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
    for (; this.parents < orphans; this.parents++) {
      const parent = this.parents
      this.firstChild[parent] = this.size
      for (let at = starts[parent]; at < starts[parent + 1]; at++) {
        const ngram = byWord[sorted[at]]
        // Of an n-gram that is listed twice, the likelier stands.
        if (at > starts[parent] && this.word[this.size - 1] === lastWords[ngram]) {
          if (logProbs[ngram] <= this.logProb[this.size - 1]) continue
          this.size--
        }
        const node = this.size++
        this.word[node] = lastWords[ngram]
        this.suffix[node] = this.suffixOf(parent, lastWords[ngram])
        this.logProb[node] = logProbs[ngram]
        this.backoff[node] = order < this.model.orders.length ? backoffs[ngram] : 0
      }
      this.firstChild[parent + 1] = this.size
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
      words: model.words.length,
      startState: this.child(root, model.words.indexOf(sentenceStart)) ?? root,
      endWord: endWord < 0 ? undefined : endWord,
    }
  }
}

export function compileNgrams(model: NgramModel): LanguageModel {
  return { words: model.words, trie: new TrieBuilder(model).build() }
}

/** An ARPA file. A large one is parsed once, and afterwards comes from the user's cache until it changes. */
export function loadLanguageModel(file: string): LanguageModel {
  const parse = (): LanguageModel => compileNgrams(readArpa(file))
  const stats = fs.statSync(file, { throwIfNoEntry: false })
  if (!stats || stats.size < leastCachedBytes) return parse()
  protectInputs([file])
  return cached(
    'language-models-1',
    [fs.realpathSync(file), declaredEncoding(file), `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`],
    parse,
  )
}
