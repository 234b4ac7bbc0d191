import path from 'node:path'
import { writeFileAtomically } from '../formats/io/write.ts'
import { StageSetup } from '../schema/run/stage-setup.ts'
import { withOwnCorrections } from './corrections/own-copy.ts'
import { withCorpusFound } from './moved-corpus.ts'
import { readRunFile, stageFolder } from './run-folder.ts'

/** Stands for the run folder in stored paths, so that a run can be moved, or mounted elsewhere. */
const runMark = '$RUN/'

const setupFile = (folder: string, stage: string): string =>
  path.join(stageFolder(folder, stage), 'setup.json')

export function writeStageSetup(folder: string, stage: string, setup: StageSetup): void {
  const inside = path.resolve(folder) + path.sep
  const relocate = (_key: string, value: unknown): unknown =>
    typeof value === 'string' && value.startsWith(inside)
      ? runMark + value.slice(inside.length).replaceAll(path.sep, '/')
      : value
  writeFileAtomically(setupFile(folder, stage), JSON.stringify(setup, relocate, 1))
}

export function readStageSetup(folder: string, stage: string): StageSetup {
  const locate = (_key: string, value: unknown): unknown =>
    typeof value === 'string' && value.startsWith(runMark)
      ? path.resolve(folder, value.slice(runMark.length))
      : value
  const setup = readRunFile(setupFile(folder, stage), StageSetup, (text) => JSON.parse(text, locate))
  return withCorpusFound(folder, withOwnCorrections(folder, setup))
}
