import { beforeAll, expect, it } from 'vitest'
import { testFolders } from '../../electron/engine/formats/testing/files.ts'
import { wavBytes } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { readTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { openAligner } from '../../electron/engine/stages/aligner/aligner.ts'
import { decodeCorpus } from '../../electron/engine/stages/models/decode-corpus.ts'
import { latticeworkJson } from '../support/cli.ts'
import { toneModelBytes, writeToneModel } from '../support/tone-model.ts'
import { toneLexicon, toneUtterance, writeToneFolder } from '../support/tone-speech.ts'

const newFolder = testFolders()
const { at, put } = newFolder()
const use = { model: at('model/model.onnx'), data: at('data'), device: 'cpu', threads: 1 }
beforeAll(() => {
  writeToneModel(at('model'))
  writeToneFolder(at('data'), 4, 1)
})

it('decodes with no flag, and counts the words of recordings that it cannot use', () => {
  const { at: inBroken, put: putBroken } = newFolder()
  const said = [...writeToneFolder(inBroken('.'), 2, 2).values()].flatMap(({ words }) => words)
  putBroken('speaker/cut.wav', 'RIFF')
  putBroken('speaker/short.wav', wavBytes(Int16Array.of(1, 900, -900)))
  for (const key of ['cut', 'short']) putBroken(`speaker/${key}.txt`, 'ab cd')
  const { words, errors, skipped } = latticeworkJson([
    'decode',
    at('model'),
    '--data',
    inBroken('.'),
    '--threads',
    2,
  ])
  expect([words, errors]).toEqual([said.length + 4, 4])
  expect(skipped.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('cut.wav'),
    expect.stringContaining('lasts 0.00 s'),
  ])
})

it('searches among the words of a lexicon, whose phones need not be its tokens', async () => {
  expect((await decodeCorpus({ ...use, lexicon: put('lexicon', toneLexicon) })).errorRate.errors).toBe(0)
})

it('aligns a recording that goes through in chunks, with every word in its place', () => {
  const { words, starts, seconds, wav } = toneUtterance(
    3,
    Array.from({ length: 130 }, (_, at) => ['bad', 'ca', 'ab'][at % 3]),
  )
  expect(seconds).toBeGreaterThan(45)
  put('long/talk.wav', wav)
  put('long/talk.txt', words.join(' '))
  latticeworkJson(['align', use.model, '--data', at('long'), '--out', at('aligned')])
  const found = readTextGrid(at('aligned/talk.TextGrid')).tiers[0].intervals.filter(({ text }) => text)
  expect(found.map(({ text }) => text.toLowerCase())).toEqual(words)
  expect(Math.max(...found.map(({ start }, word) => Math.abs(start - starts[word])))).toBeLessThan(0.025)
})

it('aligns one recording of a folder, and a stretch of it, as the window asks', async () => {
  const { words, starts, wav } = toneUtterance(9, ['ab', 'cd', 'bad'])
  const file = put('several/one.wav', wav)
  put('several/one.txt', words.join(' '))
  writeToneFolder(at('several'), 2, 3)
  const aligner = await openAligner(use.model, { threads: 1 })
  const names = []
  for await (const { recording } of (await aligner.alignCorpus(at('several'), { files: [file] })).recordings)
    names.push(recording)
  const stretch = await aligner.alignStretch({ file, start: starts[1] - 0.05 }, 'cd bad')
  aligner.close()
  expect(names).toEqual(['one'])
  expect(stretch.words.map(({ text, start }) => [text, start])).toEqual([
    ['cd', expect.closeTo(starts[1], 1)],
    ['bad', expect.closeTo(starts[2], 1)],
  ])
})

it.each([
  ['no tokens', toneModelBytes(), undefined, /no vocab\.json.*--tokens/],
  ['too few tokens', toneModelBytes(), 'A\nB\n', /has 2 tokens, but the scores have 6 classes/],
  ['no blank', toneModelBytes(), '-\n|\nA\nB\nC\nD\n', /--blank/],
  [
    'a fixed length',
    toneModelBytes({ samples: 16_000 }),
    undefined,
    /input_values: float32\[1, 16000\].*any length/,
  ],
  ['a state', toneModelBytes({ extraInput: 'cache' }), undefined, /needs the input "cache"/],
  ['half its bytes', toneModelBytes().subarray(0, 5000), undefined, /cannot load/],
])('refuses a model with %s', async (_, bytes, tokens, message) => {
  const folder = newFolder()
  if (tokens) folder.put('tokens.txt', tokens)
  await expect(decodeCorpus({ ...use, model: folder.put('model.onnx', bytes) })).rejects.toThrow(message)
})

it('takes back a CTC model of our own, which then has the losses that its run has', () => {
  const job = {
    threads: 1,
    corpus: { train: at('data') },
    model: { kind: 'tdnn', layers: 1, width: 16, subsampling: 2 },
    stages: [{ name: 'ctc', criterion: { kind: 'ctc' }, epochs: 1 }],
  }
  latticeworkJson(['train', put('job.yaml', JSON.stringify(job)), '--out', at('run')])
  latticeworkJson(['onnx', at('run'), '--out', at('ours.onnx')])
  const [ofRun, ofFile] = ['run', 'ours.onnx'].map(
    (model) => latticeworkJson(['score', 'model', at(model), '--data', at('data')]).utterances,
  )
  expect(ofFile).toEqual(
    ofRun.map((utterance) => ({
      ...utterance,
      loss: expect.closeTo(utterance.loss, 2),
      objective: expect.any(Number),
    })),
  )
  expect(ofRun.filter(({ loss }) => loss > 0)).toHaveLength(4)
})
