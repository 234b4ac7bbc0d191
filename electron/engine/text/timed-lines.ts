// Transcripts whose lines open with times: HTK and Audacity labels, TIMIT's sentences, subtitles and recognisers' logs.
import { isDecimal, splitWords } from '../formats/io/text.ts'

const clock = String.raw`\d+:\d\d(?::\d\d)?(?:[.,]\d+)?`
const time = String.raw`(${clock}|\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)(?:m?s)?`
const span = new RegExp(String.raw`^[[(]?${time}(?:\s*(?:-+>|-|–)\s*|,?\s+)${time}[\])]?(?:\s+|$)`, 'i')
const moment = new RegExp(String.raw`^[[(]?${time}[\])]?(?:\s+|$)`, 'i')

interface TimedLine {
  readonly times: readonly string[]
  readonly isBracketed: boolean
  readonly words: string[]
}

const valueOf = (text: string): number =>
  text
    .replace(',', '.')
    .split(':')
    .reduce((sum, part) => 60 * sum + Number(part), 0)

/** Undefined unless every line opens with such times, which never run backwards. */
function timedLines(lines: readonly string[], pattern: RegExp): TimedLine[] | undefined {
  const timed: TimedLine[] = []
  for (const line of lines) {
    const match = pattern.exec(line)
    if (!match) return undefined
    const times = match.slice(1)
    const [start, end = Infinity] = times.map(valueOf)
    if (end < start || start < valueOf(timed.at(-1)?.times[0] ?? '0')) return undefined
    timed.push({ times, isBracketed: /^[[(]/.test(line), words: splitWords(line.slice(match[0].length)) })
  }
  return timed.some(({ words }) => words.length > 0) ? timed : undefined
}

/** Two numbers may as well be digits that were read out, a count or a pair of years. */
function areTimes(spans: readonly TimedLine[]): boolean {
  if (spans.every(({ times, words }) => [...times, ...words].every((field) => /^\d{1,4}$/.test(field))))
    return false
  const [start, end] = spans[0].times
  return (
    spans.length > 1 ||
    start === '0' ||
    /\D/.test(end) ||
    (end.length >= 3 && !/^(1[5-9]|20)\d\d$/.test(start))
  )
}

/** The fields of a transcript's lines, less any times before them. Numbers that may well have been said stay. */
export function withoutTimes(lines: readonly string[]): string[] {
  const spans = timedLines(lines, span)
  if (spans && areTimes(spans)) {
    // In HTK's labels, a score and further levels may follow the name.
    const isScored = spans.every(({ words }) => isDecimal(words[1] ?? '') && /[-.]/.test(words[1]))
    return spans.flatMap(({ words }) => (isScored ? words[0] : words))
  }
  const moments = timedLines(lines, moment)
  const isStamp = ({ times, isBracketed }: TimedLine): boolean =>
    /[.,:]/.test(times[0]) && (isBracketed || lines.length > 1)
  return moments?.every(isStamp) ? moments.flatMap(({ words }) => words) : lines.flatMap(splitWords)
}
