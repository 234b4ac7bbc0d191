// Reading a run folder's small files. docs/reference/runs.md describes the whole folder.
import fs from 'node:fs'
import path from 'node:path'
import type { z } from 'zod'
import { parseYaml } from '../formats/io/yaml.ts'
import { declareCorpusEncoding, declareEncoding } from '../formats/io/encoding.ts'
import { protectInputs } from '../formats/io/guard.ts'
import { unlessDamaged } from '../formats/io/stored.ts'
import { InputError } from '../schema/errors.ts'
import { Job } from '../schema/job/job.ts'
import { StoredJob } from '../schema/run/stored-job.ts'
import { runFormatVersion, RunManifest, RunStatus } from '../schema/run/run.ts'
import { withOwnCorrections } from './corrections/own-copy.ts'
import { withCorpusFound } from './moved-corpus.ts'
import { liveWriterOf } from './lock.ts'
import { loggedStage, LogSettings } from '../schema/run/python-log.ts'

const fileNames = {
  manifest: 'run.json',
  job: 'job.yaml',
  status: 'status.json',
  records: 'records.jsonl',
  steps: 'steps.jsonl',
  epochs: 'epochs.jsonl',
  checkpoints: 'checkpoints',
  inputs: 'inputs.jsonl',
  lexicon: 'lexicon.txt',
} as const

export function runFile(folder: string, name: keyof typeof fileNames): string {
  return path.join(folder, fileNames[name])
}

/** Holds what a stage derived, and what it was trained on. */
export function stageFolder(folder: string, stage: string): string {
  return path.join(folder, 'stages', stage)
}

export function isRunFolder(folder: string): boolean {
  return fs.existsSync(runFile(folder, 'manifest'))
}

export function readRunFile<Value>(
  file: string,
  schema: z.ZodType<Value>,
  parse: (text: string) => unknown = JSON.parse,
): Value {
  const text = fs.readFileSync(file, 'utf8')
  return unlessDamaged(file, 'this part of the run is', () => schema.parse(parse(text)))
}

/** No output may replace a part of the run. */
export function protectRun(folder: string): void {
  const parts = [
    ...Object.values(fileNames),
    'corrections.json',
    'trained-corrections.json',
    'stages',
    'features',
    'hmm',
  ]
  protectInputs(parts.map((name) => path.join(folder, name)))
}

export function readManifest(folder: string): RunManifest {
  protectRun(folder)
  const file = runFile(folder, 'manifest')
  if (!fs.existsSync(file)) {
    throw new InputError(
      'is not a run folder: it has no run.json. Name a folder that "latticework train" made.',
      { file: folder },
    )
  }
  const { formatVersion } = readRunFile(file, RunManifest.pick({ formatVersion: true }))
  if (formatVersion > runFormatVersion) {
    throw new InputError(
      `the run has format ${formatVersion}, and this release reads up to ${runFormatVersion}. Open it with a newer Latticework.`,
      { file },
    )
  }
  return readRunFile(file, RunManifest)
}

export function readLogSettings(folder: string): LogSettings {
  return readRunFile(path.join(folder, 'log.json'), LogSettings)
}

/** All that a view of a log needs of a job: its name, and its one stage. */
function outlineOfLog({ name, blank, epochs }: LogSettings): Job {
  const stage = { name: loggedStage, criterion: { kind: 'ctc', blank }, epochs: Math.max(1, epochs ?? 1) }
  return Job.parse({ name: name || loggedStage, corpus: {}, stages: [stage] })
}

export function readJob(folder: string): Job {
  if (readManifest(folder).kind === 'log') return outlineOfLog(readLogSettings(folder))
  const job = readRunFile(runFile(folder, 'job'), StoredJob, parseYaml)
  declareEncoding([folder], 'own')
  declareCorpusEncoding(job.corpus)
  return withCorpusFound(folder, withOwnCorrections(folder, job))
}

export function readStatus(folder: string): RunStatus {
  // Asked before and after, since a writer may end, or start, while the status is being read.
  const hadWriter = liveWriterOf(folder) !== undefined
  const status = readRunFile(runFile(folder, 'status'), RunStatus)
  const claimsWriter = status.state === 'running' || status.state === 'paused'
  return claimsWriter && !hadWriter && !liveWriterOf(folder) ? { ...status, state: 'interrupted' } : status
}

export interface CheckpointEntry {
  readonly file: string
  /** An index into the job's stages. */
  readonly stage: number
  readonly step: number
}

export function checkpointEntry(folder: string, stage: number, step: number): CheckpointEntry {
  const name = `stage${stage + 1}-step${String(step).padStart(8, '0')}.safetensors`
  return { file: path.join(runFile(folder, 'checkpoints'), name), stage, step }
}

/** Oldest first. Each stage has one from before its first step. */
export function listCheckpoints(folder: string): CheckpointEntry[] {
  const checkpoints = runFile(folder, 'checkpoints')
  return (fs.existsSync(checkpoints) ? fs.readdirSync(checkpoints) : [])
    .flatMap((name) => {
      const match = /^stage(\d+)-step(\d{8,})\.safetensors$/.exec(name)
      return match ? [checkpointEntry(folder, Number(match[1]) - 1, Number(match[2]))] : []
    })
    .sort((a, b) => a.stage - b.stage || a.step - b.step)
}
