import path from 'node:path'
import { readSymlist } from '../../../engine/formats/cntk/lattice-archive.ts'
import { LatticeArchiveWriter } from '../../../engine/formats/cntk/lattice-writer.ts'
import { writeSlf } from '../../../engine/formats/htk/slf.ts'
import { checkOutputs, protectInputs } from '../../../engine/formats/io/guard.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { type LatticeEntry, openWordLattices } from '../../../engine/formats/lattice-files.ts'
import type { WordLattice } from '../../../engine/formats/word-lattice.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { warn } from '../../output.ts'
import {
  type Conversion,
  type ConvertOptions,
  namesFolder,
  outputFormatOf,
  requireOne,
  selectByKey,
} from './conversion.ts'

/** A lattice that cannot be read or stored is skipped, unless all are. */
function copyEach(
  entries: readonly LatticeEntry[],
  write: (key: string, lattice: WordLattice) => void,
): Pick<Conversion, 'utterances' | 'skipped'> {
  const skipped: { key: string; reason: string }[] = []
  for (const entry of entries) {
    try {
      write(entry.key, entry.load())
    } catch (error) {
      // A failed write is not the lattice's fault.
      if (!(error instanceof InputError) || 'syscall' in error) throw error
      skipped.push({ key: entry.key, reason: error.message })
    }
  }
  if (skipped.length === entries.length) throw new InputError(skipped[0].reason)
  return { utterances: entries.length - skipped.length, skipped }
}

function writeArchive(entries: readonly LatticeEntry[], output: string, symlist?: string): Conversion {
  const archive = output.replace(/\.toc$/i, '')
  const written = [archive, `${archive}.toc`, `${archive}.symlist`]
  const units = symlist === undefined ? undefined : readSymlist(symlist)
  checkOutputs(written)
  const writer = new LatticeArchiveWriter(archive, units)
  let withoutUnits = 0
  try {
    const counts = copyEach(entries, (key, lattice) => {
      writer.add(key, lattice)
      if (lattice.units.length === 0) withoutUnits++
    })
    writer.commit()
    if (withoutUnits > 0)
      warn(`${withoutUnits} of the lattices have no phone alignments (d=), which training needs.`)
    return { format: 'cntk', ...counts, written }
  } finally {
    writer.discard()
  }
}

export function convertLattices(input: string, output: string, options: ConvertOptions): Conversion {
  const format = outputFormatOf(output, options, 'lattices', ['slf', 'cntk'])
  const entries = selectByKey(openWordLattices(input), input, options.key)
  protectInputs(entries.map(({ file }) => file))
  if (format === 'cntk') return writeArchive(entries, output, options.symlist)
  const intoFolder = namesFolder(output)
  if (!intoFolder) requireOne(entries.length, output)
  const fileOf = (key: string): string =>
    intoFolder ? path.join(output, `${safeFileName(key)}.lat`) : output
  checkOutputs(entries.map(({ key }) => fileOf(key)))
  const counts = copyEach(entries, (key, lattice) => writeSlf(fileOf(key), lattice, key))
  return { format, ...counts, written: [output] }
}
