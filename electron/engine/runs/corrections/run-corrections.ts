// A run's two sets of corrections: those that it trains with, which never change, and the user's latest, which begin as those.
import path from 'node:path'
import { correctionFinder, readCorrectionsFile } from '../../corpus/corrections/file.ts'
import { isFile } from '../../formats/io/paths.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import type { Job } from '../../schema/job/job.ts'
import {
  type AnyPin,
  type Correction,
  type CorrectionChange,
  type CorrectionsFile,
  correctionsFormatVersion,
  type SavedCorrections,
} from '../../schema/run/corrections.ts'
import { readJob } from '../run-folder.ts'
import { userKeysOf } from '../user-keys.ts'
import { trainedCorrectionsFile } from './own-copy.ts'
import { migratedCorrections } from './version-1.ts'

function write(file: string, utterances: readonly Correction[]): void {
  const content: CorrectionsFile = { version: correctionsFormatVersion, utterances: [...utterances] }
  writeFileAtomically(file, `${JSON.stringify(content, null, 2)}\n`)
}

const boundariesIn = (utterances: readonly Correction[]): number =>
  utterances.reduce((count, { boundaries = [] }) => count + boundaries.length, 0)

/** Copies the job's corrections into its run, unless the run has them. Returns what the run's notes should say of that. */
export function keepTrainedCorrections(folder: string, { corpus }: Job): string[] {
  const copy = trainedCorrectionsFile(folder)
  if (!corpus.corrections || isFile(copy)) return []
  const kept = migratedCorrections(corpus.corrections, corpus)
  write(copy, kept)
  const lost = boundariesIn(readCorrectionsFile(corpus.corrections).utterances) - boundariesIn(kept)
  if (lost === 0) return []
  return [
    `Moved boundaries left out: ${lost}. ${corpus.corrections} is of version 1, which gives only their times. ` +
      'Name the file where it lies in the run that it was made in, whose alignments say which phones are meant.',
  ]
}

const latestFile = (folder: string): string => path.resolve(folder, 'corrections.json')

function firstOf(
  files: readonly (string | undefined)[],
  { corpus }: Job,
): { file?: string; utterances: readonly Correction[] } {
  const file = files.find((file) => file && isFile(file))
  return { file, utterances: file ? migratedCorrections(file, corpus) : [] }
}

export function trainedCorrections(folder: string): readonly Correction[] {
  const job = readJob(folder)
  return firstOf([job.corpus.corrections], job).utterances
}

/** What the window shows and exports, and what a new job from this run starts with. */
export function latestCorrections(folder: string): { file: string; utterances: readonly Correction[] } {
  const job = readJob(folder)
  const { file = latestFile(folder), utterances } = firstOf([latestFile(folder), job.corpus.corrections], job)
  return { file, utterances }
}

export function readSavedCorrections(folder: string, userKeys = userKeysOf(folder)): SavedCorrections {
  const { file, utterances } = latestCorrections(folder)
  const correctionOf = correctionFinder(utterances)
  const ownKeys = utterances.flatMap(({ key }): [string, string][] => (userKeys.has(key) ? [] : [[key, key]]))
  const byRecordKey = new Map<string, Correction>()
  for (const [recordKey, key] of [...ownKeys, ...userKeys]) {
    const correction = correctionOf({ set: 'train', key })
    if (correction) byRecordKey.set(recordKey, correction)
  }
  return { file, utterances, byRecordKey }
}

export function replaceCorrections(
  folder: string,
  utterances: readonly Correction[],
  userKeys = userKeysOf(folder),
): SavedCorrections {
  const job = readJob(folder)
  if (job.corpus.corrections && isFile(job.corpus.corrections)) keepTrainedCorrections(folder, job)
  write(latestFile(folder), utterances)
  return readSavedCorrections(folder, userKeys)
}

const boundaryOf = (pin: AnyPin): string =>
  JSON.stringify('from' in pin ? pin.from : [pin.before, pin.after, pin.occurrence])

function changed(
  old: Correction,
  { excluded = old.excluded, words = old.words, unpin = [], pin }: CorrectionChange,
): Correction[] {
  const added = pin ? [pin] : []
  const released = new Set([...unpin, ...added].map(boundaryOf))
  const boundaries = [...(old.boundaries ?? []).filter((each) => !released.has(boundaryOf(each))), ...added]
  const wanted = {
    ...(excluded && { excluded }),
    ...(words && { words: [...words] }),
    ...(boundaries.length > 0 && { boundaries: boundaries.sort((a, b) => a.seconds - b.seconds) }),
  }
  return Object.keys(wanted).length > 0 ? [{ set: old.set, key: old.key, ...wanted }] : []
}

/** `recordKey` names a training utterance, or any of its copies, as the run's records do. */
export function changeCorrection(
  folder: string,
  recordKey: string,
  change: CorrectionChange,
): SavedCorrections {
  const userKeys = userKeysOf(folder)
  const id = { set: 'train', key: userKeys.get(recordKey) ?? recordKey } as const
  const { utterances } = latestCorrections(folder)
  const old = correctionFinder(utterances)(id)
  return replaceCorrections(
    folder,
    [...utterances.filter((each) => each !== old), ...changed(old ?? id, change)],
    userKeys,
  )
}
