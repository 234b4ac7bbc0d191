import fs from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { loadMatrix, openMatrices } from '../../formats/matrix-files.ts'
import { testSignal, wavBytes, writeFiles } from '../../formats/speech/testing/recordings.ts'
import { readTranscripts } from '../../formats/transcripts.ts'
import { FeatureConfig } from '../../schema/job/features.ts'
import { computeFeatures } from '../../features/mel.ts'
import { prepareFeatures } from './prepare.ts'

const scratch = scratchFolders()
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

test('the archive holds each segment’s features, with its transcript and its place in the audio', () => {
  const prepared = prepare(segmented(), { normalizeBy: 'none' })
  const audio = { sampleRate: 16_000, samples: Float32Array.from(signal.subarray(4800, 9600)) }
  expect(matricesOf(prepared).get('b')).toEqual(computeFeatures(audio, FeatureConfig.parse({})))
  expect(readTranscripts(prepared.transcripts).map(({ words }) => words)).toEqual([['one'], ['two', 'words']])
  expect(prepared.utterances[2]).toMatchObject({ key: 'c', start: 0.6, end: 1, frames: 38 })
})

test('normalisation is by speaker or by utterance', () => {
  const standard = [expect.closeTo(0, 4), expect.closeTo(1, 4)]
  const bySpeaker = matricesOf(prepare(segmented()))
  expect(momentsOfFirstColumn(bySpeaker.get('a'), bySpeaker.get('b'))).toEqual(standard)
  expect(momentsOfFirstColumn(bySpeaker.get('c'))).toEqual(standard)
  expect(momentsOfFirstColumn(bySpeaker.get('a'))[0]).toBeLessThan(-0.5)
  expect(
    momentsOfFirstColumn(matricesOf(prepare(segmented(), { normalizeBy: 'utterance' })).get('a')),
  ).toEqual(standard)
})

test('each speed gives a copy under its own key', () => {
  const data = writeFiles(scratch(), { 'a b.1=x.wav': wavBytes(signal), 'a b.1=x.txt': 'one' })
  const prepared = prepare(data, { speeds: [0.9, 1] })
  expect([...matricesOf(prepared)].map(([key, { rows }]) => [key, rows])).toEqual([
    ['sp0.9-a%20b.1=x', 109],
    ['a%20b.1=x', 98],
  ])
  expect(readTranscripts(prepared.transcripts).map(({ key }) => key)).toEqual([
    'sp0.9-a%20b.1=x',
    'a%20b.1=x',
  ])
})

test('a bad recording is skipped with its reason, and only all of them are an error', () => {
  const bad = {
    'cut.wav': wavBytes(signal).subarray(0, 999),
    'nan.wav': wavBytes(new Float32Array(999).fill(NaN), { tag: 3, bits: 32 }),
    'short.wav': wavBytes(signal.subarray(0, 399)),
  }
  const { utterances, skipped, notes } = prepare(
    writeFiles(scratch(), { ...bad, 'good.wav': wavBytes(signal, { sampleRate: 8000 }) }),
  )
  expect(utterances.map(({ key }) => key)).toEqual(['good'])
  expect(skipped.map(({ reason }) => /ends early|NaN|shorter/.exec(reason)[0])).toEqual([
    'ends early',
    'NaN',
    'shorter',
  ])
  expect(notes).toEqual([expect.stringContaining('8000 Hz were resampled')])
  expect(() => prepare(writeFiles(scratch(), bad))).toThrow(/none of the recordings/)
})

test('work is redone only if the input or the settings changed, or it was stopped', () => {
  const [data, out] = [segmented(), scratch()]
  const works = (settings) => {
    const onProgress = vi.fn()
    prepare(data, settings, { out, onProgress })
    return onProgress.mock.calls.length > 0
  }
  expect([works({}), works({}), works({ specAugment: {} }), works({ bins: 30 })]).toEqual([
    true,
    false,
    false,
    true,
  ])
  fs.writeFileSync(path.join(data, 'r.wav'), wavBytes(testSignal(17_000)))
  expect([works({ bins: 30 }), works({ bins: 30 })]).toEqual([true, false])
  const stop = () => {
    throw new Error('stopped')
  }
  expect(() => prepare(data, {}, { out, onProgress: stop })).toThrow('stopped')
  expect(fs.readdirSync(out).filter((name) => name.endsWith('.tmp'))).toEqual([])
  expect(works({})).toBe(true)
})
