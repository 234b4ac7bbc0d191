// ARPA language models: free text, \data\, "ngram n=count" lines, a \n-grams: section for each order, \end\.
// An n-gram's line is its log10 probability, its n words, and optionally a log10 back-off weight.
import { InputError } from '../schema/errors.ts'
import { readRange, withSource } from './io/bytes.ts'
import { floatList, intList, NameTable } from './io/number-list.ts'
import { expected, parseCount, quoted, readLines, splitFields, type TextLine, toNumber } from './io/text.ts'

const highestOrder = 32
const startMark = '\\data\\'
const endMark = '\\end\\'

/** The n-grams of one order, in the file's order. Scores are natural logs. */
export interface NgramTable {
  /** [count, n]: indices into the model's `words`, oldest first. */
  readonly words: Int32Array
  readonly logProbs: Float32Array
  /** 0 where the file has none. */
  readonly backoffs: Float32Array
}

/**
 * Two Unicode spellings of a word are one word, whose 1-gram has the probability of both. A longer n-gram is then
 * listed once for each of its spellings.
 */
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

class Words {
  readonly composed = new NameTable()
  private readonly asWritten = new Map<string, number>()

  add(spelling: string, line: TextLine): number {
    if (this.asWritten.has(spelling))
      throw new InputError(`${quoted(spelling)} is a duplicate 1-gram. Remove one.`, line)
    const id = this.composed.idOf(spelling.normalize('NFC'))
    this.asWritten.set(spelling, id)
    return id
  }

  find(spelling: string, line: TextLine): number {
    const known = this.asWritten.get(spelling)
    if (known !== undefined) return known
    const count = this.composed.names.length
    const id = this.composed.idOf(spelling.normalize('NFC'))
    if (id === count)
      throw new InputError(`${quoted(spelling)} is not among the 1-grams. Add it there.`, line)
    return id
  }
}

class Section {
  readonly words = intList()
  readonly logProbs = floatList()
  readonly backoffs = floatList()

  constructor(readonly order: number) {}

  add(line: TextLine, vocabulary: Words): void {
    const { order } = this
    const fields = splitFields(line.text)
    if (fields.length !== order + 1 && fields.length !== order + 2) {
      throw expected(`a score, ${order} words and an optional back-off`, line.text, line)
    }
    const logProb = naturalLog(fields[0], line)
    const backoff = fields.length > order + 1 ? naturalLog(fields[order + 1], line) : 0
    if (order === 1) {
      const word = vocabulary.add(fields[1], line)
      if (word < this.words.length) return this.join(word, logProb, backoff)
      this.words.push(word)
    } else {
      for (let at = 1; at <= order; at++) this.words.push(vocabulary.find(fields[at], line))
    }
    this.logProbs.push(logProb)
    this.backoffs.push(backoff)
  }

  /** The likelier spelling gives the back-off. */
  private join(word: number, logProb: number, backoff: number): void {
    const logProbs = this.logProbs.view()
    if (logProb > logProbs[word]) this.backoffs.view()[word] = backoff
    logProbs[word] = Math.log(Math.exp(logProbs[word]) + Math.exp(logProb))
  }
}

function promisedCount(line: TextLine): number | undefined {
  const count = /^ngram[ \t]+(\d+)[ \t]*=[ \t]*(\d+)$/.exec(line.text)
  if (count) parseCount(count[1], 'an order', line, highestOrder)
  return count ? Number(count[2]) : undefined
}

/** Counts are often stale after hand edits, so they matter only when the end mark is missing. No n-gram is parsed. */
function requireWhole(file: string): void {
  const tail = withSource(
    file,
    (source) => readRange(source, Math.max(0, source.size - 256), Math.min(256, source.size)),
    false,
  )
  if (tail.includes(endMark)) return
  let [promised, found, hasBegun] = [0, 0, false]
  for (const line of readLines(file, { asWritten: true })) {
    if (line.text === endMark) return
    if (line.text.startsWith('\\')) hasBegun = promised > 0
    else if (hasBegun) found++
    else promised += promisedCount(line) ?? 0
  }
  if (found < promised)
    throw new InputError(`the file ends after ${found} of its ${promised} n-grams. Copy it again.`, { file })
}

/**
 * Reads no further than the n-grams of `maxOrder`: 1 gives the word list of a large model quickly. A file that has
 * been cut short is refused in any case.
 */
export function readArpa(file: string, maxOrder = highestOrder): NgramModel {
  requireWhole(file)
  const vocabulary = new Words()
  const sections: Section[] = []
  let isPreamble = true
  for (const line of readLines(file, { asWritten: true })) {
    const { text } = line
    if (isPreamble) {
      isPreamble = text !== startMark
    } else if (text.startsWith('\\')) {
      const next = `\\${sections.length + 1}-grams:`
      if (text !== next && text !== endMark) throw expected(`${next} or ${endMark}`, text, line)
      if (text === endMark || sections.length === maxOrder) break
      sections.push(new Section(sections.length + 1))
    } else if (sections.length > 0) {
      sections[sections.length - 1].add(line, vocabulary)
    } else if (promisedCount(line) === undefined) {
      throw expected('"ngram n=count"', text, line)
    }
  }
  const { names } = vocabulary.composed
  if (names.length === 0) throw expected(`an ARPA model with ${startMark} and 1-grams`, undefined, { file })
  const orders = sections.map(({ words, logProbs, backoffs }) => ({
    words: words.toArray(),
    logProbs: logProbs.toArray(),
    backoffs: backoffs.toArray(),
  }))
  return { words: names, orders }
}
