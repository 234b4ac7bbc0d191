// Checkpoints are safetensors files. The state is JSON in the metadata, beside a digest of state and tensors.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { bytesOf } from '../formats/io/bytes.ts'
import { readSafetensors, type StoredTensor, writeSafetensors } from '../formats/safetensors.ts'
import { CheckpointState } from '../schema/run/checkpoint.ts'
import { InputError, isUnreachableFile } from '../schema/errors.ts'
import { type CheckpointEntry, checkpointEntry, listCheckpoints, runFile } from './run-folder.ts'
import { checkpointsToDrop } from './thinning.ts'

export type Tensors = ReadonlyMap<string, StoredTensor>

export interface Checkpoint {
  readonly state: CheckpointState
  readonly tensors: Tensors
}

/** Where a stage averages its weights, the average has their names, and those being trained have this in front. */
export const trainedPrefix = 'training/weights/'

/** A checkpoint's tensors, with the weights that were being trained in place of any average. */
export function asTrained(tensors: Tensors): Tensors {
  const trained = [...tensors].flatMap(([name, tensor]): [string, StoredTensor][] =>
    name.startsWith(trainedPrefix) ? [[name.slice(trainedPrefix.length), tensor]] : [],
  )
  return new Map([...tensors, ...trained])
}

function digestOf(state: string, tensors: Tensors): string {
  const hash = createHash('sha256').update(state)
  for (const [name, { shape, data }] of [...tensors].sort(([a], [b]) => (a < b ? -1 : 1))) {
    hash.update(JSON.stringify([name, shape])).update(bytesOf(data))
  }
  return hash.digest('hex')
}

export function readCheckpoint(file: string): Checkpoint {
  const { tensors, metadata } = readSafetensors(file)
  if (metadata.state === undefined || metadata.sha256 !== digestOf(metadata.state, tensors)) {
    throw new InputError('the checkpoint is damaged: its digest does not match. Use an earlier one.', {
      file,
    })
  }
  return { state: CheckpointState.parse(JSON.parse(metadata.state)), tensors }
}

/** The step of the checkpoint that stands for a stage: the best on held-out data, or else this one. */
export function resultStepOf({ progress, step }: CheckpointState): number {
  return progress.best?.step ?? step
}

/** Writes a checkpoint, then thins the older ones out to about `keep`. Each stage's first, last and best stay. */
export function saveCheckpoint(folder: string, { state, tensors }: Checkpoint, keep: number): void {
  const text = JSON.stringify(state)
  writeSafetensors(checkpointEntry(folder, state.stage, state.step).file, {
    tensors,
    metadata: { state: text, sha256: digestOf(text, tensors) },
  })

  const entries = listCheckpoints(folder)
  const results = [...state.results, resultStepOf(state)]
  const isProtected = (index: number): boolean => {
    const { stage, step } = entries[index]
    return step === results[stage] || entries[index - 1].stage !== stage || entries[index + 1].stage !== stage
  }
  const steps = entries.map(({ step }) => step)
  for (const index of checkpointsToDrop(steps, isProtected, keep))
    fs.rmSync(entries[index].file, { force: true })
}

function readIfResumable(folder: string, { file }: CheckpointEntry): Checkpoint | undefined {
  try {
    const checkpoint = readCheckpoint(file)
    const sizeOf = (log: 'records' | 'steps' | 'epochs'): number =>
      fs.statSync(runFile(folder, log), { throwIfNoEntry: false })?.size ?? 0
    const { records, steps, epochs } = checkpoint.state.logs
    return sizeOf('records') >= records && sizeOf('steps') >= steps && sizeOf('epochs') >= epochs
      ? checkpoint
      : undefined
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

/**
 * The newest checkpoint that is whole and whose records are all in the logs. Newer ones are set aside, and their
 * names returned. Only the holder of the run's lock may call this.
 */
export function rewindToCheckpoint(folder: string): { checkpoint?: Checkpoint; setAside: string[] } {
  for (const part of ['checkpoints', 'features', 'hmm', 'stages'])
    removeUnfinishedFiles(path.join(folder, part))
  const setAside: string[] = []
  for (const entry of listCheckpoints(folder).toReversed()) {
    const checkpoint = readIfResumable(folder, entry)
    if (checkpoint) return { checkpoint, setAside }
    fs.renameSync(entry.file, `${entry.file}.damaged`)
    setAside.push(path.basename(entry.file))
  }
  // The run starts over, on a corpus that may have been mended since, so nothing derived from it can stay.
  for (const part of ['hmm', 'stages']) fs.rmSync(path.join(folder, part), { recursive: true, force: true })
  return { setAside }
}
