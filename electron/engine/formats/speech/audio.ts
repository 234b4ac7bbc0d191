// Recordings, told apart by their content.
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readHead, readRange, requireRoom, withSource } from '../io/bytes.ts'
import { openAiff } from './aiff.ts'
import { findMp3Start, openMp3 } from './compressed/mp3.ts'
import { openOpus } from './compressed/opus.ts'
import { openVorbis } from './compressed/vorbis.ts'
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

export interface AudioRequest extends TimeSpan {
  /** From 0. By default, the mean of all. */
  readonly channel?: number
  /** Opus is decoded straight at this rate if it can be, which spares resampling. Other formats keep their own. */
  readonly wantedRate?: number
  /** Takes the samples, if it has room for them. */
  readonly into?: Float32Array
}

/** Taggers put ID3 blocks before MP3 and FLAC. A block's size has 7 bits to a byte. */
function endOfTags(source: ByteSource): number {
  let offset = 0
  while (offset + 10 <= source.size) {
    const head = readRange(source, offset, 10)
    if (head.toString('latin1', 0, 3) !== 'ID3') break
    offset += 10 + head.subarray(6).reduce((size, byte) => size * 128 + byte, 0)
  }
  return Math.min(offset, source.size)
}

const signatures: readonly (readonly [RegExp, AudioInfo['format']])[] = [
  [/^(RIFF|RIFX|RF64)....WAVE/s, 'wav'],
  [/^FORM....AIF[FC]/s, 'aiff'],
  [/^NIST_1A/, 'sphere'],
  [/^OggS.{24}OpusHead/s, 'opus'],
  [/^OggS.{25}vorbis/s, 'vorbis'],
]

const unreadKinds: readonly (readonly [RegExp, string])[] = [
  [/^....ftyp/s, 'MP4 (M4A, AAC)'],
  [/^.E\xdf\xa3/s, 'Matroska (WebM)'],
  [/^0&\xb2u/, 'Windows Media'],
  [/^RIFF....AVI /s, 'AVI'],
  [/^OggS/, 'Ogg with neither Opus nor Vorbis first'],
  [/^#!AMR/, 'AMR'],
  [/^caff/, 'Core Audio'],
  [/^\.snd/, 'Sun audio'],
  [/^wvpk/, 'WavPack'],
]

function kindIn<Kind>(table: readonly (readonly [RegExp, Kind])[], source: ByteSource): Kind | undefined {
  const head = readHead(source, 36).toString('latin1')
  return table.find(([signature]) => signature.test(head))?.[1]
}

export function audioFormatOf(source: ByteSource): AudioInfo['format'] | undefined {
  const signed = kindIn(signatures, source)
  if (signed || kindIn(unreadKinds, source)) return signed
  const start = endOfTags(source)
  if (start + 4 <= source.size && readRange(source, start, 4).toString('latin1') === 'fLaC') return 'flac'
  return findMp3Start(source, start) === undefined ? undefined : 'mp3'
}

function openRecording(source: ByteSource, wantedRate?: number): Recording {
  switch (audioFormatOf(source)) {
    case 'wav':
      return openWav(source)
    case 'aiff':
      return openAiff(source)
    case 'sphere':
      return openSphere(source)
    case 'flac':
      return openFlac(source, endOfTags(source))
    case 'mp3':
      return openMp3(source, endOfTags(source))
    case 'opus':
      return openOpus(source, wantedRate)
    case 'vorbis':
      return openVorbis(source)
    case undefined: {
      const kind = kindIn(unreadKinds, source)
      const what = kind
        ? `${kind}, which is not read`
        : 'not WAV, FLAC, MP3, Opus, Vorbis, AIFF or SPHERE audio'
      throw new InputError(`this is ${what}. Convert it to WAV or FLAC, with ffmpeg or sox.`, {
        file: source.file,
      })
    }
  }
}

export function readAudioInfo(file: string): AudioInfo {
  const { format, sampleRate, channels, samples } = withSource(file, openRecording)
  return { format, sampleRate, channels, samples }
}

export function readAudioSeconds(file: string): number {
  const { samples, sampleRate } = readAudioInfo(file)
  return samples / sampleRate
}

/** Decodes only the part that is asked for, which is cut to the recording's length. */
export function readAudio(
  file: string,
  { start = 0, end = Infinity, channel, wantedRate, into }: AudioRequest = {},
): Audio {
  return withSource(file, (source) => {
    const recording = openRecording(source, wantedRate)
    const { sampleRate, channels } = recording
    if (channel !== undefined && !(Number.isInteger(channel) && channel >= 0 && channel < channels)) {
      const held = channels === 1 ? 'one channel' : `${channels} channels`
      throw new InputError(`has ${held}, and channel ${channel} (counted from 0) is asked for.`, { file })
    }
    const sampleAt = (seconds: number): number =>
      Math.max(0, Math.min(recording.samples, Math.round(seconds * sampleRate)))
    const first = sampleAt(start)
    const count = Math.max(0, sampleAt(end) - first)
    requireRoom(file, count * Float32Array.BYTES_PER_ELEMENT, 'this recording')
    const samples = into && count <= into.length ? into.subarray(0, count).fill(0) : new Float32Array(count)
    if (count > 0) recording.readInto(samples, first, channel)
    return { sampleRate, samples }
  })
}
