import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { writeHtkFeatures } from '../formats/htk/features.ts'
import { kaldiArchiveWriter } from '../formats/matrix-writer.ts'
import { intVectorArchive } from '../formats/testing/kaldi-bytes.ts'
import { SpecAugmentConfig } from '../schema/job/features.ts'
import { openCorpus } from './corpus.ts'
import { openReader } from '../batching/open-reader.ts'
import { closePages, createPages, getRecord, putRecord } from './index/page-store.ts'
import { heldOutRequest } from './requests.ts'
import {
  open,
  readEpoch,
  writeCorpus,
  writeFeatures,
  writeLabels,
  writeLines,
} from './testing/corpus-files.ts'
import { minibatchOf } from '../batching/whole-minibatch.ts'
import { encodeHtkFeatures } from '../formats/htk/features.ts'

const newFolder = scratchFolders()
const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ key, reason }) => [key, reason]))
const readOne = async (corpus, request = {}) =>
  (
    await readEpoch(
      openReader(corpus, { worker: false }),
      { mode: 'utterances', utterances: 1 },
      { inOrder: true, ...request },
    )
  ).minibatches[0]

describe('matching features with labels', () => {
  test('trims small differences, and skips the rest with their reasons', () => {
    const files = writeCorpus(newFolder(), [9, 9, 9, 9, 9, 1, 30], {
      labelLengths: [7, 11, 12, null, 0, 1, 30],
    })
    const corpus = open(files, { maxUtteranceFrames: 20, maxSkippedShare: 1 }, { wholeUtterances: true })
    expect(corpus.utterances).toEqual([
      { key: 'u0', frames: 7 },
      { key: 'u1', frames: 9 },
      { key: 'u5', frames: 1 },
    ])
    expect(reasons(corpus)).toEqual({
      u2: 'has 9 frames of features but 12 of labels',
      u3: 'has no labels',
      u4: 'has empty labels',
      u6: 'is longer than reader.maxUtteranceFrames, 20',
    })
    expect(corpus.notes).toEqual([expect.stringContaining('2 utterances trimmed')])
    expect(corpus.load('u0').features[0].rows).toBe(7)
    expect([...corpus.load('u1').labels[0]]).toEqual([1, 1, 1, 2, 2, 2, 3, 3, 3])
    expect(() => corpus.load('u3')).toThrow('"u3" has no labels')
    expect(() => open(files, { maxSkippedShare: 0.4 })).toThrow('3 of 7 utterances cannot be used')
    expect(reasons(open(files, { lengthTolerance: 0, maxSkippedShare: 1 })).u0).toContain('but 7 of labels')
  })

  test('a constant ratio points to the frame shift, which can be set', () => {
    const files = writeCorpus(newFolder(), [10, 21, 33], { labelLengths: [30, 62, 100] })
    expect(() => open(files)).toThrow(/0.33 times as many frames.*frame shifts/)
    expect(open(files, { frameShiftMs: 30 }).utterances).toHaveLength(3)
  })

  test('keys match through folders and dots, and no match at all shows a key from each side', () => {
    expect(open(writeCorpus(newFolder(), [4, 5], { key: (u) => `d.x/u${u}` })).skipped).toEqual([])
    expect(() => open(writeCorpus(newFolder(), [4, 5], { key: (u) => `v${u}` }))).toThrow(
      /labels.mlf: 0 of 2 matched.*"v0".*"u0"/,
    )
  })

  test('keys and words that mean something to JavaScript stay text', () => {
    const folder = newFolder()
    const features = writeFeatures(folder, [20], { key: () => '__proto__' })
    const transcripts = writeLines(folder, 'text', ['__proto__ constructor <b>'])
    const corpus = open({ features, transcripts, verbatim: true }, {}, { needs: 'ctc-transcripts' })
    expect(corpus.load('__proto__').words).toEqual(['constructor', '<b>'])
  })

  test.each([
    [
      'a label outside the list',
      (folder) => ({ states: writeLines(folder, 'few', ['s0']) }),
      /labels.mlf:4: the label "s1"/,
    ],
    [
      'a class past the count',
      (folder) => ({
        states: undefined,
        classes: 2,
        labels: writeLines(folder, 'n.mlf', ['#!MLF!#', '"u0.lab"', '0 4 x 2', '.']),
      }),
      /n.mlf:3: .*class 2/,
    ],
    [
      'a range past the archive',
      (folder) => ({
        features: writeLines(folder, 'bad.scp', ['u0=.../feats.htk[0,3]', 'u1=.../feats.htk[4,9]']),
      }),
      /bad.scp:2: .*\[4,9\]/,
    ],
    ['an unknown key', () => ({ lables: 'x' }), /lables/],
    [
      'a stream name used twice',
      (folder) => ({ extraInputs: [{ name: 'labels', features: folder }] }),
      /Two streams are named "labels"/,
    ],
    ['a unigram without word marks', (folder) => ({ unigram: writeUnigram(folder) }), /"u0" marks no words/],
  ])('refuses %s', (_, change, message) => {
    const folder = newFolder()
    const files = writeCorpus(folder, [4, 5])
    expect(() => openCorpus({ corpus: { ...files, ...change(folder) }, needs: 'frame-labels' })).toThrow(
      message,
    )
  })

  test.each([
    [{ cols: 3 }, /3 values a frame/],
    [{ period: 50000 }, /USER every 5 ms/],
    [{ kindCode: 6 }, /MFCC every 10 ms/],
  ])('refuses a stream whose files differ: %o', ({ cols = 2, ...options }, message) => {
    const folder = newFolder()
    writeHtkFeatures(path.join(folder, 'a.htk'), { rows: 1, cols: 2, data: new Float32Array(2) })
    writeHtkFeatures(path.join(folder, 'b.htk'), { rows: 1, cols, data: new Float32Array(cols) }, options)
    expect(() =>
      open({ features: writeLines(folder, 'scp', ['a.htk', 'b.htk']) }, {}, { needs: 'nothing' }),
    ).toThrow(message)
  })
})

function writeUnigram(folder) {
  return writeLines(folder, 'lm', [
    '\\data\\',
    'ngram 1=2',
    '\\1-grams:',
    '-1 !sent_start',
    '-1 hi',
    '\\end\\',
  ])
}

describe('sources', () => {
  test('a Kaldi archive and alignments, zipped or listed, read as HTK’s files do', async () => {
    const folder = newFolder()
    const htk = open(writeCorpus(folder, [4, 8]))
    const [archive, scp, labels] = ['feats.ark', 'kaldi.scp', 'ali.ark'].map((name) =>
      path.join(folder, name),
    )
    const writer = kaldiArchiveWriter(archive, { scp })
    for (const { key } of htk.utterances) writer.add(key, htk.load(key).features[0])
    writer.commit()
    fs.writeFileSync(
      labels,
      intVectorArchive(htk.utterances.map(({ key }) => [key, htk.load(key).labels[0]])),
    )
    fs.writeFileSync(`${archive}.gz`, zlib.gzipSync(fs.readFileSync(archive)))
    const read = (corpus) => readEpoch(openReader(corpus, { worker: false }), { mode: 'frames', frames: 5 })
    for (const features of [archive, scp, `${archive}.gz`])
      expect(await read(open({ features, labels }))).toEqual(await read(htk))
  })

  test('a prefix goes before each path, and labels may come in several files', () => {
    const [data, lists] = [newFolder(), newFolder()]
    const { states } = writeCorpus(data, [4, 5])
    const labelFiles = writeLines(lists, 'mlfs', [
      writeLabels(lists, [4], 'a.mlf'),
      writeLabels(lists, [null, 5], 'b.mlf'),
    ])
    const features = writeLines(lists, 'scp', ['u0=feats.htk[0,3]', 'u1=feats.htk[4,8]'])
    expect(open({ features, featurePrefix: data, labelFiles, states }).frames).toBe(9)
  })

  test('dim implies a symmetric context, or is refused', () => {
    const files = writeCorpus(newFolder(), [4])
    expect(open(files, { dim: 10 }).inputs[0]).toMatchObject({ dim: 10, frameDim: 2, context: [2, 2] })
    expect(() => open(files, { dim: 8 })).toThrow('odd multiple')
    expect(() => open(files, { dim: 10, context: [1, 1] })).toThrow('3 stacked frames make 6')
  })

  test('phones and words come from the marks, and the unigram renames the first silence', () => {
    const folder = newFolder()
    const labels = writeLines(folder, 'marked', [
      '#!MLF!#',
      '"u0.lab"',
      '0 2 s0 0 sil 0 !silence',
      '2 3 s1 0 h 0 hi',
      '3 5 s2 0',
      '5 6 s3 0 ay 0',
      '.',
    ])
    const utterance = open({ ...writeCorpus(folder, [6]), labels, unigram: writeUnigram(folder) }).load('u0')
    expect(utterance.words).toEqual(['!sent_start', 'hi'])
    expect(utterance.segments.phones.map(Object.values)).toEqual([
      ['sil', 0, 2],
      ['h', 2, 3],
      ['ay', 5, 1],
    ])
    expect(utterance.segments.words[1]).toEqual({ name: 'hi', firstFrame: 2, frames: 4 })
  })

  test('held-out features take the training set’s classes', () => {
    const folder = newFolder()
    const corpus = {
      features: writeFeatures(folder, [9]),
      transcripts: writeLines(folder, 'text', ['u0 cab']),
      devFeatures: writeFeatures(folder, [8, 9], { name: 'dev' }),
      devTranscripts: writeLines(folder, 'dev.text', ['u0 c', 'u1 z']),
    }
    const heldOut = openCorpus(heldOutRequest(open(corpus, {}, { needs: 'ctc-transcripts' })))
    expect([...heldOut.load('u0').target.labels]).toEqual([2])
    expect(reasons(heldOut)).toEqual({ u1: 'has "z", which is not among the tokens' })
    expect(heldOutRequest(open(writeCorpus(folder, [3])))).toBeNull()
  })

  test('corrections exclude, replace words and move boundaries', () => {
    const folder = newFolder()
    const utterances = [
      { key: 'u0', excluded: true },
      { key: 'u1', words: ['new'], boundaries: [{ from: 0.03, to: 0.01 }] },
      { key: 'u2', boundaries: [{ from: 0.03, to: 0.06 }] },
    ]
    const corrections = writeLines(folder, 'corrections.json', [JSON.stringify({ version: 1, utterances })])
    const corpus = open({ ...writeCorpus(folder, [6, 6, 6]), corrections })
    expect(reasons(corpus)).toEqual({
      u0: expect.stringContaining('excluded'),
      u2: expect.stringContaining('no frame'),
    })
    expect(corpus.load('u1')).toMatchObject({ words: ['new'], reference: Int32Array.of(1, 2, 2, 2, 2, 2) })
  })

  test('records that overflow memory go to a page file that has no name', () => {
    const folder = newFolder()
    const pages = createPages(folder, 16)
    const records = [3, 0, 11, 40, 15, 1, 7].map((length, seed) =>
      Int32Array.from({ length }, (_, at) => seed * 100 - at),
    )
    const addresses = records.map((record) => putRecord(pages, record))
    expect(addresses.map((address) => getRecord(pages, address))).toEqual(records)
    expect([pages.onDisk > 0, pages.inMemory > 0, fs.readdirSync(folder)]).toEqual([true, true, []])
    closePages(pages)
  })
})

test('held-out features are not trained on, under another key or in another archive', () => {
  const folder = newFolder()
  const files = writeCorpus(folder, [3, 4, 5])
  writeFeatures(folder, [4, 5], { name: 'copy', frame: (u, t) => [1 + 9 * u, t] })
  const devFeatures = writeLines(folder, 'dev.scp', [
    'x.mfc=.../feats.htk[0,2]',
    'u1.mfc=.../copy.htk[0,3]',
    'u2.mfc=.../copy.htk[4,8]',
  ])
  const { utterances, skipped } = open({ ...files, devFeatures }, { maxSkippedShare: 1 })
  expect([utterances.map(({ key }) => key), skipped.map(({ cause }) => cause.heldOutKey)]).toEqual([
    ['u2'],
    ['x', 'u1'],
  ])
  expect(open({ ...files, devFeatures, allowOverlap: true }).skipped).toEqual([])
})

test('features whose checksum is wrong are skipped', () => {
  const folder = newFolder()
  const bytes = encodeHtkFeatures({ rows: 3, cols: 1, data: Float32Array.of(1, 2, 3) }, { checksum: true })
  fs.writeFileSync(path.join(folder, 'u0.htk'), bytes)
  fs.writeFileSync(path.join(folder, 'u1.htk'), bytes.with(14, 1))
  const corpus = open({
    ...writeCorpus(folder, [3, 3]),
    features: writeLines(folder, 'scp', ['u0.htk', 'u1.htk']),
  })
  expect(corpus.load('u0').frames).toBe(3)
  expect(() => corpus.load('u1')).toThrow(/u1.htk, whose checksum is wrong/)
})

describe('several streams', () => {
  test('lists in different folders pair by name, whatever their order', () => {
    const folder = newFolder()
    const features = writeFeatures(folder, [4, 3], { name: 'plp', key: (u) => `plp/u${1 - u}` })
    const main = writeCorpus(folder, [3, 4], { key: (u) => `mfc/u${u}` })
    const corpus = open({ ...main, extraInputs: [{ name: 'plp', features }] })
    expect(corpus.load('mfc/u0').features[1].data[0]).toBe(1)
  })

  test('an i-vector is repeated, and streams pair by key or, if asked, by line', async () => {
    const folder = newFolder()
    const extraInputs = [
      {
        name: 'speaker',
        features: writeFeatures(folder, [1, 1], {
          name: 'iv',
          key: (u) => `u${1 - u}`,
          frame: (u) => [10 + u],
        }),
        expandToUtterance: true,
      },
      {
        name: 'pitch',
        features: writeFeatures(folder, [3, 4], { name: 'f0', key: (u) => `p${u}`, frame: (_, t) => [t] }),
        context: [1, 0],
        pairByLine: true,
      },
    ]
    const corpus = open({ ...writeCorpus(folder, [3, 4]), extraInputs })
    expect((await readOne(corpus)).features).toMatchObject({
      speaker: [11, 11, 11],
      pitch: [0, 0, 0, 1, 1, 2],
    })
    expect(corpus.featureStatistics('speaker').mean[0]).toBeCloseTo((3 * 11 + 4 * 10) / 7, 12)
    expect(() => corpus.featureStatistics('other')).toThrow('no stream "other"')

    const refuse = (input) => expect(() => open({ ...writeCorpus(folder, [3, 4]), extraInputs: [input] }))
    refuse({ ...extraInputs[0], context: [1, 1] }).toThrow('both expandToUtterance and a context')
    refuse({ ...extraInputs[1], context: [0, 0], expandToUtterance: true }).toThrow('needs exactly one')
    refuse({ ...extraInputs[1], pairByLine: false }).toThrow(/0 of 2 matched.*set pairByLine/)
    refuse({ name: 'short', features: writeFeatures(folder, [3], { name: 'one', key: () => 'x' }) }).toThrow(
      '1 lines cannot be paired with 2',
    )
  })

  test('a second task has its own classes, and a map turns labels into target vectors', async () => {
    const folder = newFolder()
    const labels = writeLines(folder, 'voicing.mlf', ['#!MLF!#', '"u0.lab"', '0 1 on', '1 3 off', '.'])
    const states = writeLines(folder, 'voicing', ['off', 'on'])
    const labelTargets = writeLines(folder, 'map', ['off 100', 'on 011'])
    const corpus = open({
      ...writeCorpus(folder, [3]),
      extraLabels: [{ name: 'voicing', labels, states, labelTargets, weight: 0.5 }],
    })
    expect(corpus.labelStreams[1]).toMatchObject({
      name: 'voicing',
      classNames: ['off', 'on'],
      count: 2,
      weight: 0.5,
    })
    expect((await readOne(corpus)).labels).toEqual({
      labels: { classes: [0, 0, 0] },
      voicing: { classes: [1, 0, 0], dense: [0, 1, 1, 1, 0, 0, 1, 0, 0] },
    })
  })

  test('label matrices are one-hot, with 2 at boundaries if asked', async () => {
    const files = writeCorpus(newFolder(), [4])
    expect((await readOne(open(files), { labelMatrix: 'dense' })).labels.labels.dense.join('')).toBe(
      '10000100001000001000',
    )
    const marked = open(files, { markBoundaries: true })
    expect((await readOne(marked, { labelMatrix: 'sparse' })).labels.labels.sparse).toMatchObject({
      values: [2, 1, 1, 2],
      indices: [0, 0, 0, 1],
    })
    await expect(readEpoch(openReader(marked, { worker: false }), { mode: 'frames' })).rejects.toThrow(
      'no boundaries to mark',
    )
  })

  test('masks change with the epoch, and leave the corpus as it was', async () => {
    const corpus = open(
      writeCorpus(newFolder(), [200], { frame: (_, t) => Array.from({ length: 20 }, (_, at) => t * at) }),
    )
    const reader = openReader(corpus, { worker: false })
    const read = async (request) =>
      (await readEpoch(reader, { mode: 'utterances' }, request)).minibatches[0].features.features
    const specAugment = SpecAugmentConfig.parse({})
    const [first, second, again, plain] = [
      await read({ specAugment }),
      await read({ specAugment, epoch: 2 }),
      await read({ specAugment }),
      await read({}),
    ]
    expect(again).toEqual(first)
    expect(second).not.toEqual(first)
    expect(plain).toEqual([...minibatchOf(corpus, ['u0']).features.features])
    expect(plain).not.toEqual(first)
  })
})

describe('statistics', () => {
  test('equal those of the stacked frames, short utterances and large means included', () => {
    const frame = (u, t) => [1e4 + Math.sin(7 * u + t), t * t, 3]
    const corpus = open(writeCorpus(newFolder(), [1, 2, 9, 30], { frame }), { context: [3, 2] })
    const rows = corpus.utterances.flatMap(({ key, frames }) => {
      const values = minibatchOf(corpus, [key], 'float64').features.features
      return Array.from({ length: frames }, (_, t) => values.slice(18 * t, 18 * t + 18))
    })
    const average = (of) => rows.reduce((sum, row) => sum + of(row), 0) / rows.length
    const { mean, inverseDeviation } = corpus.featureStatistics()
    for (let at = 0; at < 18; at++) {
      const centre = average((row) => row[at])
      expect(mean[at]).toBeCloseTo(centre, 9)
      expect(
        inverseDeviation[at] *
          Math.sqrt(
            Math.max(
              average((row) => (row[at] - centre) ** 2),
              1e-10,
            ),
          ),
      ).toBeCloseTo(1, 9)
    }
  })

  test('a sample is spread over the corpus, and passes over NaN', () => {
    const files = writeCorpus(newFolder(), Array(100).fill(10), { frame: (u) => [u === 0 ? NaN : u] })
    expect(open(files).featureStatistics().mean[0]).toBeCloseTo(50, 9)
    expect(open(files, { statisticsFrames: 100 }).featureStatistics().mean[0]).toBeCloseTo(45.1, 9)
  })

  test('priors are shares of the frames, floored; files take their place', () => {
    const folder = newFolder()
    const files = writeCorpus(folder, [4, 4], { labelLengths: [4, 6] })
    expect([...open(files, { priorFloor: 0.01 }).priors()]).toEqual([3 / 8, 4 / 8, 1 / 8, 0.01, 0.01])
    const given = {
      priors: writeLines(folder, 'p', [0.5, 0.5, 0, 0, 0]),
      mean: writeLines(folder, 'm', [1, 2]),
      inverseDeviation: writeLines(folder, 'd', [3, 4]),
    }
    const corpus = open({ ...files, ...given })
    expect([...corpus.priors()]).toEqual([0.5, 0.5, 1e-6, 1e-6, 1e-6])
    expect(corpus.featureStatistics()).toEqual({
      mean: Float64Array.of(1, 2),
      inverseDeviation: Float64Array.of(3, 4),
    })
    expect(() => open({ ...files, ...given }, { context: [1, 1] }).featureStatistics()).toThrow(
      'has 2 numbers, but there are 6',
    )
  })
})
