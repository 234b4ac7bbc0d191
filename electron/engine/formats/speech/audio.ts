// Recordings, told apart by their content.
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readHead, readRange, requireRoom, withSource } from '../io/bytes.ts'
import { openFlac } from './flac.ts'
import type { AudioInfo, Recording } from './recording.ts'
import { openSphere } from './sphere.ts'
import { openWav } from './wav.ts'

export type { AudioInfo }

/** One channel, on the 16-bit scale: full scale is 32768. */
export interface Audio {
  readonly sampleRate: number
  readonly samples: Float32Array
}

/** Seconds into a recording. By default, from its start and to its end. */
export interface TimeSpan {
  readonly start?: number
  readonly end?: number
}

/** Taggers put an ID3 block before FLAC. Its size has 7 bits to a byte. */
function lengthOfTag(source: ByteSource): number {
  const head = readHead(source, 10)
  if (head.toString('latin1', 0, 3) !== 'ID3') return 0
  return 10 + head.subarray(6).reduce((size, byte) => size * 128 + byte, 0)
}

export function audioFormatOf(source: ByteSource): AudioInfo['format'] | undefined {
  const head = readHead(source, 12).toString('latin1')
  if (/^(RIFF|RIFX|RF64)....WAVE/s.test(head)) return 'wav'
  if (head.startsWith('NIST_1A')) return 'sphere'
  const start = lengthOfTag(source)
  return start + 4 <= source.size && readRange(source, start, 4).toString('latin1') === 'fLaC'
    ? 'flac'
    : undefined
}

function openRecording(source: ByteSource): Recording {
  switch (audioFormatOf(source)) {
    case 'wav':
      return openWav(source)
    case 'sphere':
      return openSphere(source)
    case 'flac':
      return openFlac(source, lengthOfTag(source))
    case undefined:
      throw new InputError('this is not WAV, FLAC or SPHERE audio. Convert it, with sox or ffmpeg.', {
        file: source.file,
      })
  }
}

export function readAudioInfo(file: string): AudioInfo {
  const { format, sampleRate, channels, samples } = withSource(file, openRecording)
  return { format, sampleRate, channels, samples }
}

/** The mean of the channels. Reads only the part within `span`, which is cut to the recording's length. */
export function readAudio(file: string, span: TimeSpan = {}): Audio {
  return readAudioInto(file, span, (count) => new Float32Array(count))
}

/** Reads recordings one after another into the same memory, so each is valid only until the next. */
export function audioReader(): typeof readAudio {
  let memory = new Float32Array(0)
  const allocate = (count: number): Float32Array =>
    (count > memory.length ? (memory = new Float32Array(count)) : memory).subarray(0, count)
  return (file, span = {}) => readAudioInto(file, span, allocate)
}

function readAudioInto(file: string, span: TimeSpan, allocate: (count: number) => Float32Array): Audio {
  return withSource(file, (source) => {
    const recording = openRecording(source)
    const { sampleRate } = recording
    const sampleAt = (seconds: number): number =>
      Math.max(0, Math.min(recording.samples, Math.round(seconds * sampleRate)))
    const first = sampleAt(span.start ?? 0)
    const count = Math.max(0, sampleAt(span.end ?? Infinity) - first)
    requireRoom(file, count * Float32Array.BYTES_PER_ELEMENT, 'this recording')
    const samples = allocate(count)
    recording.readInto(samples, first)
    return { sampleRate, samples }
  })
}
