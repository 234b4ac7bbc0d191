// The lines of an MLF's entry or of a label file, with their times as written.
import { InputError, type Place } from '../../schema/errors.ts'
import { expected, isDecimal, parseNumber, readLines, splitFields, type TextLine } from '../io/text.ts'
import { splitHtkStrings } from './strings.ts'

export interface MlfSegment {
  /** Frames [start, end). Both are 0 in a transcript without times. */
  readonly start: number
  readonly end: number
  readonly name: string
  /** The fourth field: a score or, in CNTK's numeric form, the class id. */
  readonly score?: number
  /** The first auxiliary label. In a state alignment it marks a phone's first segment. */
  readonly unit?: string
  /** The second auxiliary label, on a word's first segment. */
  readonly word?: string
  readonly line?: number
}

export type Draft = { -readonly [Field in keyof MlfSegment]: MlfSegment[Field] }

/** A label without both times gets -1 for them. */
export function parseLabel(line: TextLine): Draft {
  const fields = splitHtkStrings(line)
  const timed = fields.length >= 3 && isDecimal(fields[0]) && isDecimal(fields[1])
  let at = timed ? 2 : Number(fields.length >= 2 && /^\d+$/.test(fields[0]))
  const start = timed ? Number(fields[0]) : -1
  const end = timed ? Number(fields[1]) : -1
  if (timed && !(start >= 0 && start <= end && end < 2 ** 53)) {
    throw new InputError(`the segment runs from ${fields[0]} to ${fields[1]}. Times must rise from 0.`, line)
  }
  const takeScore = (): number | undefined =>
    at < fields.length && isDecimal(fields[at]) ? Number(fields[at++]) : undefined
  const name = fields[at++]
  const score = takeScore()
  const unit = fields.at(at++)
  takeScore()
  return { start, end, name, score, unit, word: fields.at(at), line: line.line }
}

/** An entry with its times as written. */
export interface RawEntry extends Required<Pick<Place, 'file' | 'line'>> {
  readonly key: string
  readonly labels: Draft[]
}

/** Festival's and ESPS's lines, "end colour name", follow a header that ends with "#". */
function festivalLabels(lines: readonly TextLine[]): Draft[] {
  let start = 0
  return lines.map((line) => {
    const [endText, , name = ''] = splitFields(line.text)
    const end = parseNumber(endText, 'an end time', line)
    if (end < start) throw expected(`an end time after ${start}`, endText, line)
    const label = { start, end, name, line: line.line }
    start = end
    return label
  })
}

export function rawLabelFile(file: string, key: string): RawEntry {
  const all = [...readLines(file)]
  const end = all.findIndex(({ text }) => text === '///' || text === '.')
  const lines = all.slice(0, end < 0 ? undefined : end)
  const body = lines.findIndex(({ text }) => text === '#') + 1
  if (body > 0 && /^[\d.]+\s+\d+\s/.test(lines[body]?.text ?? ''))
    return { key, file, line: 1, labels: festivalLabels(lines.slice(body)) }
  // Audacity puts tabs between seconds and a label that may hold spaces, or be empty.
  const isAudacity = lines.some(({ text }) => /^\d+\.\d+\t\d+\.\d+(\t|$)/.test(text))
  const labels = lines.map((line) => {
    const [start, end = '', name = '', ...more] = isAudacity ? line.text.split('\t') : []
    if (!isDecimal(end) || more.length > 0) return parseLabel(line)
    return { ...parseLabel({ ...line, text: `${start} ${end} x` }), name }
  })
  return { key, file, line: 1, labels }
}
