// Takes a run folder back to its newest whole checkpoint.
import fs from 'node:fs'
import path from 'node:path'
import { finalNameOf } from '../../formats/io/temporary.ts'
import { renameOver } from '../../formats/io/write.ts'
import { InputError, isUnreachableFile } from '../../schema/errors.ts'
import type { LogLengths } from '../../schema/run/checkpoint.ts'
import { countOf } from '../../schema/quantities.ts'
import { type Checkpoint, readCheckpoint } from '../checkpoints.ts'
import { listCheckpoints, readJob, runFile } from '../run-folder.ts'
import { emptyLogs } from '../run-writer.ts'
import { LogSurvey } from './log-survey.ts'

const logNames = ['records', 'steps', 'epochs'] as const

export interface Rewound {
  /** Absent if the run starts over. */
  readonly checkpoint?: Checkpoint
  /** How much of each log holds. */
  readonly logs: LogLengths
  /** What was found damaged. */
  readonly notes: readonly string[]
}

function readIfWhole(file: string): Checkpoint | undefined {
  try {
    return readCheckpoint(file)
  } catch (error) {
    // One that cannot be opened just now may be whole.
    if (error instanceof InputError && !isUnreachableFile(error)) return undefined
    throw error
  }
}

/** What a killed writer had half written. */
function removeUnfinishedFiles(folder: string): void {
  if (!fs.existsSync(folder)) return
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name)
    if (entry.isDirectory()) removeUnfinishedFiles(file)
    else if (entry.name.endsWith('.tmp')) fs.rmSync(file)
  }
}

/** Checkpoints that are damaged, or that a log ends before, are set aside. Only the holder of the run's lock may call this. */
export function rewindToCheckpoint(folder: string): Rewound {
  for (const part of ['checkpoints', 'features', 'hmm', 'stages'])
    removeUnfinishedFiles(path.join(folder, part))
  // The window may be saving corrections at this very moment.
  for (const name of fs.readdirSync(folder))
    if (finalNameOf(name) && !name.startsWith('corrections')) fs.rmSync(path.join(folder, name))
  const { stages } = readJob(folder)
  const notes: string[] = []
  for (const { file } of listCheckpoints(folder).toReversed()) {
    const checkpoint = readIfWhole(file)
    const surveys =
      checkpoint && logNames.map((log) => new LogSurvey(runFile(folder, log), log, checkpoint.state, stages))
    if (surveys?.every(({ reachesCheckpoint }) => reachesCheckpoint)) {
      const [records, steps, epochs] = surveys.map((survey) => survey.mend())
      for (const { file: log, damagedLines } of surveys) {
        const name = path.basename(log)
        if (damagedLines > 0)
          notes.push(
            `${name} had ${countOf(damagedLines, 'damaged line')}, moved to ${name}.damaged. The others are kept.`,
          )
      }
      return { checkpoint, logs: { records, steps, epochs }, notes }
    }
    renameOver(file, `${file}.damaged`)
    notes.push(
      `The checkpoint ${path.basename(file)} or its records are damaged, so the run went on from the one before.`,
    )
  }
  // The run starts over, on a corpus that may have been mended since, so nothing derived from it can stay.
  const derived = ['hmm', 'stages', 'gaussians.safetensors'].map((name) => path.join(folder, name))
  for (const part of [...derived, runFile(folder, 'inputs'), runFile(folder, 'lexicon')])
    fs.rmSync(part, { recursive: true, force: true })
  return { logs: emptyLogs, notes }
}
