import fs from 'node:fs'
import path from 'node:path'
import { writeFileAtomically } from '../formats/io/write.ts'
import { StageDecoding } from '../schema/job/search.ts'
import { readRunFile, stageFolder } from './run-folder.ts'

const decodingFile = (folder: string, stage: string): string =>
  path.join(stageFolder(folder, stage), 'dev.json')

/** Undefined until the stage has finished, and if it has no held-out data to decode. */
export function readStageDecoding(folder: string, stage: string): StageDecoding | undefined {
  const file = decodingFile(folder, stage)
  return fs.existsSync(file) ? readRunFile(file, StageDecoding) : undefined
}

export function writeStageDecoding(folder: string, stage: string, decoding: StageDecoding): void {
  writeFileAtomically(decodingFile(folder, stage), JSON.stringify(decoding))
}
