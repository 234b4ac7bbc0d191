// Computes a corpus's features on every core, into one HTK archive and a line of outcomes.jsonl for each utterance.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { Tinypool } from 'tinypool'
import { z } from 'zod'
import { featureAddon } from '../../backend/feature-kernels.ts'
import { installedFile } from '../../formats/io/installation.ts'
import { featureDimension } from '../../features/mel.ts'
import { Moments } from '../../features/moments.ts'
import { encodeHtkHeader } from '../../formats/htk/features.ts'
import { bytesOf } from '../../formats/io/bytes.ts'
import { isFile } from '../../formats/io/paths.ts'
import { InputError, UnreachableFileError } from '../../schema/errors.ts'
import type { FeatureConfig } from '../../schema/job/features.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'
import type { SpokenUtterance } from '../layouts/layout.ts'
import { computeCopies, type CopyKind, type CopyResult, type CopyTask, type Sound } from './copies.ts'
import { readJsonLines, writeJsonLines } from '../json-lines.ts'

export interface ArchiveRequest {
  readonly utterances: readonly SpokenUtterance[]
  /** Of each recording that exists. */
  readonly fileBytes: ReadonlyMap<string, number>
  readonly config: FeatureConfig
  readonly threads?: number
  readonly onProgress?: (share: number) => void
}

/** An utterance's copies lie end to end in the archive, in the order of the utterances. */
export type ArchiveOutcome =
  | { readonly sound: Sound; readonly copies: readonly (CopyKind & { readonly frames: number })[] }
  | { readonly skip: SkipCause }

/** The outcomes are written last, so they mark the archive as whole. */
export const archiveNames = ['features.htk', 'outcomes.jsonl'] as const

const headerBytes = 12
/** Starting a thread costs about as much as the features of so many bytes of audio. */
const bytesWorthAThread = 4e6
const tasksAheadPerThread = 8
const framesAtOnce = 10_000

/** In the order of the utterances. */
async function* resultsOf({
  utterances,
  fileBytes,
  config,
  threads,
}: ArchiveRequest): AsyncGenerator<CopyResult> {
  const bytes = [...fileBytes.values()].reduce((sum, size) => sum + size, 0)
  const workers = Math.min(
    threads ?? os.availableParallelism(),
    utterances.length,
    Math.floor(bytes / bytesWorthAThread),
  )
  if (workers <= 1) {
    for (const spoken of utterances) yield computeCopies({ spoken, config })
    return
  }
  const pool = new Tinypool({
    filename: pathToFileURL(installedFile('dist/bundle/copies.js')).href,
    name: 'computeCopies',
    minThreads: workers,
    maxThreads: workers,
    concurrentTasksPerWorker: 2,
    // The host's flags, such as --input-type, may be ones that a worker refuses.
    execArgv: [],
  })
  const running: Promise<CopyResult>[] = []
  try {
    for (const spoken of utterances) {
      const result = pool.run({ spoken, config } satisfies CopyTask) as Promise<CopyResult>
      // A failure is thrown when its turn comes, or not at all if the work stops first.
      result.catch(() => undefined)
      if (running.push(result) >= workers * tasksAheadPerThread) yield* running.splice(0, 1)
    }
    yield* running
  } finally {
    await pool.destroy()
  }
}

/** What each utterance costs, roughly: its share of its recording's bytes. */
function costsOf({ utterances, fileBytes }: ArchiveRequest): number[] {
  const uses = new Map<string, number>()
  for (const { file } of utterances) uses.set(file, (uses.get(file) ?? 0) + 1)
  return utterances.map(({ file }) => 1 + (fileBytes.get(file) ?? 0) / (uses.get(file) ?? 1))
}

/** Appends features, and normalises them where they lie once each speaker's statistics are complete. */
class ArchiveWriter {
  private readonly cols: number
  private readonly speakers = new Map<string, Moments>()
  private readonly stretches: { frames: number; speaker?: Moments }[] = []

  constructor(
    private readonly descriptor: number,
    private readonly config: FeatureConfig,
  ) {
    this.cols = featureDimension(config)
    fs.writeFileSync(descriptor, Buffer.alloc(headerBytes))
  }

  add({ speaker }: SpokenUtterance, result: CopyResult): ArchiveOutcome {
    if ('skip' in result) return result
    const { cols, config } = this
    const copies = result.copies.map(({ values, moments, ...kind }) => {
      const frames = values.length / cols
      const name = JSON.stringify([speaker, kind])
      const group = this.speakers.get(name) ?? new Moments(cols)
      group.merge(moments)
      if (config.normalizeBy === 'speaker') this.speakers.set(name, group)
      if (config.normalizeBy === 'utterance')
        group.normalize({ rows: frames, cols, data: values }, config.normalizeVariance)
      this.stretches.push({ frames, speaker: this.speakers.get(name) })
      fs.writeFileSync(this.descriptor, bytesOf(values).swap32())
      return { ...kind, frames }
    })
    return { sound: result.sound, copies }
  }

  finish(): void {
    const { cols, descriptor } = this
    let frame = 0
    const room = new Float32Array(framesAtOnce * cols)
    for (const { frames, speaker } of this.stretches) {
      for (let first = 0; speaker && first < frames; first += framesAtOnce) {
        const rows = Math.min(framesAtOnce, frames - first)
        const data = room.subarray(0, rows * cols)
        const [bytes, offset] = [bytesOf(data), headerBytes + 4 * (frame + first) * cols]
        fs.readSync(descriptor, bytes, 0, bytes.length, offset)
        bytes.swap32()
        speaker.normalize({ rows, cols, data }, this.config.normalizeVariance)
        fs.writeSync(descriptor, bytes.swap32(), 0, bytes.length, offset)
      }
      frame += frames
    }
    if (frame >= 2 ** 31)
      throw new InputError('The corpus and its copies pass the limit of 5,900 hours. Make fewer copies.')
    fs.writeSync(descriptor, encodeHtkHeader(frame, cols), 0, headerBytes, 0)
    fs.fsyncSync(descriptor)
  }
}

/** `folder` must not hold an archive. A stop or a failure leaves none. */
export async function writeArchive(folder: string, request: ArchiveRequest): Promise<void> {
  featureAddon() // A missing build must not pass for a fault of each recording.
  const { utterances, fileBytes, config, onProgress } = request
  const [archive, outcomesFile] = archiveNames.map((name) => path.join(folder, name))
  const costs = costsOf(request)
  const allCosts = costs.reduce((sum, cost) => sum + cost, 0)
  const descriptor = fs.openSync(archive, 'wx+')
  try {
    const writer = new ArchiveWriter(descriptor, config)
    const outcomes: ArchiveOutcome[] = []
    let spent = 0
    onProgress?.(0)
    for await (const result of resultsOf(request)) {
      const spoken = utterances[outcomes.length]
      // A lost disk would otherwise pass for a corpus of bad recordings.
      if ('skip' in result && fileBytes.has(spoken.file) && !isFile(spoken.file))
        throw new UnreachableFileError('no such file, though it was there a moment ago.', {
          file: spoken.file,
        })
      spent += costs[outcomes.length]
      outcomes.push(writer.add(spoken, result))
      onProgress?.(spent / allCosts)
    }
    writer.finish()
    writeJsonLines(outcomesFile, outcomes)
  } finally {
    fs.closeSync(descriptor)
    if (!isFile(outcomesFile)) fs.rmSync(archive, { force: true })
  }
}

/** Undefined unless the folder holds a whole archive. */
export function readOutcomes(folder: string, config: FeatureConfig): ArchiveOutcome[] | undefined {
  const [archive, outcomesFile] = archiveNames.map((name) => path.join(folder, name))
  if (!isFile(archive) || !isFile(outcomesFile)) return undefined
  const outcomes = [...readJsonLines(outcomesFile, z.custom<ArchiveOutcome>())]
  let frames = 0
  for (const outcome of outcomes)
    if ('copies' in outcome) for (const copy of outcome.copies) frames += copy.frames
  return fs.statSync(archive).size === headerBytes + 4 * frames * featureDimension(config)
    ? outcomes
    : undefined
}
