// Praat's TextGrid: tiers of labelled intervals or points. Its long, short, chronological and binary forms are read.
import { InputError } from '../schema/errors.ts'
import { type Interval, withPauses } from './intervals.ts'
import { readHead, withSource } from './io/bytes.ts'
import { expected, parseCount, readText } from './io/text.ts'
import { writeFileAtomically } from './io/write.ts'
import { binarySignature, BinaryValues, TextValues, type Values } from './praat/values.ts'

export interface Tier {
  readonly name: string
  /** A point tier, whose intervals have no length. */
  readonly points?: boolean
  /** Pauses are intervals with no text. They may be left out when writing. */
  readonly intervals: readonly Interval[]
  /** The tier's own stretch of time, where that is not the grid's. */
  readonly domain?: { readonly start: number; readonly end: number }
}

export interface TextGrid {
  /** In seconds, where it is not 0. It may be negative. */
  readonly start?: number
  /** The end time, in seconds. */
  readonly duration: number
  readonly tiers: readonly Tier[]
}

type Domain = NonNullable<Tier['domain']>
type OpenTier = Tier & { readonly intervals: Interval[] }

const readDomain = (values: Values): Domain => ({ start: values.time(), end: values.time() })

/** Never allocates by the count, which may be damaged. */
function repeat<Item>(count: number, read: () => Item): Item[] {
  const items: Item[] = []
  while (items.length < count) items.push(read())
  return items
}

function readTierHead(values: Values, grid: Domain): OpenTier {
  const kind = values.className()
  if (kind !== 'IntervalTier' && kind !== 'TextTier')
    throw expected('IntervalTier or TextTier', kind, values.place)
  const name = values.string("a tier's name")
  const domain = readDomain(values)
  const isOwn = domain.start !== grid.start || domain.end !== grid.end
  return { name, points: kind === 'TextTier', intervals: [], ...(isOwn && { domain }) }
}

function readInterval(values: Values, { points }: Tier): Interval {
  const start = values.time()
  const end = points ? start : values.time()
  if (end < start) throw expected(`an end time after ${start}`, String(end), values.place)
  return { start, end, text: values.string('a label in quotes') }
}

const gridOf = ({ start, end }: Domain, tiers: Tier[]): TextGrid => ({
  ...(start !== 0 && { start }),
  duration: end,
  tiers,
})

const notTextGrid = (file: string): InputError =>
  new InputError('this is not a TextGrid. In Praat, select one alone and save it.', { file })

function readByTier(values: Values): TextGrid {
  if (values.className() !== 'TextGrid') throw notTextGrid(values.place.file)
  const domain = readDomain(values)
  const tiers = repeat(values.exists() ? values.count() : 0, () => {
    const tier = readTierHead(values, domain)
    return { ...tier, intervals: repeat(values.count(), () => readInterval(values, tier)) }
  })
  return gridOf(domain, tiers)
}

/** The tiers' heads, then all intervals in order of time, each after its tier's number. */
function readChronological(values: TextValues): TextGrid {
  const domain = readDomain(values)
  const tiers = repeat(values.count(), () => readTierHead(values, domain))
  for (let number = values.next(); number !== undefined; number = values.next()) {
    const tier = tiers[parseCount(number, "a tier's number", values.place) - 1] as OpenTier | undefined
    if (!tier) throw expected(`a tier's number from 1 to ${tiers.length}`, number, values.place)
    tier.intervals.push(readInterval(values, tier))
  }
  return gridOf(domain, tiers)
}

export function readTextGrid(file: string): TextGrid {
  const binary = withSource(file, (source) =>
    readHead(source, binarySignature.length).toString('latin1') === binarySignature
      ? readByTier(new BinaryValues(source))
      : undefined,
  )
  if (binary) return binary
  const values = new TextValues(readText(file), file)
  const form = values.next() ?? ''
  if (form.startsWith('"Praat chronological')) return readChronological(values)
  if (form.startsWith('"ooTextFile')) return readByTier(values)
  throw notTextGrid(file)
}

const quote = (text: string): string => `"${text.replaceAll('"', '""')}"`

/** Intervals that Praat would take as they are keep every digit of their times. */
export function covering(intervals: readonly Interval[], { start, end }: Domain): readonly Interval[] {
  const follows = (interval: Interval, index: number): boolean =>
    interval.start === (intervals[index - 1]?.end ?? start) && interval.start < interval.end
  return intervals.at(-1)?.end === end && intervals.every(follows)
    ? intervals
    : withPauses(intervals, end, '', start)
}

/** The text of hours of phones is written in parts, as it takes many times the memory of their times. */
const itemsAtOnce = 500

function* tierParts(
  { name, points, intervals, domain: own }: Tier,
  index: number,
  grid: Domain,
): Generator<string> {
  const domain = own ?? grid
  const list = points ? 'points' : 'intervals'
  const items = points ? intervals : covering(intervals, domain)
  const indented = (lines: string[]): string => lines.map((line) => `        ${line}\n`).join('')
  const linesOf = ({ start, end, text }: Interval, item: number): string[] => [
    `${list} [${item + 1}]:`,
    ...(points
      ? [`    number = ${Math.min(start, domain.end)}`, `    mark = ${quote(text)}`]
      : [`    xmin = ${start}`, `    xmax = ${end}`, `    text = ${quote(text)}`]),
  ]
  yield `    item [${index + 1}]:\n`
  yield indented([
    `class = "${points ? 'TextTier' : 'IntervalTier'}"`,
    `name = ${quote(name)}`,
    `xmin = ${domain.start}`,
    `xmax = ${domain.end}`,
    `${list}: size = ${items.length}`,
  ])
  for (let first = 0; first < items.length; first += itemsAtOnce)
    yield indented(items.slice(first, first + itemsAtOnce).flatMap((each, at) => linesOf(each, first + at)))
}

function* gridParts({ start = 0, duration, tiers }: TextGrid): Generator<string> {
  if (!(duration > start && duration < Infinity))
    throw new InputError(`A TextGrid cannot last ${duration - start} seconds.`)
  yield `File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = ${start}\nxmax = ${duration}\n`
  yield `tiers? <exists>\nsize = ${tiers.length}\nitem []:\n`
  for (const [index, tier] of tiers.entries()) yield* tierParts(tier, index, { start, end: duration })
}

/** The long form. Intervals are cut to end by `duration`, empty ones are dropped, and gaps become pauses. */
export function formatTextGrid(grid: TextGrid): string {
  return [...gridParts(grid)].join('')
}

export function writeTextGrid(file: string, grid: TextGrid): void {
  writeFileAtomically(file, gridParts(grid))
}
