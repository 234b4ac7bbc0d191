import path from 'node:path'
import { placeOf } from '../../../engine/corpus/layouts/list-corpus.ts'
import { extensionOf, isFile, keyOfFile, keyOfSafeFileName } from '../../../engine/formats/io/paths.ts'
import { quoted } from '../../../engine/formats/io/text.ts'
import { readTextGrid, type Tier } from '../../../engine/formats/textgrid.ts'
import {
  type Agreement,
  agreementOf,
  boundaryDistances,
} from '../../../engine/recognition/alignment/agreement.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { countOf, someOf } from '../../../engine/schema/quantities.ts'
import { type AddCommand, addCommand, type OutputOptions } from '../../options.ts'
import { formatTable, printResult, warn } from '../../output.ts'

/** The TextGrids below a folder, by file name or, where that is not unique, by path. */
function gridsIn(named: string): Map<string, string> {
  if (isFile(named)) return new Map([[keyOfFile(named), named]])
  const names = placeOf(named)
    .files()
    .filter((name) => extensionOf(name) === '.textgrid')
  if (names.length === 0) throw new InputError('holds no TextGrid. Check the path.', { file: named })
  const areUnique = new Set(names.map(keyOfFile)).size === names.length
  // `align` writes the key "speaker/one" as one file name, with its slash percent-encoded.
  const keyOf = (name: string): string =>
    keyOfSafeFileName(areUnique ? keyOfFile(name) : name.slice(0, -'.textgrid'.length)).normalize('NFC')
  return new Map(names.map((name) => [keyOf(name), path.join(named, name)]))
}

function pairsOf(a: string, b: string): { pairs: [string, string][]; unpaired: string[] } {
  if (isFile(a) && isFile(b)) return { pairs: [[a, b]], unpaired: [] }
  const [inA, inB] = [gridsIn(a), gridsIn(b)]
  const pairs = [...inA].flatMap(([key, file]): [string, string][] => {
    const other = inB.get(key)
    return other === undefined ? [] : [[file, other]]
  })
  if (pairs.length === 0) {
    const [first, second] = [inA, inB].map(([[key]]) => quoted(key))
    throw new InputError(
      `0 of ${inA.size} TextGrids matched: ${a} has ${first}, and ${b} has ${second}. Give them equal names.`,
    )
  }
  const unpaired = [...inA, ...inB].filter(([key]) => !inA.has(key) || !inB.has(key)).map(([, file]) => file)
  return { pairs, unpaired }
}

/** "Word" and "words" are one tier. */
const plainName = ({ name }: Tier): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/(word|phone)s$/, '$1')
const intervalTiersOf = (file: string): Tier[] => readTextGrid(file).tiers.filter(({ points }) => !points)

function describe(tiers: Record<string, Agreement>): string {
  const rows = Object.entries(tiers).map(([name, { boundaries, meanMs, medianMs, within20Ms }]) => [
    name,
    String(boundaries),
    ...[meanMs, medianMs, within20Ms === null ? null : 100 * within20Ms].map(
      (value) => value?.toFixed(1) ?? '-',
    ),
  ])
  return formatTable(['Tier', 'Boundaries', 'Mean ms', 'Median ms', '% within 20 ms'], rows)
}

function agree(a: string, b: string, options: OutputOptions): void {
  const { pairs, unpaired } = pairsOf(a, b)
  const distances = new Map<string, number[][]>()
  const lone = new Set<string>()
  for (const pair of pairs) {
    const [inA, inB] = pair.map(intervalTiersOf)
    for (const tier of inA) {
      const at = inB.findIndex((other) => plainName(other) === plainName(tier))
      if (at < 0) lone.add(quoted(tier.name))
      else {
        const found = boundaryDistances(tier.intervals, inB.splice(at, 1)[0].intervals)
        if (!distances.get(tier.name)?.push(found)) distances.set(tier.name, [found])
      }
    }
    for (const { name } of inB) lone.add(quoted(name))
  }
  if (distances.size === 0)
    throw new InputError(`No tier is on both sides: ${someOf([...lone])}. Give the tiers equal names.`)
  if (unpaired.length > 0)
    warn(`${countOf(unpaired.length, 'TextGrid')} with no partner: ${someOf(unpaired)}.`)
  if (lone.size > 0) warn(`Tiers on one side only: ${someOf([...lone])}.`)
  const tiers = Object.fromEntries([...distances].map(([name, found]) => [name, agreementOf(found.flat())]))
  printResult(options, { tiers, files: pairs.length, unpaired }, () => describe(tiers))
}

export const addAgreeCommand: AddCommand = (program) => {
  addCommand(program, 'agree', 'measure how closely two sets of TextGrids agree on their boundaries')
    .argument('<a>', 'a TextGrid, or a folder of them')
    .argument('<b>', 'another, whose files and tiers have the same names')
    .action(agree)
}
