// Pronunciation dictionaries as Kaldi, CMU, HTK and the Montreal aligner write them, a pronunciation a line:
//   word[(n)] [[output symbol]] [probability [three figures about silence]] phone... [# comment]
// Lines that start with ;;; or "# " are comments. Where tabs follow the words, a word may hold spaces.
import { InputError } from '../../schema/errors.ts'
import { NameTable } from '../io/number-list.ts'
import { expected, isDecimal, readLines, splitWords, type TextLine } from '../io/text.ts'

/** `logWeight` is a natural log. Only its differences among one word's pronunciations matter. */
export type LexiconLine = readonly [word: string, phones: readonly string[], logWeight?: number]

interface Row {
  readonly line: TextLine
  readonly word: string
  readonly fields: string[]
}

/** A pronunciation that is listed stays possible. */
const leastProbability = 1e-6
const silenceFigures = 3
/** Stress and syllable marks of IPA and SAMPA, when they stand alone. They take no time. */
const soundless = new Set(['ˈ', 'ˌ', '.', '"', '%'])

const isNumber = (field = ''): boolean => /\d/.test(field) && isDecimal(field.replace(',', '.'))
/** As East Asian keyboards type them. */
const withPlainDigits = (field: string): string =>
  /^[０-９][０-９．.]*$/.test(field) ? field.normalize('NFKC') : field
const isWhole = (field: string): boolean => /^\d+$/.test(field)
const isOutputSymbol = (field: string): boolean => /^\[.*\]$/.test(field)
const most = <Item>(items: readonly Item[], test: (item: Item) => boolean): boolean =>
  items.filter(test).length > items.length / 2

function rowsOf(lines: readonly TextLine[]): Row[] {
  const isTabbed = most(lines, ({ text }) => /^\S+ *\t/.test(text))
  return lines.flatMap((line) => {
    const text = line.text.replace(/[ \t]#[ \t].*/, '')
    const all = splitWords(text)
    const head = isTabbed && text.includes('\t') ? splitWords(text.slice(0, text.indexOf('\t'))) : []
    const isPhrase = head.length > 1 && !isOutputSymbol(head[1]) && !(isNumber(head[1]) && head.length === 2)
    const fields = all.splice(isPhrase ? head.length : 1)
    if (/[０-９]/.test(text)) fields.forEach((field, at) => (fields[at] = withPlainDigits(field)))
    if (fields.length > 1 && isOutputSymbol(fields[0])) fields.shift()
    const word = all.join('_').replace(/(?<=.)\(\d+\)$|^\\(?=['"])/g, '')
    return word === '' ? [] : [{ line, word, fields }]
  })
}

/** A spreadsheet's first row names its columns. No phone has so long a name. */
const isTitleRow = ({ fields }: Row): boolean =>
  /^(pronunciation|phone|transcription|arpabet)/i.test(fields.at(-1) ?? '')

/** Takes the numbers off the front of each row, and gives the first. A whole number can be a phone, as in X-SAMPA. */
function takeWeights(rows: readonly Row[]): (number | undefined)[] {
  if (!rows.some(({ fields }) => isNumber(fields[0]))) return rows.map(() => undefined)
  const numberedPhones = new Set(
    rows.flatMap(({ fields }) => {
      const firstNamed = fields.findIndex((field) => !isNumber(field))
      return fields.slice(firstNamed >= 0 ? firstNamed : Math.min(1, fields.length - 1)).filter(isWhole)
    }),
  )
  const mostAreLed = most(rows, ({ fields }) => fields.length > 1 && isNumber(fields[0]))
  const mostHaveProbabilities = most(rows, ({ fields }) => fields.length > 1 && Number(fields[0]) <= 1)
  const isWeight = ([first, second]: readonly string[]): boolean => {
    if (!isNumber(first) || !isWhole(first)) return isNumber(first)
    if (second === undefined) return false
    return Number(first) <= 1 && mostHaveProbabilities
      ? true
      : !numberedPhones.has(first) && (Number(first) <= 1 || (mostAreLed && !isWhole(second)))
  }
  return rows.map(({ fields }) => {
    if (!isWeight(fields)) return undefined
    const figures = fields.slice(1, 1 + silenceFigures)
    const hasFigures =
      fields.length > 1 + silenceFigures &&
      figures.every(isNumber) &&
      !figures.every((field) => numberedPhones.has(field))
    const [weight] = fields.splice(0, hasFigures ? 1 + silenceFigures : 1)
    while (isNumber(fields[0]) && !isWhole(fields[0])) fields.shift()
    return Number(weight.replace(',', '.'))
  })
}

export function readLexiconLines(file: string): LexiconLine[] {
  const rows = rowsOf([...readLines(file)].filter(({ text }) => !/^(;;;|#+(\s|$))/.test(text)))
  if (rows.length > 0 && isTitleRow(rows[0])) rows.shift()
  if (rows.length === 0) {
    throw new InputError('the lexicon is empty. Give a word and its phones on each line.', { file })
  }
  if (most(rows, ({ word }) => /.[,;].|^".*"$/.test(word))) {
    throw new InputError(
      'the lexicon is saved as CSV. Save it with spaces or tabs between its fields, and no quotes.',
      rows[0].line,
    )
  }
  const weights = takeWeights(rows)
  const areWeighted = most(weights, (weight) => weight !== undefined)
  const areLogs = weights.some((weight = 0) => weight < 0) && weights.every((weight = 0) => weight <= 0)
  // HTK ends words with a pause that may take no time. Every word may be followed by one here.
  const pause = rows.some(({ fields }) => fields.slice(0, -1).includes('sp')) ? /^sil$/i : /^(sp|sil)$/i
  // One string for each phone, instead of a million.
  const names = new NameTable()
  return rows.map(({ line, word, fields }, row) => {
    const phones = fields
      .filter((field) => !soundless.has(field))
      .map((phone) => names.names[names.idOf(phone)])
    if (phones.length > 1 && pause.test(phones[phones.length - 1])) phones.pop()
    if (phones.length === 0) throw expected('a word and its phones', line.text, line)
    const columns = areWeighted && weights[row] === undefined ? line.text.split(/\t+/) : []
    if (columns.length === 3 && columns[2].includes(' ')) throw expected('a probability', columns[1], line)
    const weight = weights[row] ?? (areLogs ? 0 : 1)
    if (!Number.isFinite(weight) || (weight < 0 && !areLogs))
      throw expected('a probability', String(weight), line)
    return [word, phones, areLogs ? weight : Math.log(Math.max(leastProbability, weight))]
  })
}
