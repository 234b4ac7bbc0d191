import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { installedFile } from '../../backend/installation.ts'
import { writeCorpus, writeFeatures, writeLines } from '../../corpus/testing/corpus-files.ts'
import { CorpusCheck } from '../../schema/job/corpus.ts'
import { Job } from '../../schema/job/job.ts'
import { checkCorpus } from './corpus-check.ts'

const newFolder = scratchFolders()
const stage = (name, kind, more = {}) => ({ name, criterion: { kind, ...more } })
const check = async (corpus, stages = [stage('ce', 'cross-entropy')], more = {}) =>
  CorpusCheck.parse(await checkCorpus(Job.parse({ corpus, stages, ...more })))
const rows = ({ problems }) =>
  problems.map(({ key, stages, reason }) => `${key} [${stages}] ${reason}`).sort()

test('each problem is listed once, with the stages that it costs', async () => {
  const folder = newFolder()
  const lattices = path.join(folder, 'lat')
  fs.mkdirSync(lattices)
  const slf = (...arcs) => [
    `N=2 L=${arcs.length}`,
    'I=0 t=0',
    'I=1 t=0.04',
    ...arcs.map((units, j) => `J=${j} S=0 E=1 l=0 d=:${units}:`),
  ]
  const [live, tooShort] = ['a,0.04:sp,0', 'a,0.01:a,0.03']
  const byKey = { u0: slf(tooShort, live), u1: slf(live), u2: slf(tooShort), u4: slf(live) }
  for (const [key, lines] of Object.entries(byKey)) writeLines(lattices, `${key}.lat`, lines)
  const marks = (u) => (u === 4 ? ['0 1 s0 0 a', '1 4 s1 0 a'] : ['0 2 s0 0 a', '2 4 s1 0'])
  const result = await check(
    {
      ...writeCorpus(folder, [5, 4, 4, 4, 4], { frame: (u) => [u === 1 ? Infinity : 0] }),
      labels: writeLines(folder, 'marked', [
        '#!MLF!#',
        ...[0, 1, 2, 3, 4].flatMap((u) => [`"u${u}.lab"`, ...marks(u), '.']),
      ]),
      tying: writeLines(folder, 'tying', ['a T2 s0 s1', 'sp Tee s2']),
      transitions: writeLines(folder, 'transitions', [
        'T2 2 1 0 0 0.5 0.5 0 0 0.5 0.5',
        'Tee 1 0.5 0.5 0.5 0.5',
      ]),
      lattices,
    },
    [stage('ce', 'cross-entropy'), stage('mmi', 'mmi', { realign: true })],
    { reader: { maxSkippedShare: 0.8 } },
  )
  expect(rows(result)).toEqual([
    'u1 [ce,mmi] has NaN or infinity in frame 0 of its features',
    'u2 [mmi] has a lattice with no complete path that the HMMs allow',
    'u3 [mmi] has no lattice',
    'u4 [mmi] has a reference phone whose HMM allows no path of that length',
  ])
  expect(result).toMatchObject({
    utterances: 5,
    stages: [
      { name: 'ce', utterances: 4, frames: 16 },
      { name: 'mmi', utterances: 1, frames: 4 },
    ],
    notes: [expect.stringContaining('1 utterance trimmed')],
    errors: [],
  })
})

test('CTC targets are measured against the model’s frame rate and the delay', async () => {
  const folder = newFolder()
  const features = writeFeatures(folder, [12, 12])
  const transcripts = writeLines(folder, 'text', ['u0 abc', 'u1 abba'])
  expect(
    rows(
      await check({ features, transcripts }, [stage('ctc', 'ctc')], {
        model: { kind: 'lstm', subsampling: 3 },
      }),
    ),
  ).toEqual([expect.stringContaining('u1 [ctc] needs 5 frames, has 4')])
  const repeats = ['"u1.lab"', '0 1 x 0', '1 2 x 0', '2 3 x 0', '3 12 x 1', '.']
  const labels = writeLines(folder, 'mlf', ['#!MLF!#', '"u0.lab"', '0 12 x 0', '.', ...repeats])
  expect(
    rows(
      await check({ features, labels }, [
        stage('tight', 'ctc', { delay: 0 }),
        stage('loose', 'ctc', { delay: 1 }),
      ]),
    ),
  ).toEqual(['u1 [tight] has no path that meets the delay constraint'])
})

test('what stops the job is an error, and every damaged file is still listed', async () => {
  const folder = newFolder()
  const files = writeCorpus(folder, [4, 4, 4])
  const features = writeLines(folder, 'gone.scp', ['u0=feats.htk[0,3]', 'u1=gone.htk', 'u2=lost.htk'])
  const result = await check({ ...files, features })
  expect(result.problems.map(({ key }) => key)).toEqual(['u1', 'u2'])
  expect(result.errors).toEqual([expect.stringMatching(/gone.scp:2: .*no such file/)])
  expect((await check({ ...files, mean: writeLines(folder, 'mean', [0]) })).errors).toEqual([
    expect.stringContaining('has 1 numbers'),
  ])
  expect((await check({ ...files, states: path.join(folder, 'nothing') })).errors).toEqual([
    expect.stringContaining('no such file'),
  ])
  const devFeatures = writeFeatures(folder, [4], { name: 'dev', key: () => 'other' })
  expect((await check({ ...files, devFeatures })).errors).toEqual([
    expect.stringMatching(/^Held-out set: .*0 of 1 matched/),
  ])
})

test('recordings are read, and their words looked up', async () => {
  const folder = newFolder()
  const audio = fs.readFileSync(installedFile('resources/demo/dev/wav.scp'), 'utf8').split(/\s+/)[1]
  const file = path.resolve(installedFile('resources/demo'), audio)
  writeLines(folder, 'wav.scp', [
    `known ${file}`,
    `unknown ${file}`,
    `silent ${writeLines(folder, 'x.wav', ['no audio'])}`,
  ])
  writeLines(folder, 'text', ['known yes', 'unknown perhaps', 'silent yes'])
  const result = await check({ train: folder, lexicon: writeLines(folder, 'lexicon', ['yes y eh s']) })
  expect(rows(result)).toEqual([
    expect.stringMatching(/^silent .*x.wav/),
    expect.stringMatching(/^unknown .*"perhaps".*lexicon/),
  ])
  expect(result).toMatchObject({ utterances: 3, stages: [{ utterances: 1 }], errors: [] })
})
