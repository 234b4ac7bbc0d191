// From a folder of recordings to a feature archive that the reader takes like any other.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { encodeHtkFrames, encodeHtkHeader } from '../../formats/htk/features.ts'
import { bytesOf } from '../../formats/io/bytes.ts'
import { isFile, withForwardSlashes } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { AtomicFile, writeFileAtomically } from '../../formats/io/write.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { formatHtkScpLine } from '../../formats/scp.ts'
import { type Audio, audioReader } from '../../formats/speech/audio.ts'
import type { CorpusListing, SpokenUtterance } from '../layouts/layout.ts'
import { listCorpus } from '../layouts/list-corpus.ts'
import { writeTranscripts } from '../../formats/transcripts.ts'
import { InputError, isUserError } from '../../schema/errors.ts'
import type { FeatureConfig } from '../../schema/job/features.ts'
import {
  featureFilesIn,
  type FeatureIndex,
  featureIndexVersion,
  type PreparedFeatures,
  type PreparedUtterance,
  readPreparedFeatures,
  writeFeatureIndex,
} from './feature-index.ts'
import { featureAddon } from '../../backend/feature-kernels.ts'
import { computeFeatures, featureDimension, frameLengthMs } from '../../features/mel.ts'
import { Moments } from '../../features/moments.ts'
import { resample } from '../../features/resample.ts'

export interface FeatureRequest {
  /** A data folder. */
  readonly data: string
  /** For held-out data, give `speeds: [1]`. */
  readonly config: FeatureConfig
  /** The folder to write. */
  readonly out: string
  /** Called after each utterance with the share done. It may throw, to stop the work. */
  readonly onProgress?: (share: number) => void
}

/** A segment may end this many seconds after its recording, as Kaldi allows. */
const mostOvershoot = 0.5

interface Copy {
  readonly utterance: PreparedUtterance
  readonly features: FloatMatrix
}

function signatureOf(data: CorpusListing, config: FeatureConfig): string {
  const hash = createHash('sha256').update(
    JSON.stringify([{ ...config, specAugment: undefined }, data.skipped]),
  )
  for (const utterance of data.utterances) {
    const stats = isFile(utterance.file) ? fs.statSync(utterance.file) : undefined
    hash.update(JSON.stringify([utterance, stats?.size, stats?.mtimeMs]))
  }
  return hash.digest('hex')
}

function isAllFinite(values: Float32Array): boolean {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return false
  return true
}

/** The utterance at each speed. Throws InputError if it cannot be used. */
function copiesOf(
  spoken: SpokenUtterance,
  audio: Audio,
  config: FeatureConfig,
  sampleRates: Set<number>,
): Copy[] {
  const { key: sourceKey, start = 0 } = spoken
  const end = start + audio.samples.length / audio.sampleRate
  if ((spoken.end ?? end) > end + mostOvershoot) {
    throw new InputError(`its segment ends at ${spoken.end} s, after the recording`)
  }
  sampleRates.add(audio.sampleRate)
  return config.speeds.map((speed) => {
    const features = computeFeatures(resample(audio, config.sampleRate, speed), config)
    if (features.rows === 0) throw new InputError(`it is shorter than one frame of ${frameLengthMs} ms`)
    if (!isAllFinite(features.data)) {
      throw new InputError('its samples include NaN or infinity')
    }
    const key = (speed === 1 ? '' : `sp${speed}-`) + sourceKey.replace(/[ \t\r\n\\]/g, encodeURIComponent)
    return {
      features,
      utterance: { ...spoken, key, sourceKey, start, end, speed, frames: features.rows },
    }
  })
}

/** Holds features on disk until the statistics that normalise them are complete. */
class RawFeatures {
  private readonly descriptor: number
  private readonly groups = new Map<string, Moments>()
  readonly utterances: PreparedUtterance[] = []

  constructor(
    private readonly file: string,
    private readonly config: FeatureConfig,
  ) {
    this.descriptor = fs.openSync(file, 'w+')
  }

  private momentsOf({ key, speaker, speed }: PreparedUtterance): Moments {
    const group = this.config.normalizeBy === 'speaker' ? `${speed} ${speaker}` : key
    const moments = this.groups.get(group) ?? new Moments(featureDimension(this.config))
    this.groups.set(group, moments)
    return moments
  }

  add({ utterance, features }: Copy): void {
    this.utterances.push(utterance)
    if (this.config.normalizeBy !== 'none') this.momentsOf(utterance).add(features)
    fs.writeFileSync(this.descriptor, bytesOf(features.data))
  }

  writeArchive(file: string): void {
    const cols = featureDimension(this.config)
    const archive = new AtomicFile(file)
    try {
      archive.write(
        encodeHtkHeader(
          this.utterances.reduce((sum, { frames }) => sum + frames, 0),
          cols,
        ),
      )
      let offset = 0
      for (const utterance of this.utterances) {
        const features = { rows: utterance.frames, cols, data: new Float32Array(utterance.frames * cols) }
        offset += fs.readSync(this.descriptor, features.data, 0, features.data.byteLength, offset)
        if (this.config.normalizeBy !== 'none')
          this.momentsOf(utterance).normalize(features, this.config.normalizeVariance)
        archive.write(encodeHtkFrames(features.data))
      }
      archive.commit()
    } finally {
      archive.discard()
    }
  }

  remove(): void {
    fs.closeSync(this.descriptor)
    fs.rmSync(this.file)
  }
}

/** Writes an SCP of the utterances for which `isWanted` holds. Its paths are relative, so a run can be moved. */
export function writeFeatureList(
  file: string,
  { archive, utterances }: Pick<PreparedFeatures, 'archive' | 'utterances'>,
  isWanted: (key: string) => boolean = () => true,
): void {
  const written = `.../${withForwardSlashes(path.relative(path.dirname(file), archive))}`
  let frame = 0
  const lines = utterances.map(({ key, frames }) => {
    const rows = { first: frame, last: (frame += frames) - 1 }
    return isWanted(key) ? formatHtkScpLine(key, written, rows) : ''
  })
  writeFileAtomically(file, lines.join(''))
}

function notesOn(sampleRates: ReadonlySet<number>, config: FeatureConfig): string[] {
  const others = [...sampleRates].filter((rate) => rate !== config.sampleRate).sort((a, b) => a - b)
  if (others.length === 0) return []
  const advice =
    others[0] < config.sampleRate
      ? ' The upper filters get no sound from a lower rate; see features.sampleRate.'
      : ''
  return [`Recordings at ${others.join(', ')} Hz were resampled to ${config.sampleRate} Hz.${advice}`]
}

function computeAll(
  data: CorpusListing,
  request: FeatureRequest,
): Pick<FeatureIndex, 'utterances' | 'skipped' | 'notes'> {
  const { config, out, onProgress } = request
  const skipped = [...data.skipped]
  const sampleRates = new Set<number>()
  const readAudio = audioReader()
  const thereAtFirst = new Set(data.utterances.map(({ file }) => file).filter(isFile))
  const raw = new RawFeatures(path.join(out, 'raw.tmp'), config)
  try {
    data.utterances.forEach((spoken, done) => {
      let copies: Copy[] = []
      try {
        copies = copiesOf(spoken, readAudio(spoken.file, spoken), config, sampleRates)
      } catch (error) {
        // A lost disk would otherwise pass for a corpus of bad recordings.
        if (!isUserError(error) || (thereAtFirst.has(spoken.file) && !isFile(spoken.file))) throw error
        skipped.push({ key: spoken.key, reason: `has no features: ${error.message}` })
      }
      for (const copy of copies) raw.add(copy)
      onProgress?.((done + 1) / data.utterances.length)
    })
    if (raw.utterances.length === 0) {
      const { key, reason } = skipped[data.skipped.length]
      throw new InputError(`none of the recordings can be used. The first, ${quoted(key)}, ${reason}`, {
        file: request.data,
      })
    }
    raw.writeArchive(featureFilesIn(out).archive)
    return { utterances: raw.utterances, skipped, notes: notesOn(sampleRates, config) }
  } finally {
    raw.remove()
  }
}

/** Computes and normalises a data folder's features, unless `out` already holds those of the same input. */
export function prepareFeatures(request: FeatureRequest): PreparedFeatures {
  const { config, out } = request
  const data = listCorpus(request.data)
  const signature = signatureOf(data, config)
  const cached = readPreparedFeatures(out)
  if (cached?.signature === signature) return cached

  const files = featureFilesIn(out)
  fs.mkdirSync(out, { recursive: true })
  fs.rmSync(files.index, { force: true })
  featureAddon() // A missing build must not pass for a fault of each recording.
  const index: FeatureIndex = {
    version: featureIndexVersion,
    signature,
    dimension: featureDimension(config),
    ...computeAll(data, request),
  }
  writeFeatureList(files.features, { ...index, ...files })
  writeTranscripts(
    files.transcripts,
    index.utterances.flatMap(({ key, words }) => (words ? { key, words } : [])),
  )
  writeFeatureIndex(out, index)
  return { ...index, ...files }
}
