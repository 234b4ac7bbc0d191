// The lists in a folder of prepared features. index.json is written last, so it also marks the folder as complete.
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { isFile, keyOfFile, withForwardSlashes } from '../../formats/io/paths.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { formatHtkScpLine } from '../../formats/scp.ts'
import { InputError, messageOf } from '../../schema/errors.ts'
import { Skipped } from '../../schema/outcome.ts'
import { SoundSource } from '../../schema/utterance-id.ts'
import type { SkippedUtterance } from '../corpus-types.ts'
import { readJsonLines, writeJsonLines, writeLines } from '../json-lines.ts'

const PreparedUtterance = SoundSource.extend({
  /** As in the feature list. It tells the copies apart, and means nothing more. */
  key: z.string(),
  /** As in the corpus. */
  sourceKey: z.string(),
  speaker: z.string(),
  /** The TextGrid, and its tier, whose interval it is. */
  textGrid: z.string().optional(),
  tier: z.string().optional(),
  start: z.number(),
  end: z.number(),
  /** The features are of the sound played this many times as fast. */
  speed: z.number(),
  /** For a degraded copy: the key of the clean one that has the same frames. */
  twinOf: z.string().optional(),
  /** Its place in the archive. */
  firstFrame: z.int(),
  frames: z.int(),
  /** Of its samples. */
  digest: z.string().optional(),
  /** As typed. Absent if there is no transcript, or only an empty one for speech. */
  words: z.array(z.string()).readonly().optional(),
})
export type PreparedUtterance = z.output<typeof PreparedUtterance>

const SkippedLine = Skipped.omit({ status: true }).extend({
  key: z.string(),
  words: PreparedUtterance.shape.words,
})

const summary = {
  /** A digest of all that the folder was made from. */
  signature: z.string(),
  dimension: z.int(),
  notes: z.array(z.string()),
}

const StoredIndex = z.discriminatedUnion('version', [
  /** `archive` is relative. The lists are in utterances.jsonl and skipped.jsonl. */
  z.object({ version: z.literal(2), ...summary, archive: z.string() }),
  z.object({
    version: z.literal(1),
    ...summary,
    utterances: z.array(PreparedUtterance.omit({ recording: true, firstFrame: true })),
    skipped: z.array(SkippedLine),
  }),
])

export interface FeatureIndex {
  readonly signature: string
  readonly dimension: number
  /** In HTK's format. */
  readonly archive: string
  /** Every copy, in the order of the archive. */
  readonly utterances: readonly PreparedUtterance[]
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
}

export interface PreparedFeatures extends FeatureIndex {
  /** An HTK list. */
  readonly features: string
  /** Kaldi's `text`. */
  readonly transcripts: string
  readonly index: string
}

function filesIn(folder: string): Record<'features' | 'transcripts' | 'index', string> {
  const named = (name: string): string => path.resolve(folder, name)
  return { features: named('features.scp'), transcripts: named('text'), index: named('index.json') }
}

function readIndex(folder: string): FeatureIndex {
  const named = (name: string): string => path.resolve(folder, name)
  const stored = StoredIndex.parse(JSON.parse(fs.readFileSync(filesIn(folder).index, 'utf8')))
  if (stored.version === 1) {
    let frame = 0
    const utterances = stored.utterances.map((utterance) => ({
      ...utterance,
      recording: keyOfFile(utterance.file),
      firstFrame: (frame += utterance.frames) - utterance.frames,
    }))
    return { ...stored, archive: named('features.htk'), utterances }
  }
  return {
    ...stored,
    archive: named(stored.archive),
    utterances: [...readJsonLines(named('utterances.jsonl'), PreparedUtterance)],
    skipped: [...readJsonLines(named('skipped.jsonl'), SkippedLine)],
  }
}

/** Undefined unless the folder is complete. */
export function readPreparedFeatures(folder: string): PreparedFeatures | undefined {
  const files = filesIn(folder)
  if (!Object.values(files).every(isFile)) return undefined
  try {
    const index = readIndex(folder)
    return isFile(index.archive) ? { ...index, ...files } : undefined
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error
    throw new InputError(
      `this index of features is damaged (${messageOf(error)}). Delete its folder to have it made again.`,
      { file: files.index },
    )
  }
}

/** Writes an SCP of the utterances for which `isWanted` holds. Its paths are relative, so a run can be moved. */
export function writeFeatureList(
  file: string,
  { archive, utterances }: Pick<FeatureIndex, 'archive' | 'utterances'>,
  isWanted: (key: string) => boolean = () => true,
): void {
  const written = `.../${withForwardSlashes(path.relative(path.dirname(file), archive))}`
  writeLines(file, utterances, ({ key, firstFrame, frames }) =>
    isWanted(key) ? formatHtkScpLine(key, written, { first: firstFrame, last: firstFrame + frames - 1 }) : '',
  )
}

/** Each file appears whole, so several processes may write the same index at once. */
export function writeFeatureIndex(folder: string, index: FeatureIndex): PreparedFeatures {
  const files = filesIn(folder)
  const { utterances, skipped, archive, ...rest } = index
  writeFeatureList(files.features, index)
  writeLines(files.transcripts, utterances, ({ key, words }) =>
    words ? `${[key, ...words].join(' ')}\n` : '',
  )
  writeJsonLines(path.join(folder, 'utterances.jsonl'), utterances)
  writeJsonLines(path.join(folder, 'skipped.jsonl'), skipped)
  writeFileAtomically(
    files.index,
    JSON.stringify({ version: 2, ...rest, archive: path.relative(folder, archive) }),
  )
  return { ...index, ...files }
}

/** One copy of each of the corpus's utterances: those at other speeds are no further examples of its words. */
export function oneCopyEach({ utterances }: Pick<FeatureIndex, 'utterances'>): PreparedUtterance[] {
  return utterances.filter(({ sourceKey }, at) => sourceKey !== utterances[at - 1]?.sourceKey)
}
