// Recordings for the aligner's checks: joined from clips, or degraded.
import fs from 'node:fs'
import path from 'node:path'
import { randomFrom } from '../../../dist/electron/engine/backend/random.js'
import { resample } from '../../../dist/electron/engine/features/resample.js'
import { readAudio } from '../../../dist/electron/engine/formats/speech/audio.js'

export const sampleRate = 16_000

export const pcmOf = (samples) =>
  Int16Array.from(samples, (sample) => Math.max(-32768, Math.min(32767, sample)))

export function samplesOf(file, rate = sampleRate) {
  return resample(readAudio(file, { wantedRate: sampleRate }), rate).samples
}

/** `parts` are 16-bit samples of one channel. */
export function writeWav(file, parts, rate = sampleRate) {
  const bytes = parts.reduce((sum, { byteLength }) => sum + byteLength, 0)
  const header = Buffer.from('RIFF....WAVEfmt ....................data....')
  const fields = { 4: bytes + 36, 16: 16, 20: 0x10001, 24: rate, 28: 2 * rate, 32: 0x100002, 40: bytes }
  for (const [offset, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(offset))
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(file, header)
  for (const part of parts) fs.appendFileSync(file, part)
}

/** With white noise whose power is `snrDb` below the whole recording's. */
export function withNoise(samples, snrDb, seed) {
  const below = randomFrom(seed)
  const uniform = () => (1 + below(2 ** 24)) / 2 ** 24
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length
  const deviation = Math.sqrt(power / 10 ** (snrDb / 10))
  return samples.map(
    (sample) => sample + deviation * Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
  )
}

/** The first clips that make up `seconds`, going round again if need be, each with its place in the whole. */
export function clipsFor(utterances, seconds, decoded) {
  const clips = []
  for (let start = 0; start < seconds; start = clips.at(-1).end) {
    const { file, words } = utterances[clips.length % utterances.length]
    if (!decoded.has(file)) decoded.set(file, pcmOf(samplesOf(file)))
    const pcm = decoded.get(file)
    clips.push({ pcm, words, start, end: start + pcm.length / sampleRate })
  }
  return clips
}
