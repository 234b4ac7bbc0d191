import fs from 'node:fs'
import path from 'node:path'
import { gunzipSync } from 'node:zlib'
import { beforeAll, describe, expect, test } from 'vitest'
import { readCtm } from '../../electron/engine/formats/ctm.ts'
import { contiguousFrames, readMlf } from '../../electron/engine/formats/htk/mlf.ts'
import { openWordLattices } from '../../electron/engine/formats/lattice-files.ts'
import { writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { readSafetensors } from '../../electron/engine/formats/safetensors.ts'
import { readTextGrid, writeTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { openAligner } from '../../electron/engine/index.ts'
import { latticework, latticeworkJson } from '../support/cli.ts'
import { scratchFolders } from '../support/scratch.ts'
import { toneLexicon, toneUtterance, writeToneFolder } from '../support/tone-speech.ts'

const scratch = scratchFolders()
const root = scratch()
const at = (...parts) => path.join(root, ...parts)
const small = [
  'features.speeds=[1]',
  'model.layers=2',
  'model.width=48',
  'stages.*.minibatch.frames=200',
  'stages.*.optimizer.warmupSteps=5',
]
const train = (recipe, out, ...settings) => [
  'train',
  recipe,
  '--out',
  at(out),
  '--threads',
  1,
  '--set',
  `train=${at('train')}`,
  ...small,
  ...settings,
]
let unseen

beforeAll(() => {
  writeToneFolder(at('train'), 60, 1)
  writeToneFolder(at('dev'), 8, 2)
  unseen = writeToneFolder(at('test'), 8, 3)
  const { wav } = toneUtterance(1, ['ab'])
  writeFiles(root, {
    'lexicon.txt': toneLexicon,
    'train/speaker/unknown word.wav': wav,
    'train/speaker/unknown word.txt': 'ab dab dab',
    'train/speaker/crowded.wav': wav,
    'train/speaker/crowded.txt': 'bad '.repeat(40),
    'train/speaker/untold.wav': wav,
    'train/speaker/cut.wav': wav.subarray(0, 99),
  })
})

const transcripts = () => Object.fromEntries(Array.from(unseen, ([key, { words }]) => [key, words.join(' ')]))

describe('the hybrid recipe', () => {
  const command = train('hybrid', 'hybrid', `dev=${at('dev')}`, `lexicon=${at('lexicon.txt')}`, 'epochs=3')
  let summary
  beforeAll(() => (summary = latticeworkJson(command)))

  test('goes from a flat start to MMI, with an objective and an error rate on dev each epoch', () => {
    expect(summary.stages.map(({ criterion }) => criterion)).toEqual([
      'cross-entropy',
      'cross-entropy',
      'mmi',
    ])
    for (const { dev } of summary.stages.flatMap(({ epochs }) => epochs))
      expect(dev).toEqual({ objective: expect.any(Number), errorRate: expect.any(Number) })
    expect(summary.stages[2].dev).toMatchObject({ errors: 0, interval: [0, 0] })
  })

  test('lists each utterance that it cannot use once, and the missing words with their counts', () => {
    const { records } = latticeworkJson(['export', at('hybrid'), '--stage', 'mmi'])
    const [scored, skipped] = [true, false].map((wanted) =>
      fs
        .readFileSync(at('hybrid/records.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
        .filter(
          ({ stage, epoch, status }) => stage === 'mmi' && epoch === 1 && (status === 'scored') === wanted,
        ),
    )
    expect(scored).toHaveLength(61)
    expect(records.filter(({ dengamma }) => Number.isFinite(dengamma))).toHaveLength(3 * 61)
    expect(skipped.map(({ key, reason }) => `${key} ${reason}`).sort()).toEqual(
      [/^crowded .*no path fits/, /^cut .*ends early/, /^untold has no transcript/].map((reason) =>
        expect.stringMatching(reason),
      ),
    )
    expect(summary.notes).toContainEqual(expect.stringMatching(/1 word missing from the lexicon.* dab \(2\)/))
  })

  test('leaves lattices and alignments of equal length, which convert to a CNTK archive', () => {
    const stage = at('hybrid/stages/mmi')
    latticeworkJson(['convert', path.join(stage, 'train-lattices'), at('den.lats')])
    const frames = openWordLattices(at('den.lats.toc')).map(({ key, load }) => [
      key,
      load().nodeFrames.at(-1),
    ])
    expect(new Map(frames)).toEqual(
      new Map(readMlf(path.join(stage, 'train.mlf')).map((entry) => [entry.key, contiguousFrames(entry)])),
    )
  })

  test('decodes new recordings, and compares two stages', () => {
    const result = latticeworkJson([
      'decode',
      at('hybrid'),
      '--data',
      at('test'),
      '--baseline-stage',
      'flat-start',
    ])
    expect(result).toMatchObject({
      hypotheses: transcripts(),
      wer: 0,
      errors: 0,
      stage: 'mmi',
      baseline: { stage: 'flat-start' },
    })
    expect(result.words).toBe([...unseen.values()].flatMap(({ words }) => words).length)
  })

  test('decodes with another lexicon and language model, and without transcripts', () => {
    const folder = writeFiles(scratch(), {
      'data/x.wav': toneUtterance(5, ['cd', 'ab']).wav,
      lexicon: 'one a b\nwon a b\ntwo c d',
      lm: '\\data\\\n\\1-grams:\n-1 </s>\n-1 one\n-2 won\n-1 two -3\n\\2-grams:\n-0.1 two won\n\\end\\',
    })
    const result = latticeworkJson(
      ['decode', at('hybrid'), '--data', 'data', '--lexicon', 'lexicon', '--lm', 'lm'],
      { cwd: folder },
    )
    expect(result.hypotheses).toEqual({ x: 'two won' })
    expect(result).not.toHaveProperty('wer')
  })

  test('aligns words to their true times, alike in every format', () => {
    const out = scratch()
    for (const format of ['textgrid', 'ctm', 'mlf'])
      latticeworkJson(['align', at('hybrid'), '--data', at('test'), '--out', out, '--format', format])
    const ctm = new Map(readCtm(path.join(out, 'alignment.ctm')).map(({ key, words }) => [key, words]))
    const mlf = new Map(readMlf(path.join(out, 'alignment.mlf')).map(({ key, segments }) => [key, segments]))
    for (const [key, { words, starts, seconds }] of unseen) {
      const { duration, tiers } = readTextGrid(path.join(out, `${key}.TextGrid`))
      const [spoken, phones] = ['words', 'phones'].map((name) =>
        tiers.find((tier) => tier.name === name).intervals.filter(({ text }) => text),
      )
      expect([duration, spoken.map(({ text }) => text), phones.map(({ text }) => text)]).toEqual([
        seconds,
        words,
        [...words.join('')],
      ])
      spoken.forEach(({ start }, index) => expect(Math.abs(start - starts[index])).toBeLessThan(0.045))
      expect(ctm.get(key).map(({ start }) => start)).toEqual(spoken.map(({ start }) => start))
      const marked = mlf.get(key).filter(({ word }) => words.includes(word))
      spoken.forEach(({ start }, index) =>
        expect(Math.abs(start - marked[index].start / 100)).toBeLessThan(0.03),
      )
    }
  })

  test('packed into one file, names no path and aligns as the run does', () => {
    const out = scratch()
    const packed = path.join(out, 'tones.lwm')
    latticeworkJson(['pack', at('hybrid'), '--out', packed])
    const { metadata } = readSafetensors(packed)
    expect(gunzipSync(Buffer.from(metadata.description, 'base64')).toString()).not.toContain(root)
    const [ofRun, ofFile] = [at('hybrid'), packed].map((model, index) => {
      latticeworkJson([
        'align',
        model,
        '--data',
        at('test'),
        '--out',
        path.join(out, `${index}`),
        '--format',
        'csv',
      ])
      return fs.readFileSync(path.join(out, `${index}/alignment.csv`), 'utf8')
    })
    expect(ofFile).toBe(ofRun)
    expect(ofRun).toMatch(
      /^recording,speaker,word,word_start,word_end,phone,start,end,confidence\nu3\.0,speaker,/,
    )

    fs.truncateSync(packed, fs.statSync(packed).size - 1)
    const { status, stderr } = latticework(['align', packed, '--data', at('test'), '--out', out])
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/tones.lwm: is not a packed model, or is cut short/),
    ])
  })

  test('aligns segments and turns on the recording’s own time axis', () => {
    const { wav, starts, seconds } = toneUtterance(9, ['ab', 'cd', 'bad'])
    const split = starts[1] - 0.04
    const folder = writeFiles(scratch(), {
      'turns/talk.wav': wav,
      'kaldi/wav.scp': 'talk ../turns/talk.wav',
      'kaldi/segments': `one talk 0 ${split}\ntwo talk ${split} ${seconds}`,
      'kaldi/text': 'one ab\ntwo cd bad',
      'kaldi/utt2spk': 'one Ann\ntwo Bo',
    })
    const tiers = [
      { name: 'Ann', intervals: [{ start: 0, end: split, text: 'Ab!' }] },
      { name: 'Bo', intervals: [{ start: split, end: seconds, text: 'cd, bad' }] },
    ]
    writeTextGrid(path.join(folder, 'turns/talk.TextGrid'), { duration: seconds, tiers })
    const align = (data, out, ...flags) =>
      latticeworkJson(['align', at('hybrid'), '--data', data, '--out', out, ...flags], { cwd: folder })
    align('turns', 'a')
    align('kaldi', 'b', '--per-recording')
    align('kaldi', 'c', '--format', 'ctm')
    const grid = readTextGrid(path.join(folder, 'a/talk.TextGrid'))
    expect(grid.tiers.map(({ name }) => name)).toEqual([
      'Ann - words',
      'Ann - phones',
      'Bo - words',
      'Bo - phones',
    ])
    expect(grid.tiers[0].intervals.map(({ text }) => text).join('')).toBe('Ab')
    const { tiers: agreement } = latticeworkJson(['agree', 'a', 'b'], { cwd: folder })
    expect(agreement['Bo - phones']).toEqual({ boundaries: 10, meanMs: 0, medianMs: 0, within20Ms: 1 })
    const [{ key, words }] = readCtm(path.join(folder, 'c/alignment.ctm'))
    expect([key, ...words.map(({ start }) => start)]).toEqual([
      'talk',
      ...starts.map((start) => expect.closeTo(start, 1)),
    ])
  })

  test('from a program, aligns a stretch of checked words around a pinned boundary', async () => {
    const { wav, starts } = toneUtterance(9, ['ab', 'cd', 'bad'])
    const file = path.join(writeFiles(scratch(), { 'talk.wav': wav }), 'talk.wav')
    const aligner = await openAligner(at('hybrid'), { threads: 1 })
    const pin = { seconds: starts[1] + 0.0555, before: 'c', after: 'd' }
    const { words } = await aligner.alignStretch({ file, start: starts[1] - 0.05 }, 'CD, bad', [pin])
    aligner.close()
    expect(words.map(({ text, start }) => [text, start])).toEqual([
      ['CD', expect.closeTo(starts[1], 1)],
      ['bad', expect.closeTo(starts[2], 1)],
    ])
    expect(words[0].phones[1].start).toBe(pin.seconds)
  })

  test('when resumed in another place, redoes nothing and ends the same', () => {
    const moved = at('moved')
    fs.cpSync(at('hybrid'), moved, { recursive: true })
    const checkpoints = fs
      .readdirSync(path.join(moved, 'checkpoints'))
      .filter((name) => name.startsWith('stage3'))
      .sort()
    for (const name of checkpoints.slice(1)) fs.rmSync(path.join(moved, 'checkpoints', name))
    fs.rmSync(path.join(moved, 'stages/mmi/dev.json'))
    const made = [
      'features/train/features.htk',
      'gaussians.safetensors',
      'stages/mmi/train.mlf',
      'stages/mmi/train-lattices',
      'stages/cross-entropy/dev.json',
    ]
    const times = () => made.map((name) => fs.statSync(path.join(moved, name)).mtimeMs)
    const before = times()
    const resumed = latticeworkJson(['train', '--out', moved, '--resume', '--threads', 1])
    const figures = ({ stages }) =>
      stages.map(({ epochs, dev }) => [epochs.map(({ objective }) => objective), dev])
    expect(times()).toEqual(before)
    expect(figures(resumed)).toEqual(figures(summary))
  })

  test.each([
    ['a lexicon of other words', 'zoo z u', [], /has only 0 of the \d+ words/],
    [
      'lattices before any network',
      toneLexicon,
      ['stages.0.criterion.kind=smbr'],
      /Put a cross-entropy stage before it/,
    ],
  ])('refuses %s', (name, lexicon, settings, message) => {
    const folder = writeFiles(scratch(), { lexicon })
    const { status, stderr } = latticework(
      train('hybrid', name, `lexicon=${path.join(folder, 'lexicon')}`, ...settings),
    )
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)])
  })
})

test.each([
  ['characters, greedily', []],
  ['phones, through the lexicon', [`lexicon=${at('lexicon.txt')}`]],
])('the ctc recipe learns %s', (name, settings) => {
  latticeworkJson(
    train(
      'ctc',
      name,
      'epochs=15',
      'model.layers=4',
      'model.dilations=[1,1,2,4]',
      'features.specAugment=null',
      'stages.ctc.optimizer.rate=0.01',
      ...settings,
    ),
  )
  expect(latticeworkJson(['decode', at(name), '--data', at('test')]).hypotheses).toEqual(transcripts())
  const out = scratch()
  latticeworkJson(['align', at(name), '--data', at('test'), '--out', out, '--format', 'ctm'])
  for (const { key, words } of readCtm(path.join(out, 'alignment.ctm')))
    words.forEach(({ start }, index) =>
      expect(Math.abs(start - unseen.get(key).starts[index])).toBeLessThan(0.2),
    )
})
