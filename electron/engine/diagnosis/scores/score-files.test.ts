import fs from 'node:fs'
import path from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { openDevice } from '../../backend/device.ts'
import { guardOutputs } from '../../formats/io/guard.ts'
import { loadMatrix, openMatrices } from '../../formats/matrix-files.ts'
import { writeNpyMatrix } from '../../formats/npy.ts'
import { testSignal, wavBytes } from '../../formats/speech/testing/recordings.ts'
import { testFolders } from '../../formats/testing/files.ts'
import { CriterionConfig } from '../../schema/job/criterion.ts'
import { scoreFiles } from './score-files.ts'
import { openStoredRun } from './stored-run.ts'

const device = openDevice({ device: 'cpu', threads: 1 })
afterAll(() => device.close())
const newFolder = testFolders()

/** A folder of dumps in which a model says `said`, each label for a frame and then three blanks. */
function dumps({
  said,
  blank = 0,
  classes = 4,
  tokens = '<blk>\n|\na\nb\n',
  text,
  value = (logit) => logit,
}) {
  const { at, put } = newFolder()
  for (const [key, labels] of Object.entries(said)) {
    const best = labels.flatMap((label) => [label, blank, blank, blank])
    const data = new Float32Array(best.length * classes).map((_, cell) =>
      value(cell % classes === best[Math.floor(cell / classes)] ? 0 : -15),
    )
    writeNpyMatrix(at(`dumps/${key}.npy`), { rows: best.length, cols: classes, data })
  }
  const corpus = { features: at('dumps'), tokens: put('tokens', tokens), transcripts: put('text', text) }
  const score = ({ blank: asked, ...rest } = {}) =>
    scoreFiles(device, { corpus, criterion: CriterionConfig.parse({ kind: 'ctc', blank: asked }), ...rest })
  return { at, put, corpus, score }
}
const nearZero = { objective: expect.closeTo(0, 3) }
const abab = { said: { u: [2, 3, 1, 2, 3] }, text: 'u Ab, ab.\n' }

test.each(['u ab ba', 'u ▁a b ▁ b a'])('a perfect word-piece utterance has no loss: %s', (text) => {
  const tokens = ['<blk>', '▁ab', '▁ba', '▁a', 'b', 'a', '▁', '#0']
    .map((token, id) => `${token} ${id}\n`)
    .join('')
  const { score, at } = dumps({ said: { u: [3, 4, 6, 4, 5] }, classes: 7, tokens, text })
  expect(score({ out: at('out') }).results).toMatchObject([nearZero])
  const run = openStoredRun(at('out'))
  expect(run.load('u').words).toEqual(['ab', 'ba'])
  expect(run.load('u', { words: ['ab'] }).supervision.target.wordOfLabel.every((word) => word === 0)).toBe(
    true,
  )
})

test('probabilities are not taken for logits, then or later', () => {
  const { score, at } = dumps({ ...abab, value: Math.exp })
  expect(score({ out: at('out') })).toMatchObject({
    results: [nearZero],
    notes: expect.arrayContaining([expect.stringMatching(/probabilities/)]),
  })
  expect(openStoredRun(at('out')).load('u').scores.data[0]).toBeCloseTo(-15)
  expect(score({ values: 'logits' }).results[0].objective).toBeLessThan(-5)
})

test.each([
  ['unnamed and first', abab, '-\n|\na\nb\n', 0],
  ['left out and first', abab, '|\na\nb\n', 0],
  ['left out and last', { ...abab, said: { u: [1, 2, 0, 1, 2] } }, '|\na\nb\n', 3],
  ['not the padding token', { ...abab, classes: 5 }, '<s>\n|\na\nb\n<pad>\n', 0],
  ['in a vocab.json', abab, '{"A": 2, "B": 3, "|": 1, "<pad>": 0}', 0],
])('the scores show the blank: %s', (_, utterance, tokens, blank) => {
  const { score, at } = dumps({ ...utterance, tokens, blank })
  expect(score({ out: at('out') }).results).toMatchObject([nearZero])
  expect(openStoredRun(at('out')).blank).toBe(blank)
})

test('a blank that the scores do not show is asked for, and one that they refute is named', () => {
  expect(dumps({ ...abab, tokens: '|\na\nb\n', value: () => 0 }).score).toThrow(/--blank/)
  expect(dumps({ ...abab, classes: 5, tokens: '-\n|\na\nb\nc\n' }).score({ blank: 4 }).notes).toEqual([
    expect.stringContaining('use class 0 as their blank, not 4'),
  ])
})

test('the recordings give the frame rate, and show a wrong one and a recording of something else', () => {
  const said = { u: [2, 3, 1, 2, 3], v: [2, 3, 1, 2, 3], w: [2, 3, 1, 2, 3] }
  const { score, at, put } = dumps({ said, text: 'u ab ab\nv ab ab\nw ab ab\n' })
  for (const key of ['u', 'v']) put(`audio/${key}.wav`, wavBytes(testSignal(13_500)))
  const request = { audio: at('audio'), out: at('out') }
  put('audio/w.wav', wavBytes(testSignal(40_000)))
  expect(() => score({ ...request, frameSeconds: 0.01 })).toThrow(/about 42.2 ms, not 10 ms/)
  expect(score(request).notes).toEqual([
    expect.stringContaining('40 ms'),
    expect.stringMatching(/1 of 3 .*"w"/),
  ])
  const run = openStoredRun(at('out'))
  expect(run.clock.shiftSeconds).toBe(0.04)
  expect([run.load('u').notes, run.load('w').notes]).toEqual([[], [expect.stringContaining('lasts 2.50 s')]])
  score({ ...request, audio: at('audio/v.wav') })
  expect(['u', 'v'].map((key) => openStoredRun(at('out')).load(key).audio?.recording)).toEqual([
    undefined,
    'v',
  ])
})

test('a folder’s own files are not replaced', () => {
  const { score, at, put } = dumps(abab)
  put('out/status.json', 'mine')
  expect(() => guardOutputs({}, () => score({ out: at('out') }))).toThrow(/status\.json.*--force/)
  expect(fs.readdirSync(at('out'))).toEqual(['status.json'])
})

test.each(['stored', 'deflated'])('an npz that NumPy %s opens by key', (kind) => {
  const { entries, unreadable } = openMatrices(
    path.join(import.meta.dirname, `../../formats/testing/${kind}.npz`),
  )
  expect(entries.map((entry) => [entry.key, loadMatrix(entry)])).toEqual([
    ['u/1', { rows: 2, cols: 3, data: Float32Array.of(0, 1, 2, 3, 4, 5) }],
  ])
  expect(unreadable).toMatchObject([{ key: 'b', reason: expect.stringContaining('(2, 2, 2)') }])
})

test('PyTorch’s own files get the way to save them', () => {
  const { at, put } = newFolder()
  const file = put('dumps/u.pt', `PK\x03\x04${'\0'.repeat(26)}u/data.pkl`)
  for (const named of [file, at('dumps')]) expect(() => openMatrices(named)).toThrow(/u\.pt: .*numpy\.save/)
})
