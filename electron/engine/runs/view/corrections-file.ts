import path from 'node:path'
import { isFile } from '../../formats/io/paths.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { readCorrections } from '../../corpus/corrections.ts'
import { type Correction, type Corrections, correctionsFormatVersion } from '../../schema/run/corrections.ts'
import { readJob, readManifest } from '../run-folder.ts'

export function correctionsFile(folder: string): string {
  return path.join(folder, 'corrections.json')
}

/** A run's own corrections or, until it has any, those that its job began with, so that they build up from run to run. */
export function correctionsOfRun(folder: string): readonly Correction[] {
  const file = [correctionsFile(folder), readJob(folder).corpus.corrections].find(
    (file) => file && isFile(file),
  )
  return readCorrections(file)
}

export function writeCorrections(folder: string, utterances: Correction[]): void {
  readManifest(folder)
  const corrections: Corrections = { version: correctionsFormatVersion, utterances }
  writeFileAtomically(correctionsFile(folder), `${JSON.stringify(corrections, null, 2)}\n`)
}
