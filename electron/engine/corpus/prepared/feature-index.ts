// index.json in a folder of prepared features. It is written last, so it also marks the folder as complete.
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { keyOfFile } from '../../formats/io/paths.ts'

export const featureIndexVersion = 1

const PreparedUtterance = z.object({
  /** As in the feature list: with a prefix such as `sp0.9-` for another speed, and with spaces percent-encoded. */
  key: z.string(),
  /** As in the data folder. */
  sourceKey: z.string(),
  speaker: z.string(),
  recording: z.string(),
  file: z.string(),
  channel: z.int().optional(),
  /** The TextGrid tier that it came from. */
  tier: z.string().optional(),
  /** Seconds into the file. */
  start: z.number(),
  end: z.number(),
  /** The features are of the sound played this many times as fast. */
  speed: z.number(),
  frames: z.int(),
  words: z.array(z.string()).readonly().optional(),
})
export type PreparedUtterance = z.output<typeof PreparedUtterance>

function withRecording(stored: { file: string }): unknown {
  return { recording: keyOfFile(stored.file), ...stored }
}

const FeatureIndex = z.object({
  version: z.literal(featureIndexVersion),
  /** A digest of the settings, the lists, and the recordings' sizes and times. */
  signature: z.string(),
  dimension: z.int(),
  /** In the order of the archive. */
  utterances: z.array(z.preprocess(withRecording, PreparedUtterance)),
  skipped: z.array(z.object({ key: z.string(), reason: z.string() })),
  notes: z.array(z.string()),
})
export type FeatureIndex = z.output<typeof FeatureIndex>

export interface FeatureFiles {
  /** An HTK archive, and its SCP. */
  readonly archive: string
  readonly features: string
  /** Kaldi's `text`. */
  readonly transcripts: string
  readonly index: string
}

export type PreparedFeatures = FeatureIndex & FeatureFiles

export function featureFilesIn(folder: string): FeatureFiles {
  const inFolder = (name: string): string => path.resolve(folder, name)
  return {
    archive: inFolder('features.htk'),
    features: inFolder('features.scp'),
    transcripts: inFolder('text'),
    index: inFolder('index.json'),
  }
}

/** Undefined unless the folder is complete and of this version; it is a cache, and is then made again. */
export function readPreparedFeatures(folder: string): PreparedFeatures | undefined {
  const files = featureFilesIn(folder)
  if (![files.archive, files.features, files.transcripts, files.index].every((file) => fs.existsSync(file)))
    return undefined
  try {
    return { ...FeatureIndex.parse(JSON.parse(fs.readFileSync(files.index, 'utf8'))), ...files }
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof z.ZodError) return undefined
    throw error
  }
}

export function writeFeatureIndex(folder: string, index: FeatureIndex): void {
  writeFileAtomically(featureFilesIn(folder).index, JSON.stringify(index))
}
