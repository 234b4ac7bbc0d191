import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { installedFile } from '../io/installation.ts'
import { InputError } from '../../schema/errors.ts'
import { inspectFile } from '../inspect.ts'
import { readAudio, readAudioInfo } from './audio.ts'
import { chunk, isInstalled, testSignal, wavBytes, writeFiles } from './testing/recordings.ts'

const scratch = scratchFolders()
const saved = (bytes, name = 'x.WAV') => path.join(writeFiles(scratch(), { [name]: bytes }), name)
const samplesOf = (bytes) => readAudio(saved(bytes)).samples
const signal = testSignal(2000)
const clean = Float32Array.from(signal)
const bytesOf = (samples) => Buffer.from(samples.slice().buffer)
const interleave = (left, right) =>
  Int16Array.from({ length: 2 * left.length }, (_, at) => (at % 2 ? right : left)[at >> 1])
const sphere = (fields, data) =>
  Buffer.concat([
    Buffer.from(`NIST_1A\n   1024\nsample_rate -i 16000\n${fields}\nend_head\n`.padEnd(1024)),
    data,
  ])
const demoFlac = fs.readFileSync(installedFile('resources/demo/audio/agent-loginok.flac'))

describe('the same samples come from', () => {
  const int24 = Buffer.alloc(3 * signal.length)
  signal.forEach((sample, at) => int24.writeIntLE(sample * 256, 3 * at, 3))
  test.each([
    ['16 bits', wavBytes(signal)],
    ['24 bits', wavBytes(int24, { bits: 24 })],
    [
      '32 bits',
      wavBytes(
        Int32Array.from(signal, (sample) => sample * 65536),
        { bits: 32 },
      ),
    ],
    [
      'floats',
      wavBytes(
        clean.map((sample) => sample / 32768),
        { tag: 3, bits: 32 },
      ),
    ],
    [
      'doubles',
      wavBytes(
        Float64Array.from(signal, (sample) => sample / 32768),
        { tag: 3, bits: 64 },
      ),
    ],
    ['an extensible header', wavBytes(int24, { bits: 24, extensible: true })],
    [
      'extra chunks of odd size',
      wavBytes(signal, {
        before: [chunk('LIST', Buffer.from('odd'))],
        after: [chunk('id3 ', Buffer.from('x'))],
      }),
    ],
    ['a pipe’s length of 0x7FFFF000', wavBytes(signal, { dataSize: 0x7ffff000 })],
    ['a pipe’s length of 0xFFFFFFFF', wavBytes(signal, { dataSize: 0xffffffff })],
    ['a pipe’s length of 0', wavBytes(signal, { dataSize: 0 }).fill(0, 4, 8)],
    [
      'stereo',
      wavBytes(
        interleave(
          signal.map((x) => x + 7),
          signal.map((x) => x - 7),
        ),
        { channels: 2 },
      ),
    ],
    ['SPHERE named .WAV', sphere('sample_count -i 2000\nsample_byte_format -s2 01', bytesOf(signal))],
    ['big-endian SPHERE', sphere('sample_n_bytes -i 2\nsample_byte_format -s2 10', bytesOf(signal).swap16())],
  ])('%s', (_, bytes) => expect(samplesOf(bytes)).toEqual(clean))
})

test('8-bit samples are unsigned, and G.711 reaches its known extremes', () => {
  expect([...samplesOf(wavBytes(Uint8Array.of(0, 128, 255), { bits: 8 }))]).toEqual([-32768, 0, 32512])
  expect([...samplesOf(wavBytes(Uint8Array.of(0, 0x80, 0xff), { tag: 7, bits: 8 }))]).toEqual([
    -32124, 32124, 0,
  ])
  expect([...samplesOf(wavBytes(Uint8Array.of(0x2a, 0xaa, 0xd5), { tag: 6, bits: 8 }))]).toEqual([
    -32256, 32256, 8,
  ])
})

test('a span is cut to the recording', () => {
  const file = saved(wavBytes(signal, { sampleRate: 1000 }))
  expect(readAudioInfo(file)).toEqual({ format: 'wav', sampleRate: 1000, channels: 1, samples: 2000 })
  expect(readAudio(file, { start: 1.5, end: 9 }).samples).toEqual(clean.slice(1500))
  expect(readAudio(file, { start: 5 }).samples).toHaveLength(0)
})

test('FLAC decodes to the checksum that its encoder stored, behind an ID3 tag too', () => {
  const tagged = Buffer.concat([
    Buffer.from('ID3\x04\0\0\0\0\x01\x02', 'latin1'),
    Buffer.alloc(130),
    demoFlac,
  ])
  for (const bytes of [demoFlac, tagged]) {
    const digest = createHash('md5')
      .update(Int16Array.from(samplesOf(bytes)))
      .digest()
    expect(digest).toEqual(demoFlac.subarray(26, 42))
  }
})

test('FLAC from a pipe, which does not know its length, is measured', () => {
  expect(samplesOf(Buffer.from(demoFlac).fill(0, 22, 26))).toEqual(samplesOf(demoFlac))
})

test.each([
  ['a truncated WAV', wavBytes(signal).subarray(0, 900), /ends early/],
  ['a truncated FLAC', demoFlac.subarray(0, -100), /truncated or damaged/],
  ['a FLAC with a wrong byte', Buffer.from(demoFlac).fill(1, 5000, 5002), /truncated or damaged/],
  ['a FLAC that promises days', Buffer.from(demoFlac).fill(0xff, 22, 26), /truncated or damaged/],
  ['a SPHERE that promises more', sphere('sample_count -i 99999999999', bytesOf(signal)), /ends early/],
  ['shorten', sphere('sample_coding -s26 pcm,embedded-shorten-v2.00', bytesOf(signal)), /sph2pipe/],
  ['ADPCM', wavBytes(signal, { tag: 2 }), /coding 2.*Convert/],
  ['a rate of 0', wavBytes(signal, { sampleRate: 0 }), /0 Hz/],
  ['text', Buffer.from('hello'), /not WAV, FLAC, MP3/],
  ['an M4A file', Buffer.from('....ftypM4A '), /is MP4.*ffmpeg/],
])('%s is refused', (_, bytes, message) => expect(() => samplesOf(bytes)).toThrow(message))

test('samples go into the memory that is offered, unless it is too small', () => {
  const file = saved(demoFlac)
  const { samples } = readAudio(file)
  for (const spare of [-1, 0, 9]) {
    const into = new Float32Array(samples.length + spare).fill(7)
    const read = readAudio(file, { into }).samples
    expect([read, read.buffer === into.buffer]).toEqual([samples, spare >= 0])
  }
})

test('inspecting a FLAC that was cut in half refuses it', () => {
  const file = saved(demoFlac.subarray(0, demoFlac.length / 2))
  expect(() => inspectFile(file)).toThrow(/truncated or damaged/)
})

test('a damaged header gives samples or an input error, and nothing else', () => {
  const file = saved('')
  const originals = [wavBytes(signal), demoFlac, sphere('sample_count -i 2000', bytesOf(signal))]
  const damage = fc.array(fc.tuple(fc.nat(110), fc.nat(255)), { maxLength: 4 })
  const property = fc.property(fc.constantFrom(...originals), damage, (original, changes) => {
    const bytes = Buffer.from(original)
    for (const [at, value] of changes) bytes[at] = value
    fs.writeFileSync(file, bytes)
    try {
      expect(readAudio(file).samples.length).toBeLessThan(8 * bytes.length)
    } catch (error) {
      expect(error).toBeInstanceOf(InputError)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 400 })
})

describe.skipIf(!isInstalled('flac'))('files from the reference FLAC encoder', () => {
  const encode = (wav, flags) => {
    const file = saved(wav)
    execFileSync('flac', ['--totally-silent', '--lax', ...flags.split(' '), '-o', `${file}.flac`, file])
    return `${file}.flac`
  }
  const long = testSignal(30_000)
  const noise = long.map((_, at) => Math.imul(at * at, 0x9e3779b9) >> 16)
  const near = long.map((sample, at) => sample + (at % 5))
  test.each([
    ['fixed predictors', wavBytes(long), '-0'],
    ['long predictors and odd blocks', wavBytes(long), '-l 32 -b 1001'],
    ['silence and wasted bits', wavBytes(long.map((sample, at) => (at < 9000 ? 0 : sample & ~7))), '-5'],
    ['noise, stored verbatim', wavBytes(noise), '-5'],
    [
      'mid and side',
      wavBytes(
        interleave(
          near,
          long.map((sample, at) => sample - (at % 5) + (at % 2)),
        ),
        { channels: 2 },
      ),
      '-8',
    ],
    [
      'left and side',
      wavBytes(
        interleave(
          long,
          long.map((sample, at) => sample + (noise[at] >> 6)),
        ),
        { channels: 2 },
      ),
      '-8',
    ],
    [
      'side and right',
      wavBytes(
        interleave(
          long.map((sample, at) => sample + (noise[at] >> 6)),
          long,
        ),
        { channels: 2 },
      ),
      '-8',
    ],
    [
      'three channels at an odd rate',
      wavBytes(long, { channels: 3, sampleRate: 11_111 }),
      '--channel-map=none',
    ],
    [
      '8 bits',
      wavBytes(
        Uint8Array.from(long, (sample) => 128 + (sample >> 8)),
        { bits: 8 },
      ),
      '-5',
    ],
    [
      '32 bits',
      wavBytes(
        Int32Array.from(long, (sample, at) => sample * 65536 + noise[at]),
        { bits: 32, channels: 2 },
      ),
      '-8',
    ],
  ])('%s', (_, wav, flags) =>
    expect(Buffer.from(readAudio(encode(wav, flags)).samples.buffer).equals(bytesOf(samplesOf(wav)))).toBe(
      true,
    ),
  )

  test('any span of a long recording equals that part of the whole', () => {
    const whole = testSignal(400_000)
    const file = encode(wavBytes(whole, { sampleRate: 1000 }), '-b 1152 --no-seektable')
    const property = fc.property(fc.nat(whole.length), fc.nat(3000), (first, count) => {
      const { samples } = readAudio(file, { start: first / 1000, end: (first + count) / 1000 })
      expect(bytesOf(Int16Array.from(samples)).equals(bytesOf(whole.subarray(first, first + count)))).toBe(
        true,
      )
    })
    fc.assert(property, {
      seed: 1,
      numRuns: 60,
      examples: [
        [0, 5],
        [399_990, 100],
        [1152, 1152],
      ],
    })
  })
})

test.skipIf(!isInstalled('sox')).each([
  ['wav', '-e mu-law'],
  ['wav', '-e a-law'],
  ['wav', '-B -b 24 -t wavpcm'],
  ['sph', '-e mu-law'],
  ['sph', '-B -c 2'],
])('%s with %s reads as sox reads it', (type, flags) => {
  const file = saved(wavBytes(Int16Array.from({ length: 4096 }, (_, at) => at * 16 - 32768)))
  execFileSync('sox', ['-V0', file, ...flags.split(' '), `${file}.${type}`])
  const raw = execFileSync('sox', ['-V0', '-D', `${file}.${type}`, ...'-t s16 -L -c 1 -'.split(' ')])
  expect(bytesOf(Int16Array.from(readAudio(`${file}.${type}`).samples)).equals(raw)).toBe(true)
})
