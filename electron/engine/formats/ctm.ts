// NIST's CTM: "key channel start duration word [confidence]" a line, times in seconds. ";;" starts a comment.
// Alternatives stand between <ALT_BEGIN> and <ALT_END>, parted by <ALT>; the first is read, and "@" there is no word.
import { type Interval, roundSeconds, tidyIntervals } from './intervals.ts'
import { expected, isDecimal, parseNumber, readLines, splitFields } from './io/text.ts'
import { writeFileAtomically } from './io/write.ts'

export interface CtmWord extends Interval {
  readonly confidence?: number
}

export interface CtmUtterance {
  readonly key: string
  /** Default `1`. */
  readonly channel?: string
  /** When given, written words are cut to end by then. */
  readonly duration?: number
  readonly words: readonly CtmWord[]
}

/** White space would end a field, and ";" begin a comment. A "%" that looks like their codes is encoded too. */
const encodeField = (text: string): string =>
  text.replace(/[ \t-\r]|^;(?=;)|%(?=2[05]|0[9A-D]|3B;)/g, encodeURIComponent)
const decodeField = (text: string): string =>
  text.replace(/%(20|0[9A-D]|25(?=2[05]|0[9A-D]|3B;))|^%3B(?=;)/g, decodeURIComponent)

/** One utterance for each key and channel, in order of first appearance. */
export function readCtm(file: string): CtmUtterance[] {
  const utterances = new Map<string, CtmUtterance & { words: CtmWord[] }>()
  let alternative: 'first' | 'other' | undefined
  for (const line of readLines(file)) {
    if (line.text.startsWith(';;')) continue
    const fields = splitFields(line.text)
    if (fields.length < 5) throw expected('"key channel start duration word"', line.text, line)
    const [key, channel, startText, lengthText, text, confidence = ''] = fields.map(decodeField)
    const mark = /^<ALT(_BEGIN|_END)?>$/i.exec(text)?.[0].toUpperCase()
    if (mark) alternative = mark === '<ALT_BEGIN>' ? 'first' : mark === '<ALT>' ? 'other' : undefined
    if (mark || alternative === 'other' || (alternative && text === '@')) continue
    const start = parseNumber(startText, 'a start time', line)
    const length = parseNumber(lengthText, 'a duration', line)
    if (start < 0 || length < 0 || start + length > 1e8)
      throw expected('times in seconds, from 0', line.text, line)
    const utterance = utterances.get(`${key} ${channel}`) ?? { key, channel, words: [] }
    utterances.set(`${key} ${channel}`, utterance)
    const word = { start, end: roundSeconds(start + length), text }
    utterance.words.push(isDecimal(confidence) ? { ...word, confidence: Number(confidence) } : word)
  }
  if (alternative) throw expected('<ALT_END>', undefined, { file })
  return [...utterances.values()]
}

/** At least two decimals, and no exponent. */
const formatSeconds = (seconds: number): string => seconds.toFixed(7).replace(/0{1,5}$/, '')

/** Words with no text or no length are left out. */
export function formatCtm({ key, channel = '1', duration, words }: CtmUtterance): string {
  const spoken = words.filter(({ text }) => text.trim() !== '')
  const lines = tidyIntervals(spoken, duration).map(({ start, end, text, confidence }) => {
    const fields = [key, channel, formatSeconds(start), formatSeconds(end - start), text.trim()]
    if (confidence !== undefined) fields.push(confidence.toFixed(3))
    return `${fields.map(encodeField).join(' ')}\n`
  })
  return lines.join('')
}

export function writeCtm(file: string, utterances: Iterable<CtmUtterance>): void {
  writeFileAtomically(file, Array.from(utterances, formatCtm))
}
