import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { readHtkFeatures, readHtkHeader } from '../../electron/engine/formats/htk/features.ts'
import { loadMatrix } from '../../electron/engine/formats/matrix-files.ts'
import { requireMatrices } from '../../electron/engine/formats/testing/matrices.ts'
import {
  classOfFrame,
  writeCorpus,
  writeFeatures,
  writeLines,
} from '../../electron/engine/corpus/testing/corpus-files.ts'
import { latticework, latticeworkJson, projectRoot } from '../support/cli.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const writeJob = (folder, job) => writeLines(folder, 'job.yaml', [JSON.stringify(job)])
const crossEntropy = { name: 'ce', criterion: { kind: 'cross-entropy' } }

describe('check', () => {
  test('lists skipped utterances and succeeds; a job that cannot start fails', () => {
    const folder = newFolder()
    const job = writeJob(folder, {
      corpus: writeCorpus(folder, [6, 7], { labelLengths: [6] }),
      stages: [crossEntropy],
    })
    const { status, stdout } = latticework(['check', job])
    expect(status).toBe(0)
    expect(stdout).toMatch(/u1 +7 +ce +has no labels\n[^]*ce: 1 of 2 utterances/)

    const refused = latticework(['check', job, '--json', '--set', 'reader.maxSkippedShare=0'])
    expect(refused.status).toBe(1)
    expect(refused.stderr).toContain('1 of 2 utterances cannot be used')
    expect(JSON.parse(refused.stdout).problems).toEqual([
      { key: 'u1', frames: 7, reason: 'has no labels', stages: ['ce'] },
    ])
  })
})

describe('write', () => {
  const lengths = [30, 24, 33, 27, 30, 18]
  const frame = (u, t) => [0, 1, 2, 3, 4].map((id) => Number(id === classOfFrame(u, t)))
  const matricesIn = (file) =>
    Object.fromEntries(requireMatrices(file).map((entry) => [entry.key, loadMatrix(entry)]))
  const bestClasses = ({ rows, cols, data }) =>
    Array.from({ length: rows }, (_, t) => {
      const row = data.subarray(t * cols, (t + 1) * cols)
      return row.indexOf(Math.max(...row))
    })
  let folder, run, corpus, speakers

  // A model with two inputs and two tasks: the class that the features show, and what only the i-vector tells.
  beforeAll(() => {
    folder = newFolder()
    run = path.join(folder, 'run')
    corpus = writeCorpus(folder, lengths, { frame })
    speakers = writeFeatures(
      folder,
      lengths.map(() => 1),
      { name: 'speakers', frame: (u) => [u % 2] },
    )
    const voices = writeLines(folder, 'voices.mlf', [
      '#!MLF!#',
      ...lengths.flatMap((frames, u) => [`"u${u}.lab"`, `0 ${frames} x ${u % 2}`, '.']),
    ])
    const job = {
      corpus: {
        ...corpus,
        priors: writeLines(folder, 'priors', [0.5, 0.25, 0.125, 0.125, 0]),
        extraInputs: [{ name: 'speaker', features: speakers, expandToUtterance: true }],
        extraLabels: [{ name: 'voice', labels: voices }],
      },
      reader: { context: [1, 1] },
      model: { kind: 'dnn', layers: 1, width: 32 },
      stages: [
        {
          ...crossEntropy,
          epochs: 10,
          minibatch: { mode: 'frames', frames: 16 },
          optimizer: { kind: 'adam', rate: 0.02 },
        },
      ],
    }
    latticeworkJson(['train', writeJob(folder, job), '--out', run, '--threads', 1])
  })
  const args = (...more) => [
    'write',
    run,
    '--features',
    corpus.features,
    '--input',
    `speaker=${speakers}`,
    '--threads',
    1,
    ...more,
  ]

  test('each format holds the same outputs, in the list’s order, and they give the labels of both tasks', () => {
    const [htk, npy, kaldi] = ['htk', 'npy', 'kaldi'].map((format) => {
      const result = latticeworkJson(args('--format', format, '--out', path.join(newFolder(), 'out')))
      expect(result).toMatchObject({ utterances: 6, frames: 162, dim: 5, skipped: [], notFinite: [] })
      return matricesIn(result.list)
    })
    expect([npy, kaldi]).toEqual([htk, htk])
    expect(Object.values(htk).map(bestClasses)).toEqual(
      lengths.map((frames, u) => Array.from({ length: frames }, (_, t) => classOfFrame(u, t))),
    )
    const voice = matricesIn(latticeworkJson(args('--output', 'voice', '--out', newFolder())).list)
    expect(Object.values(voice).map(bestClasses)).toEqual(
      lengths.map((frames, u) => Array(frames).fill(u % 2)),
    )
  })

  test('log-likelihoods are the outputs less the log priors, an unseen class’s being even, and a list can name the files', () => {
    const out = newFolder()
    const list = writeLines(
      out,
      'list',
      lengths.map((_, u) => `.../deep/${u}.ll`),
    )
    latticeworkJson(args('--values', 'log-likelihoods', '--out-list', list))
    const { u2 } = matricesIn(latticeworkJson(args('--out', out)).list)
    const file = path.join(out, 'deep/2.ll')
    expect(readHtkHeader(file)).toMatchObject({ kind: 'USER', period: 100000, byteOrder: 'big', frames: 33 })
    readHtkFeatures(file).data.forEach((value, at) => {
      expect(value).toBeCloseTo(u2.data[at] - Math.log([0.5, 0.25, 0.125, 0.125, 1 / 5][at % 5]), 4)
    })
  })

  test('a bad utterance is named and the rest written, and no key leads out of the folder', () => {
    const out = path.join(newFolder(), 'out')
    const key = (u) => ['u0', '../u1'][u]
    const features = writeFeatures(newFolder(), [4, 4], {
      key,
      frame: (u, t) => frame(u, t).fill(u === 0 ? NaN : 0),
    })
    const { status, stderr } = latticework(args('--features', features, '--out', out))
    expect([status, stderr]).toEqual([0, expect.stringContaining('Skipped u0: has NaN')])
    expect(fs.readdirSync(out).sort()).toEqual(['%2E.%2Fu1.htk', 'outputs.scp'])
  })

  test('refuses what cannot work', () => {
    const refusal = (all) => {
      const { status, stderr } = latticework(all)
      return `${status} ${stderr}`
    }
    const out = ['--out', newFolder()]
    expect(refusal(args())).toMatch(/^2 .*--out/)
    expect(refusal(['write', run, '--features', corpus.features, ...out])).toMatch(
      /^1 .*--input speaker=FILE/,
    )
    expect(refusal(args('--features', writeFeatures(newFolder(), [3]), ...out))).toMatch(
      /^1 .*takes 15 values/,
    )
    expect(refusal(args('--format', 'kaldi', '--out', path.join(folder, 'feats.ark')))).toMatch(
      /^1 .*feats.scp: is one of the inputs/,
    )
  })

  test('a model trained on recordings takes recordings, and subsampling shows in the period', () => {
    const data = newFolder()
    const demo = path.join(projectRoot, 'resources/demo')
    const audio = path.resolve(demo, fs.readFileSync(path.join(demo, 'dev/wav.scp'), 'utf8').split(/\s+/)[1])
    writeLines(data, 'wav.scp', [`one ${audio}`])
    writeLines(data, 'text', ['one hi'])
    const job = {
      corpus: { train: data },
      model: { kind: 'lstm', layers: 1, width: 4, subsampling: 3 },
      stages: [{ name: 'ctc', criterion: { kind: 'ctc' }, epochs: 1 }],
    }
    const { stages } = latticeworkJson([
      'train',
      writeJob(data, job),
      '--out',
      path.join(data, 'run'),
      '--threads',
      1,
    ])
    latticeworkJson(['write', path.join(data, 'run'), '--data', data, '--out', path.join(data, 'out')])
    expect(readHtkHeader(path.join(data, 'out/one.htk'))).toMatchObject({
      dim: 4,
      period: 300000,
      frames: Math.ceil(stages[0].epochs[0].frames / 3),
    })
  })
})
