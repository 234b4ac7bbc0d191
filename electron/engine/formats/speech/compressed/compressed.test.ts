import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../../../e2e/support/scratch.ts'
import { inspectFile } from '../../inspect.ts'
import { readAudio, readAudioInfo } from '../audio.ts'
import { isInstalled, wavBytes } from '../testing/recordings.ts'

const scratch = scratchFolders()
const rate = 16_000
const length = 6 * rate + 123
/** Sweeps, so that a sample in the wrong place shows. */
const sweep = (fromHz) =>
  Float32Array.from({ length }, (_, at) =>
    Math.round(8000 * Math.sin((2 * Math.PI * at * (fromHz + at / 200)) / rate)),
  )
const [left, right] = [sweep(200), sweep(900)]
const stereo = wavBytes(
  Int16Array.from({ length: 2 * length }, (_, at) => (at % 2 ? right : left)[at >> 1]),
  { channels: 2, sampleRate: rate },
)

/** The name says nothing of the content. */
function saved(bytes) {
  const file = path.join(scratch(), 'take.WAV')
  fs.writeFileSync(file, bytes)
  return file
}
function ffmpeg(input, flags, before = []) {
  const file = path.join(scratch(), 'take.WAV')
  execFileSync('ffmpeg', ['-v', 'error', ...before, '-i', input, ...flags.split(' '), file])
  return file
}
/** The error's energy as a share of the signal's. */
function distortion(samples, wanted) {
  expect(samples.length).toBe(wanted.length)
  const energy = (values) => values.reduce((sum, value) => sum + value * value, 0)
  return energy(samples.map((sample, at) => sample - wanted[at])) / energy(wanted)
}

describe.skipIf(!isInstalled('ffmpeg'))('files from ffmpeg', () => {
  test.each([
    ['mp3', '-f mp3 -b:a 64k', 0.01],
    ['mp3', '-f mp3 -q:a 5', 0.01],
    ['opus', '-f ogg -c:a libopus -b:a 128k', 0.01],
    ['vorbis', '-f ogg -c:a libvorbis -q:a 6 -page_duration 200000', 0.01],
    ['flac', '-f flac', 0],
    ['aiff', '-f aiff -c:a pcm_s24be', 0],
    ['aiff', '-f aiff -c:a pcm_s16le', 0],
    ['aiff', '-f aiff -c:a pcm_f32be', 0],
    ['wav', '-f wav', 0],
  ])('%s (%s) gives each channel, whole or in part, sample for sample', (format, flags, most) => {
    const file = ffmpeg(saved(stereo), flags)
    expect(inspectFile(file)).toMatchObject({ format, sampleRate: rate, channels: 2, samples: length })
    expect(distortion(readAudio(file, { channel: 0 }).samples, left)).toBeLessThanOrEqual(most)
    const mean = left.map((sample, at) => (sample + right[at]) / 2)
    expect(distortion(readAudio(file).samples, mean)).toBeLessThanOrEqual(most)
    const whole = readAudio(file, { channel: 1 }).samples
    expect(distortion(whole, right)).toBeLessThanOrEqual(most)
    for (const first of [0, 1, 17_000, 47_999, 70_001, length - 900]) {
      const part = readAudio(file, { start: first / rate, end: (first + 2000) / rate, channel: 1 }).samples
      expect(distortion(part, whole.subarray(first, first + 2000))).toBeLessThan(1e-6)
    }
    expect(() => readAudio(file, { channel: 2 })).toThrow(/has 2 channels/)
    const bytes = fs.readFileSync(file)
    expect(() => inspectFile(saved(bytes.subarray(0, bytes.length / 2)))).toThrow(/truncated|ends early/)
  })

  test('Opus decodes at the wanted rate where it has it, and a damaged page is named', () => {
    const file = ffmpeg(saved(stereo), '-f ogg -c:a libopus -b:a 128k -ar 48000')
    expect(readAudio(file, { wantedRate: 22_050 }).sampleRate).toBe(48_000)
    expect(distortion(readAudio(file, { wantedRate: rate, channel: 0 }).samples, left)).toBeLessThan(0.01)
    const bytes = fs.readFileSync(file)
    expect(() => readAudio(saved(Buffer.concat([bytes, bytes])))).toThrow(/second recording/)
    expect(() => readAudio(saved(bytes.fill(7, 30_000, 30_004)))).toThrow(
      /byte \d+: the Ogg data is truncated/,
    )
  })

  test.each([
    ['FLAC', '-f flac', '-f flac'],
    ['Vorbis', '-f ogg -c:a libvorbis', '-f ogg'],
    ['Opus', '-f ogg -c:a libopus -ar 48000', '-f ogg'],
    ['MP3 without a summary', '-f mp3', '-f mp3 -write_xing 0'],
  ])('%s that was cut without decoding reads as ffmpeg reads it', (_, coding, container) => {
    const cut = ffmpeg(ffmpeg(saved(stereo), coding), `-ss 1.3 -t 3 -c copy ${container}`)
    const [ours, theirs] = [cut, ffmpeg(cut, '-f wav -c:a pcm_f32le')].map((file) => readAudio(file).samples)
    // Decoders differ on the first frames, whose data was cut away, and on a last part of a packet.
    expect(Math.abs(ours.length - theirs.length)).toBeLessThan(600)
    expect(distortion(ours.subarray(8000, 40_000), theirs.subarray(8000, 40_000))).toBeLessThan(1e-4)
  })

  test('FLAC files that were joined without decoding give all their samples', () => {
    const parts = ['-f flac', '-f flac -t 1'].map((flags) => ffmpeg(saved(stereo), flags))
    const list = saved(parts.map((file) => `file '${file}'\n`).join(''))
    const joined = ffmpeg(list, '-c copy -f flac', ['-f', 'concat', '-safe', '0'])
    expect(readAudioInfo(joined).samples).toBe(length + rate)
    const second = readAudio(joined, { start: length / rate, channel: 0 }).samples
    expect(distortion(second, left.slice(0, rate))).toBe(0)
  })
})
