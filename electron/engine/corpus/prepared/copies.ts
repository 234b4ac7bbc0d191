// The features of one utterance, at each speed and in each degraded form. Worker threads load this file.
import { createHash } from 'node:crypto'
import { randomFrom, type RandomBelow } from '../../backend/random.ts'
import { type Degradation, degrade, drawDegradation } from '../../features/degrade.ts'
import { computeFeatures, featureDimension, frameLengthMs } from '../../features/mel.ts'
import { type MomentSums, Moments } from '../../features/moments.ts'
import { resample } from '../../features/resample.ts'
import {
  fillSilence,
  frameLevels,
  isSteady,
  loudestOf,
  silentLevel,
  soundingFrames,
} from '../../features/silence.ts'
import { bytesOf, requireRoom } from '../../formats/io/bytes.ts'
import { type Audio, readAudio, readAudioSeconds } from '../../formats/speech/audio.ts'
import { InputError, isUserError } from '../../schema/errors.ts'
import { type FeatureConfig, framesPerSecond } from '../../schema/job/features.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'
import type { SpokenUtterance } from '../layouts/layout.ts'

export interface CopyTask {
  readonly spoken: SpokenUtterance
  readonly config: FeatureConfig
}

export interface CopyKind {
  readonly speed: number
  /** Which degraded copy it is, from 1. */
  readonly degraded?: number
}

/** What was learnt of an utterance's sound. */
export interface Sound {
  readonly seconds: number
  readonly sampleRate: number
  /** Of the samples, so that a copy of the file under another name is recognised. */
  readonly digest: string
  readonly isSteady: boolean
}

export interface ComputedCopy extends CopyKind {
  /** [frames, dimension], not normalised. */
  readonly values: Float32Array
  /** Of the frames that count towards normalisation. */
  readonly moments: MomentSums
}

export type CopyResult =
  { readonly sound: Sound; readonly copies: ComputedCopy[] } | { readonly skip: SkipCause }

/** A segment may end this many seconds after its recording, as Kaldi allows. */
const mostOvershoot = 0.5
/** A long recording is decoded so many seconds at a time, with a margin for filters and echoes on each side. */
const blockSeconds = 120
const marginSeconds = 2
/** One sample in so many tells recordings apart. */
const digestStride = 61

function randomFor(...names: readonly (string | number)[]): RandomBelow {
  const hash = createHash('sha1').update(JSON.stringify(names)).digest()
  return randomFrom(hash.readInt32LE(0), hash.readInt32LE(4))
}

/** A speaker keeps one room and one line in each degraded copy, since those are normalised together. */
function plannedCopies({ spoken, config: { speeds, augment } }: CopyTask): [CopyKind, Degradation?][] {
  const planned = speeds.map((speed): [CopyKind, Degradation?] => [{ speed }])
  for (let degraded = 1; augment && degraded <= augment.copies; degraded++) {
    const random = randomFor(augment.seed, spoken.speaker, degraded)
    planned.push([{ speed: speeds[random(speeds.length)], degraded }, drawDegradation(augment, random)])
  }
  return planned
}

/** Serves one utterance after another, which spares each the page faults of new memory. It holds a minute at 16 kHz. */
const headMemory = new Float32Array(2 ** 20)

/** An utterance's samples. A short one is decoded once, and a long one whenever a part is asked for. */
class UtteranceAudio {
  readonly head: Audio
  readonly isShort: boolean
  /** As far as it has been read. */
  seconds = 0

  constructor(private readonly task: CopyTask) {
    this.head = this.read(0, blockSeconds, headMemory)
    this.isShort = this.seconds < blockSeconds - marginSeconds
  }

  get file(): string {
    return this.task.spoken.file
  }

  /** Going by the file's header. */
  mostSeconds(): number {
    const { file, start = 0, end = Infinity } = this.task.spoken
    return Math.min(end, readAudioSeconds(file)) - start
  }

  read(from: number, to: number, into?: Float32Array): Audio {
    const { file, channel, start = 0, end = Infinity } = this.task.spoken
    const wantedRate = this.task.config.sampleRate
    const audio = readAudio(file, {
      start: start + from,
      end: Math.min(end, start + to),
      channel,
      wantedRate,
      into,
    })
    if (audio.samples.length > 0)
      this.seconds = Math.max(this.seconds, from + audio.samples.length / audio.sampleRate)
    return audio
  }
}

function framesOf(
  audio: UtteranceAudio,
  config: FeatureConfig,
  speed: number,
  alter: (audio: Audio) => Audio,
): { values: Float32Array; levels: Float32Array } {
  const heardIn = (block: Audio): { values: Float32Array; levels: Float32Array } => {
    const heard = alter(resample(block, config.sampleRate, speed))
    const { rows, data } = computeFeatures(heard, config)
    return { values: data, levels: frameLevels(heard, rows) }
  }
  if (audio.isShort) return heardIn(audio.head)

  // Blocks go straight to their place, since joining hours of them would hold each twice.
  const cols = featureDimension(config)
  const mostRows = Math.ceil((audio.mostSeconds() / speed) * framesPerSecond)
  requireRoom(audio.file, mostRows * cols * Float32Array.BYTES_PER_ELEMENT, 'this recording’s features')
  const [values, levels] = [new Float32Array(mostRows * cols), new Float32Array(mostRows)]
  for (let second = 0; ; second += blockSeconds) {
    const lead = Math.min(second, marginSeconds)
    const block = heardIn(
      audio.read((second - lead) * speed, (second + blockSeconds + marginSeconds) * speed),
    )
    const [first, end, at] = [lead, lead + blockSeconds, second].map((time) => time * framesPerSecond)
    const kept = block.levels.subarray(first, end)
    values.set(block.values.subarray(first * cols, end * cols), at * cols)
    levels.set(kept, at)
    const rows = at + kept.length
    if (block.levels.length <= end)
      return { values: values.subarray(0, rows * cols), levels: levels.subarray(0, rows) }
  }
}

function digestOf({ head: { samples }, seconds }: UtteranceAudio): string {
  const some = new Float32Array(Math.ceil(samples.length / digestStride))
  for (let at = 0; at < some.length; at++) some[at] = samples[at * digestStride]
  return createHash('sha1').update(bytesOf(some)).update(String(seconds)).digest('base64url')
}

function whySilent({ spoken, config }: CopyTask): SkipCause {
  const { file, channel } = spoken
  if (channel !== undefined) return { kind: 'silentAudio', file }
  const { samples } = new UtteranceAudio({ spoken: { ...spoken, channel: 0 }, config }).head
  const mean = samples.reduce((sum, sample) => sum + sample, 0) / samples.length
  const sounds = samples.some((sample) => Math.abs(sample - mean) > 10 * silentLevel)
  return { kind: sounds ? 'channelsCancel' : 'silentAudio', file }
}

function copiesOf(task: CopyTask): CopyResult {
  const { spoken, config } = task
  const { file, start = 0, end } = spoken
  const audio = new UtteranceAudio(task)
  const cols = featureDimension(config)
  const copies: ComputedCopy[] = []
  let steady = false
  for (const [kind, degradation] of plannedCopies(task)) {
    const random = degradation && randomFor(config.augment?.seed ?? 0, spoken.key, kind.degraded ?? 0)
    const alter = (heard: Audio): Audio => (random ? degrade(heard, degradation, random) : heard)
    const { values, levels } = framesOf(audio, config, kind.speed, alter)
    if (end !== undefined && end > start + audio.seconds + mostOvershoot)
      throw new InputError(`its segment ends at ${end} s, after the recording`, { file })
    if (levels.length === 0)
      throw new InputError(`it is shorter than one frame of ${frameLengthMs} ms`, { file })
    const loudest = loudestOf(levels)
    if (copies.length === 0) {
      if (loudest <= silentLevel) return { skip: whySilent(task) }
      steady = isSteady(levels)
    }
    const features = { rows: levels.length, cols, data: values }
    const moments = new Moments(cols)
    if (config.digitalSilence === 'keep') moments.add(features)
    else {
      const sounding = soundingFrames(levels)
      fillSilence(features, levels, sounding)
      moments.add(features, sounding)
    }
    if (!moments.sums.every(Number.isFinite) || !Number.isFinite(loudest))
      throw new InputError('its samples include NaN or infinity', { file })
    copies.push({ ...kind, values, moments })
  }
  const { seconds, head } = audio
  return {
    sound: { seconds, sampleRate: head.sampleRate, digest: digestOf(audio), isSteady: steady },
    copies,
  }
}

export function computeCopies(task: CopyTask): CopyResult {
  try {
    return copiesOf(task)
  } catch (error) {
    if (!isUserError(error)) throw error
    return { skip: { kind: 'unreadableAudio', detail: error.message } }
  }
}
