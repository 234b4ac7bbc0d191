// Checkpoints are safetensors files. The state is JSON in the metadata, beside a digest of state and tensors.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { bytesOf } from '../formats/io/bytes.ts'
import { readSafetensors, type StoredTensor, writeSafetensors } from '../formats/safetensors.ts'
import { CheckpointState } from '../schema/run/checkpoint.ts'
import { InputError } from '../schema/errors.ts'
import { checkpointEntry, listCheckpoints } from './run-folder.ts'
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
