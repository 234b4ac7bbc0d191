import path from 'node:path'
import { writeFileAtomically } from '../formats/io/write.ts'
import { StoredScores } from '../schema/run/stored-scores.ts'
import { readRunFile, stageFolder } from './run-folder.ts'

/** The one stage of a folder made by `latticework score`. */
export const scoresStage = 'scores'

const fileIn = (folder: string): string => path.join(stageFolder(folder, scoresStage), 'scores.json')

export function writeStoredScores(folder: string, stored: StoredScores): void {
  writeFileAtomically(fileIn(folder), JSON.stringify(stored))
}

export function readStoredScores(folder: string): StoredScores {
  return readRunFile(fileIn(folder), StoredScores)
}
