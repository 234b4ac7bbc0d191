// Which folders a new run may go into.
import fs from 'node:fs'
import path from 'node:path'
import { declareEncoding } from '../formats/io/encoding.ts'
import { InputError } from '../schema/errors.ts'
import { isRunFolder, readManifest, runFile } from './run-folder.ts'

/** What `RunWriter.create` leaves when it ends before it has written run.json. */
const leftoverOfCreate =
  /^(writer\.lock|(records|steps|epochs)\.jsonl|status\.json|job\.yaml|(run|trained-corrections)\.json)(\..*tmp)?$/

export function requireUnused(folder: string): void {
  // It may lie in a corpus's folder.
  declareEncoding([folder], 'own')
  if (!fs.existsSync(folder)) return
  if (isRunFolder(folder)) {
    throw new InputError('already holds a run. Resume it (--resume), or choose another folder.', {
      file: folder,
    })
  }
  const names = fs.readdirSync(folder)
  const isAbandoned = names.includes('writer.lock') && names.every((name) => leftoverOfCreate.test(name))
  if (names.length > 0 && !isAbandoned)
    throw new InputError('is not empty. Choose a new folder for the run.', { file: folder })
}

export function requireNoOtherRun(folder: string): void {
  const isTaken = isRunFolder(folder)
    ? readManifest(folder).kind !== 'scores'
    : fs.existsSync(runFile(folder, 'job'))
  if (isTaken)
    throw new InputError(
      'holds a training run or a job.yaml, which would be overwritten. Choose another folder.',
      { file: folder },
    )
}

/** So that a second try finds the folder as the first did. */
export function removeLeftoversOfCreate(folder: string): void {
  for (const name of fs.readdirSync(folder))
    if (name !== 'writer.lock' && leftoverOfCreate.test(name))
      fs.rmSync(path.join(folder, name), { force: true })
}
