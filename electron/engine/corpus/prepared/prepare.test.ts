import fs from 'node:fs'
import path from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { loadMatrix, openMatrices } from '../../formats/matrix-files.ts'
import { testSignal, wavBytes, writeFiles } from '../../formats/speech/testing/recordings.ts'
import { readTranscripts } from '../../formats/transcripts.ts'
import { FeatureConfig } from '../../schema/job/features.ts'
import { computeFeatures } from '../../features/mel.ts'
import { readPreparedFeatures } from './feature-index.ts'
import { prepareFeatures } from './prepare.ts'
import { prepareSets } from './sets.ts'

const scratch = scratchFolders()
beforeEach(() => {
  vi.stubEnv('LATTICEWORK_CACHE', scratch())
  return () => vi.unstubAllEnvs()
})
const signal = testSignal(16_000)
const segmented = () =>
  writeFiles(scratch(), {
    'r.wav': wavBytes(signal.map((sample, at) => (at < 4800 ? sample / 20 : sample))),
    'wav.scp': 'r r.wav',
    segments: 'a r 0 0.3\nb r 0.3 0.6\nc r 0.6 1.2',
    text: 'a one\nb two words',
    utt2spk: 'a anna\nb anna\nc carl',
  })
const prepare = (data, settings = {}, rest = {}) =>
  prepareFeatures({ data, config: FeatureConfig.parse(settings), out: scratch(), ...rest })
const matricesOf = ({ features }) =>
  new Map(openMatrices(features).entries.map((entry) => [entry.key, loadMatrix(entry)]))

function momentsOfFirstColumn(...matrices) {
  const values = matrices.flatMap(({ data, cols }) => [...data].filter((_, at) => at % cols === 0))
  return [1, 2].map((power) => values.reduce((sum, value) => sum + value ** power, 0) / values.length)
}

test('the archive holds each segment’s features, with its transcript and its place in the audio', async () => {
  const prepared = await prepare(segmented(), { normalizeBy: 'none' })
  const audio = { sampleRate: 16_000, samples: Float32Array.from(signal.subarray(4800, 9600)) }
  expect(matricesOf(prepared).get('b')).toEqual(computeFeatures(audio, FeatureConfig.parse({})))
  expect(readTranscripts(prepared.transcripts).map(({ words }) => words)).toEqual([['one'], ['two', 'words']])
  expect(prepared.utterances[2]).toMatchObject({ key: 'c', start: 0.6, end: 1, frames: 38 })
})

test('normalisation is by speaker or by utterance', async () => {
  const standard = [expect.closeTo(0, 4), expect.closeTo(1, 4)]
  const bySpeaker = matricesOf(await prepare(segmented()))
  expect(momentsOfFirstColumn(bySpeaker.get('a'), bySpeaker.get('b'))).toEqual(standard)
  expect(momentsOfFirstColumn(bySpeaker.get('c'))).toEqual(standard)
  expect(momentsOfFirstColumn(bySpeaker.get('a'))[0]).toBeLessThan(-0.5)
  expect(
    momentsOfFirstColumn(matricesOf(await prepare(segmented(), { normalizeBy: 'utterance' })).get('a')),
  ).toEqual(standard)
})

test('each speed gives a copy under its own key', async () => {
  const data = writeFiles(scratch(), { 'a b.1=x.wav': wavBytes(signal), 'a b.1=x.txt': 'one' })
  const prepared = await prepare(data, { speeds: [0.9, 1] })
  expect([...matricesOf(prepared)].map(([key, { rows }]) => [key, rows])).toEqual([
    ['sp0.9-a%20b.1%3Dx', 109],
    ['a%20b.1%3Dx', 98],
  ])
  expect(readTranscripts(prepared.transcripts).map(({ key }) => key)).toEqual([
    'sp0.9-a%20b.1%3Dx',
    'a%20b.1%3Dx',
  ])
})

test('a bad recording is skipped with its reason, and only all of them are an error', async () => {
  const bad = {
    'cut.wav': wavBytes(signal).subarray(0, 999),
    'mute.wav': wavBytes(new Int16Array(8000)),
    'nan.wav': wavBytes(new Float32Array(999).fill(NaN), { tag: 3, bits: 32 }),
    'opposed.wav': wavBytes(Int16Array.from([...signal].flatMap((sample) => [sample, -sample])), {
      channels: 2,
    }),
    'short.wav': wavBytes(signal.subarray(0, 399)),
  }
  const { utterances, skipped, notes } = await prepare(
    writeFiles(scratch(), { ...bad, 'good.wav': wavBytes(signal, { sampleRate: 8000 }) }),
  )
  expect(utterances.map(({ key }) => key)).toEqual(['good'])
  expect(
    skipped.map(({ reason }) => /ends early|silent in .*mute|NaN|cancel|shorter/.exec(reason)[0]),
  ).toEqual(['ends early', expect.stringContaining('mute'), 'NaN', 'cancel', 'shorter'])
  expect(notes).toEqual([expect.stringContaining('8000 Hz were resampled')])
  await expect(prepare(writeFiles(scratch(), bad))).rejects.toThrow(/none of the recordings/)
})

/** A quiet room, then a loud sound, then the room again. */
const spoken = (seed = 1, length = 16_000) =>
  testSignal(length, seed).map((sample, at) => (at > 4000 && at < 12_000 ? sample : sample / 40))

async function computes(data, settings, rest) {
  const onProgress = vi.fn()
  await prepare(data, settings, { onProgress, ...rest })
  return onProgress.mock.calls.length > 0
}

test('work is redone only if the recordings or the settings changed, or it was stopped', async () => {
  const [data, out] = [segmented(), scratch()]
  expect(await computes(data, {}, { out: undefined })).toBe(true)
  expect(await computes(data, { specAugment: {} }, { out })).toBe(false)
  expect(await computes(data, { bins: 30 }, { out })).toBe(true)
  expect(await computes(data, { bins: 30 }, { out: undefined })).toBe(false)
  fs.writeFileSync(path.join(data, 'text'), 'a mended')
  expect(await computes(data, {}, { out })).toBe(false)
  expect(readPreparedFeatures(out).utterances[0].words).toEqual(['mended'])

  fs.writeFileSync(path.join(data, 'r.wav'), wavBytes(testSignal(17_000)))
  const stop = (share) => {
    if (share > 0) throw new Error('stopped')
  }
  await expect(prepare(data, {}, { out, onProgress: stop })).rejects.toThrow('stopped')
  expect(fs.readdirSync(out)).not.toContain('features.htk')
  expect(await computes(data, {}, { out })).toBe(true)
})

test('a run keeps its features when the cache is cleared, and does without a cache that cannot be written', async () => {
  const data = segmented()
  const expected = matricesOf(await prepare(data, {}, { out: undefined }))
  const kept = await prepare(data)
  fs.rmSync(process.env.LATTICEWORK_CACHE, { recursive: true })
  expect(matricesOf(kept)).toEqual(expected)
  vi.stubEnv('LATTICEWORK_CACHE', path.join(data, 'text'))
  const uncached = await prepare(data)
  expect([matricesOf(uncached), uncached.notes]).toEqual([expected, [expect.stringContaining('not cached')]])
})

test('the cache drops what was used longest ago', async () => {
  const data = segmented()
  const entries = []
  for (const [bins, hoursAgo] of [
    [20, 2],
    [21, 3],
    [22, 0],
  ]) {
    // Room for two archives of 94 frames.
    vi.stubEnv('LATTICEWORK_CACHE_GB', '17e-6')
    const { archive } = await prepare(data, { bins }, { out: undefined })
    const then = new Date(Date.now() - hoursAgo * 3600_000)
    for (const file of [archive, path.dirname(archive)]) fs.utimesSync(file, then, then)
    entries.push(archive)
  }
  expect(entries.map((file) => fs.existsSync(file))).toEqual([true, false, true])
})

test('threads give the same archive as one does', async () => {
  const files = [1, 2, 3].map((seed) => [`${seed}.wav`, wavBytes(testSignal(1_400_000, seed))])
  const data = writeFiles(scratch(), { ...Object.fromEntries(files), 'bad.wav': 'x' })
  const one = await prepare(data, {}, { threads: 1 })
  vi.stubEnv('LATTICEWORK_CACHE', scratch())
  const two = await prepare(data, {}, { threads: 2 })
  expect(fs.readFileSync(two.archive).equals(fs.readFileSync(one.archive))).toBe(true)
  expect([two.utterances, two.skipped]).toEqual([one.utterances, one.skipped])
})

test('a long recording, taken in blocks, has the features of the whole', async () => {
  const samples = testSignal(250 * 4000)
  const settings = { sampleRate: 4000, bins: 8, normalizeBy: 'none', speeds: [1, 1.1] }
  const prepared = await prepare(
    writeFiles(scratch(), { 'a.wav': wavBytes(samples, { sampleRate: 4000 }) }),
    settings,
  )
  for (const { key, speed, end } of prepared.utterances) {
    const whole = computeFeatures(
      { sampleRate: Math.round(4000 * speed), samples: Float32Array.from(samples) },
      FeatureConfig.parse(settings),
    )
    const { rows, data } = matricesOf(prepared).get(key)
    expect([rows, end]).toEqual([whole.rows, 250])
    expect(data.findIndex((value, at) => Math.abs(value - whole.data[at]) > 1e-3)).toBe(-1)
  }
})

test('a long recording is normalised from its first frame to its last', async () => {
  const data = writeFiles(scratch(), { 'a.wav': wavBytes(testSignal(250 * 4000), { sampleRate: 4000 }) })
  const normalised = async (normalizeBy) =>
    matricesOf(await prepare(data, { sampleRate: 4000, bins: 8, normalizeBy })).get('a').data
  const [inParts, whole] = [await normalised('speaker'), await normalised('utterance')]
  expect(inParts.length).toBeGreaterThan(24_000 * 8)
  expect(inParts.findIndex((value, at) => Math.abs(value - whole[at]) > 1e-4)).toBe(-1)
})

test('padding with zeros leaves the speech’s features as they were, and looks like the room', async () => {
  const padded = new Int16Array(48_000)
  padded.set(spoken(), 16_000)
  const data = writeFiles(scratch(), { 'bare.wav': wavBytes(spoken()), 'padded.wav': wavBytes(padded) })
  const shiftOf = async (settings) => {
    const matrices = matricesOf(await prepare(data, { normalizeVariance: false, ...settings }))
    const [bare, long] = [matrices.get('bare').data, matrices.get('padded').data]
    return {
      speech: Math.max(...bare.map((value, at) => Math.abs(value - long[100 * 23 + at]))),
      floor: Math.min(...bare) - Math.min(...long.subarray(0, 90 * 23)),
    }
  }
  const filled = await shiftOf({})
  expect(filled.speech).toBeLessThan(0.2)
  expect(filled.floor).toBeLessThan(2)
  expect((await shiftOf({ digitalSilence: 'keep' })).speech).toBeGreaterThan(10)
})

test('a degraded copy has the frames of its clean twin, and the same seed gives the same one', async () => {
  const data = writeFiles(scratch(), { 'a.wav': wavBytes(spoken()) })
  const settings = { speeds: [0.9, 1.1], augment: { copies: 2, reverb: 1, noise: 1, telephone: 1 } }
  const prepared = await prepare(data, settings)
  const matrices = matricesOf(prepared)
  const degraded = prepared.utterances.filter(({ twinOf }) => twinOf)
  expect(degraded).toHaveLength(2)
  for (const { key, twinOf } of degraded) {
    expect(matrices.get(key).rows).toBe(matrices.get(twinOf).rows)
    expect(matrices.get(key).data).not.toEqual(matrices.get(twinOf).data)
  }
  vi.stubEnv('LATTICEWORK_CACHE', scratch())
  expect(matricesOf(await prepare(data, settings))).toEqual(matrices)
})

test('a key that looks like a speed copy stays the user’s', async () => {
  const data = writeFiles(scratch(), { 'a.wav': wavBytes(signal), 'sp0.9-a.wav': wavBytes(signal) })
  const { utterances } = await prepare(data, { speeds: [0.9, 1] })
  expect(new Set(utterances.map(({ key }) => key)).size).toBe(4)
  expect(utterances.find(({ key }) => key === 'sp0.9-a')).toMatchObject({ sourceKey: 'sp0.9-a', speed: 1 })
})

test('an empty transcript is one only over steady noise, or where it marks silence', async () => {
  const { utterances, notes } = await prepare(
    writeFiles(scratch(), {
      'hum.wav': wavBytes(signal),
      'hum.txt': '',
      'marked.wav': wavBytes(spoken()),
      'marked.txt': '<sil>',
      'speech.wav': wavBytes(spoken()),
      'speech.txt': '...\n',
    }),
  )
  expect(utterances.map(({ words }) => words)).toEqual([[], ['<sil>'], undefined])
  expect(notes).toEqual([expect.stringContaining('speech.wav')])
})

test('held-out sound stays out of training, under any name, and a shared key alone is no overlap', async () => {
  const root = writeFiles(scratch(), {
    'long.wav': wavBytes(spoken(1, 48_000)),
    'one.wav': wavBytes(spoken(2)),
    'copy.wav': wavBytes(spoken(2)),
    'train/wav.scp': 'long long.wav\none one.wav',
    'train/segments': 'cut long 0 1\nnext long 1.1 2\nsame one 0 -1\nkey long 2 3',
    'dev/wav.scp': 'long long.wav\ncopy copy.wav',
    'dev/segments': 'key long 0.2 1.2\nother copy 0 -1',
  })
  const corpus = { train: path.join(root, 'train'), dev: path.join(root, 'dev') }
  const features = FeatureConfig.parse({ normalizeBy: 'none' })
  const { train } = await prepareSets({ corpus, features })
  expect(train.skipped.map(({ key, cause }) => [key, cause.heldOutKey])).toEqual([
    ['cut', 'key'],
    ['same', 'other'],
  ])
  const all = await prepareSets({ corpus: { ...corpus, allowOverlap: true }, features })
  expect(all.train.utterances).toHaveLength(4)
  expect(matricesOf(train).get('key')).toEqual(matricesOf(all.train).get('key'))
})
