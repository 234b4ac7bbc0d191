// Praat's TextGrid. The long and short forms are one run of values: numbers, "strings" with doubled quotes, <flags>.
// All else (names, = signs, [indices], ! comments) is decoration.
import { type Interval, withPauses } from './intervals.ts'
import { InputError, type Place } from '../schema/errors.ts'
import { expected, isDecimal, parseCount, parseNumber, readText } from './io/text.ts'
import { writeFileAtomically } from './io/write.ts'

export interface Tier {
  readonly name: string
  /** A point tier, whose intervals have no length. */
  readonly points?: boolean
  /** Pauses are intervals with no text. They may be left out when writing. */
  readonly intervals: readonly Interval[]
}

export interface TextGrid {
  /** The end time, in seconds. */
  readonly duration: number
  readonly tiers: readonly Tier[]
}

class Values {
  private readonly token = /"|![^\n]*|\[[^\]\n[]*\]|[^\s"=[]+|\n/g
  private line = 1

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  get place(): Place {
    return { file: this.file, line: this.line }
  }

  /** A string keeps its opening quote, to tell it from the other kinds. */
  next(): string | undefined {
    for (let match = this.token.exec(this.text); match; match = this.token.exec(this.text)) {
      const [token] = match
      if (token === '\n') this.line++
      else if (token === '"') return this.restOfString(match.index)
      else if (token.startsWith('<') || isDecimal(token)) return token
    }
    this.token.lastIndex = this.text.length
    return undefined
  }

  private restOfString(start: number): string {
    let end = this.text.indexOf('"', start + 1)
    while (end >= 0 && this.text[end + 1] === '"') end = this.text.indexOf('"', end + 2)
    if (end < 0) throw expected('a closing quote', undefined, this.place)
    const content = this.text.slice(start + 1, end)
    this.token.lastIndex = end + 1
    this.line += content.split('\n').length - 1
    return `"${content.replaceAll('""', '"')}`
  }

  string(what: string): string {
    const value = this.next()
    if (!value?.startsWith('"')) throw expected(what, value, this.place)
    return value.slice(1)
  }

  time(): number {
    return parseNumber(this.next(), 'a time', this.place)
  }

  list<Item>(read: () => Item): Item[] {
    const items: Item[] = []
    for (let left = parseCount(this.next(), 'a count', this.place); left > 0; left--) items.push(read())
    return items
  }
}

function readTier(values: Values): Tier {
  const kind = values.string("a tier's class")
  if (kind !== 'IntervalTier' && kind !== 'TextTier')
    throw expected('IntervalTier or TextTier', kind, values.place)
  const points = kind === 'TextTier'
  const name = values.string("a tier's name")
  values.time()
  values.time()
  const intervals = values.list(() => {
    const start = values.time()
    const end = points ? start : values.time()
    if (end < start) throw expected(`an end time after ${start}`, String(end), values.place)
    return { start, end, text: values.string('a label in quotes') }
  })
  return { name, points, intervals }
}

export function readTextGrid(file: string): TextGrid {
  const values = new Values(readText(file), file)
  if (!values.next()?.startsWith('"ooTextFile') || values.next() !== '"TextGrid') {
    throw new InputError('this is not a TextGrid. In Praat, choose "Save as text file".', { file, line: 1 })
  }
  values.time()
  const duration = values.time()
  const flag = values.next()
  if (flag !== '<exists>' && flag !== '<absent>') throw expected('<exists>', flag, values.place)
  return { duration, tiers: flag === '<exists>' ? values.list(() => readTier(values)) : [] }
}

const quote = (text: string): string => `"${text.replaceAll('"', '""')}"`

function formatTier({ name, points, intervals }: Tier, index: number, duration: number): string {
  const list = points ? 'points' : 'intervals'
  const items = points
    ? intervals.map(({ start, text }) => [`number = ${Math.min(start, duration)}`, `mark = ${quote(text)}`])
    : withPauses(intervals, duration).map(({ start, end, text }) => [
        `xmin = ${start}`,
        `xmax = ${end}`,
        `text = ${quote(text)}`,
      ])
  const lines = [
    `class = "${points ? 'TextTier' : 'IntervalTier'}"`,
    `name = ${quote(name)}`,
    'xmin = 0',
    `xmax = ${duration}`,
    `${list}: size = ${items.length}`,
    ...items.flatMap((fields, item) => [`${list} [${item + 1}]:`, ...fields.map((field) => `    ${field}`)]),
  ]
  return `    item [${index + 1}]:\n${lines.map((line) => `        ${line}\n`).join('')}`
}

/** The long form. Intervals are cut to end by `duration`, empty ones are dropped, and gaps become pauses. */
export function formatTextGrid({ duration, tiers }: TextGrid): string {
  if (!(duration > 0 && duration < Infinity))
    throw new InputError(`A TextGrid cannot last ${duration} seconds.`)
  const head = `File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = ${duration}\n`
  const body = tiers.map((tier, index) => formatTier(tier, index, duration)).join('')
  return `${head}tiers? <exists>\nsize = ${tiers.length}\nitem []:\n${body}`
}

export function writeTextGrid(file: string, grid: TextGrid): void {
  writeFileAtomically(file, formatTextGrid(grid))
}
