// ARPA language models: free text, \data\, "ngram n=count" lines, a \n-grams: section for each order, \end\.
// An n-gram's line is its log10 probability, its n words, and optionally a log10 back-off weight.
import { InputError } from '../schema/errors.ts'
import { floatList, intList, NameTable } from './io/number-list.ts'
import { expected, parseCount, quoted, readLines, splitFields, type TextLine, toNumber } from './io/text.ts'

const highestOrder = 32

/** The n-grams of one order, in the file's order. Scores are natural logs. */
export interface NgramTable {
  /** [count, n]: indices into the model's `words`, oldest first. */
  readonly words: Int32Array
  readonly logProbs: Float32Array
  /** 0 where the file has none. */
  readonly backoffs: Float32Array
}

export interface NgramModel {
  /** In the order of the 1-grams, so 1-gram i is word i. */
  readonly words: readonly string[]
  /** orders[0] holds the 1-grams. */
  readonly orders: readonly NgramTable[]
}

function naturalLog(text: string, line: TextLine): number {
  const log10 = toNumber(text)
  if (log10 === undefined || !(log10 < 1e30)) throw expected('a log10 score', text, line)
  return log10 * Math.LN10
}

class Section {
  readonly words = intList()
  readonly logProbs = floatList()
  readonly backoffs = floatList()

  constructor(readonly order: number) {}

  add(line: TextLine, vocabulary: NameTable): void {
    const { order } = this
    const fields = splitFields(line.text)
    if (fields.length !== order + 1 && fields.length !== order + 2) {
      throw expected(`a score, ${order} words and an optional back-off`, line.text, line)
    }
    for (let at = 1; at <= order; at++) {
      const known = vocabulary.names.length
      const id = vocabulary.idOf(fields[at])
      if ((id === known) !== (order === 1)) {
        const fault =
          order === 1 ? 'is a duplicate 1-gram. Remove one' : 'is not among the 1-grams. Add it there'
        throw new InputError(`${quoted(fields[at])} ${fault}.`, line)
      }
      this.words.push(id)
    }
    this.logProbs.push(naturalLog(fields[0], line))
    this.backoffs.push(fields.length > order + 1 ? naturalLog(fields[order + 1], line) : 0)
  }
}

/** Reads no further than the n-grams of `maxOrder`: 1 gives the word list of a large model quickly. */
export function readArpa(file: string, maxOrder = highestOrder): NgramModel {
  const vocabulary = new NameTable()
  const promised: number[] = []
  const sections: Section[] = []
  let stage: 'preamble' | 'body' | 'ended' = 'preamble'
  for (const line of readLines(file)) {
    const { text } = line
    if (stage === 'preamble') {
      if (text === '\\data\\') stage = 'body'
    } else if (text.startsWith('\\')) {
      const next = `\\${sections.length + 1}-grams:`
      if (text !== next && text !== '\\end\\') throw expected(`${next} or \\end\\`, text, line)
      if (text !== next || sections.length === maxOrder) {
        stage = 'ended'
        break
      }
      sections.push(new Section(sections.length + 1))
    } else if (sections.length > 0) {
      sections[sections.length - 1].add(line, vocabulary)
    } else {
      const count = /^ngram[ \t]+(\d+)[ \t]*=[ \t]*(\d+)$/.exec(text)
      if (!count) throw expected('"ngram n=count"', text, line)
      promised[parseCount(count[1], 'an order', line, highestOrder)] = Number(count[2])
    }
  }
  if (vocabulary.names.length === 0)
    throw expected('an ARPA model with \\data\\ and 1-grams', undefined, { file })
  // Counts are often stale after hand edits, so they matter only when the end mark is missing.
  const short = promised.findIndex((count, order) => count > (sections[order - 1]?.logProbs.length ?? 0))
  if (stage !== 'ended' && short > 0) {
    throw new InputError(`the file ends before its ${promised[short]} ${short}-grams do. Copy it again.`, {
      file,
    })
  }
  const orders = sections.map(({ words, logProbs, backoffs }) => ({
    words: words.toArray(),
    logProbs: logProbs.toArray(),
    backoffs: backoffs.toArray(),
  }))
  return { words: vocabulary.names, orders }
}
