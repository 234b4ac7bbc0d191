import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { toneUtterance } from '../../../../e2e/support/tone-speech.ts'
import { writeCorpus, writeFeatures, writeLines } from '../../corpus/testing/corpus-files.ts'
import { writeFiles } from '../../formats/speech/testing/recordings.ts'
import { readRecords, resolveJob, runJob } from '../../jobs/public.ts'
import { smallHybridJob, smallLatticeJob } from '../../jobs/testing/small-jobs.ts'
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
    'u2 [mmi] has no complete path through its lattice that the HMMs allow',
    'u3 [mmi] has no lattice',
    'u4 [mmi] has a reference phone that cannot be realigned: its HMM allows no path of that length',
  ])
  expect(result).toMatchObject({
    utterances: 5,
    stages: [
      { name: 'ce', utterances: 4, frames: 16 },
      { name: 'mmi', utterances: 1, frames: 4 },
    ],
    notes: [
      expect.stringContaining('taken as frames of 10 ms'),
      expect.stringContaining('1 utterance trimmed'),
    ],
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

describe('a job on recordings', () => {
  const folder = newFolder()
  const small = smallHybridJob(folder)
  const { wav } = toneUtterance(1, ['ab'])
  writeFiles(path.join(folder, 'train/speaker'), {
    'unknown.wav': wav,
    'unknown.txt': 'dab',
    // A frame for each phone would do for CTC, but an HMM takes three.
    'crowded.wav': wav,
    'crowded.txt': 'bad '.repeat(8),
    'silent.wav': 'no audio',
    'silent.txt': 'ab',
  })
  const jobWith = (...settings) => resolveJob(small, ['features.speeds=[0.9, 1]', ...settings])

  test('loses in the check just what it loses in training, by the user’s own keys', async () => {
    const job = resolveJob({ ...jobWith(), stages: [small.stages[0]] })
    const result = await checkCorpus(job)
    expect(result).toMatchObject({
      utterances: 15,
      stages: [{ utterances: 13 }],
      unlistedWords: [{ word: 'dab', count: 1, source: 'guessed', phones: 'd a b' }],
      errors: [],
    })
    const run = await runJob({ job, folder: newFolder() })
    const skipped = [...readRecords(run.folder)].filter(
      ({ status, key }) => status === 'skipped' && !key.startsWith('sp0.9'),
    )
    expect(rows(result)).toEqual(skipped.map(({ key, reason }) => `${key} [flat-start] ${reason}`).sort())
    expect(result.problems.map(({ key }) => key).sort()).toEqual(['crowded', 'silent'])
    expect(result.stages[0].frames).toBe(run.stages[0].epochs[0].frames)
  })

  const cutShort = writeLines(folder, 'cut.arpa', [
    '\\data\\',
    'ngram 1=4',
    '',
    '\\1-grams:',
    '-1 <s>',
    '-1 </s>',
  ])
  test.each([
    [
      ['model.width=16384', 'model.layers=200'],
      /"flat-start" has a model of at least .* parameters, which takes .* GiB/,
    ],
    [
      ['stages.mmi.criterion={kind: beam}', 'model.fullRate=false'],
      /"mmi" uses .* needs a score for every frame.*fullRate/,
    ],
    [['model.fullRate=false'], /"mmi" uses .* needs a score for every frame.*fullRate.*repeatScores/],
    [[`lm=${cutShort}`], /cut\.arpa/],
    [[`lm=${cutShort}.gone`], /no such file or folder. Check corpus.lm/],
  ])('is refused with %j by the check, and by training before there is a run', async (settings, message) => {
    const [job, run] = [jobWith(...settings), path.join(newFolder(), 'run')]
    expect((await checkCorpus(job)).errors).toEqual([expect.stringMatching(message)])
    await expect(runJob({ job, folder: run })).rejects.toThrow(message)
    expect(fs.existsSync(run)).toBe(false)
  })

  test('counts an utterance once towards the share that may be skipped, however many copies it has', async () => {
    expect((await checkCorpus(jobWith('reader.maxSkippedShare=0.13'))).errors).toEqual([
      expect.stringMatching(
        /^2 of 15 utterances cannot be used:\n {2}1 like "silent", which .*\n {2}1 like "crowded", which /,
      ),
    ])
  })
})

test('most of a later stage’s corpus being lost stops training before its first step', async () => {
  const job = smallLatticeJob(newFolder())
  for (const name of fs.readdirSync(job.corpus.lattices).slice(11))
    fs.rmSync(path.join(job.corpus.lattices, name))
  const folder = newFolder()
  await expect(runJob({ job, folder })).rejects.toThrow(
    /^Stage "mmi": 13 of 24 utterances cannot be used:\n.*has no lattice/,
  )
  expect([...readRecords(folder)]).toEqual([])
})
