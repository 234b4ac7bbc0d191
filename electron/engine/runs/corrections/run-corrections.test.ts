import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { toneLexicon, toneUtterance } from '../../../../e2e/support/tone-speech.ts'
import { openTranscripts } from '../../corpus/transcripts.ts'
import { inspected, segmentsOf } from '../../diagnosis/inspection/testing/inspected.ts'
import { writeFiles } from '../../formats/speech/testing/recordings.ts'
import { resolveJob, runJob } from '../../jobs/public.ts'
import { atStep } from '../../jobs/testing/steering.ts'
import { pinBefore } from '../../schema/run/corrections.ts'
import { readRecords } from '../logs.ts'
import { readJob } from '../run-folder.ts'
import { readStageDecoding } from '../stage-decoding.ts'
import { readStageSetup } from '../stage-setup.ts'
import {
  changeCorrection,
  keepTrainedCorrections,
  latestCorrections,
  trainedCorrections,
} from './run-corrections.ts'

const newFolder = scratchFolders()
const corpus = newFolder()
/** Some keys look like copies, or like each other. The held-out set has one of them too. */
const said = {
  train: {
    u: 'bad ca',
    'sp1-u': 'ab',
    'a/v': 'cd',
    'b/v': 'ca',
    p: 'ab cd',
    q: 'ca bad',
    r: 'cd ab ca',
    s: 'bad cd',
  },
  dev: { u: 'ab cd', w: 'ca' },
}
for (const [set, texts] of Object.entries(said)) {
  const entries = Object.entries(texts)
  const wavs = entries.map(([, text], at) => [
    `${at}.wav`,
    toneUtterance(10 * set.length + at, text.split(' ')).wav,
  ])
  writeFiles(path.join(corpus, set), {
    ...Object.fromEntries(wavs),
    'wav.scp': entries.map(([key], at) => `${key} ${at}.wav\n`).join(''),
    text: entries.map((entry) => `${entry.join(' ')}\n`).join(''),
  })
}
writeFiles(corpus, { 'lexicon.txt': toneLexicon })

function jobWith(corrections, kinds = ['cross-entropy']) {
  const at = (name) => path.join(corpus, name)
  return resolveJob({
    name: 'corrected',
    device: 'cpu',
    threads: 1,
    corpus: { train: at('train'), dev: at('dev'), lexicon: at('lexicon.txt'), corrections },
    features: { speeds: [1, 0.9] },
    model: { kind: 'dnn', layers: 1, width: 16 },
    stages: kinds.map((kind) => ({
      name: kind,
      criterion: { kind },
      ...(kind === 'lf-mmi' && { model: { kind: 'tdnnf', layers: 1, width: 16 } }),
      epochs: 1,
      minibatch: { mode: 'utterances' },
    })),
  })
}

async function train(job, options?) {
  const folder = newFolder()
  await runJob({ job, folder }, options)
  return folder
}

function copyOf(run) {
  const folder = newFolder()
  fs.cpSync(run, folder, { recursive: true })
  return folder
}

function fileOf(content) {
  const file = path.join(newFolder(), 'corrections.json')
  fs.writeFileSync(file, JSON.stringify(content))
  return file
}

const reference = async (folder, key, level = 'phones', stage = 'cross-entropy') =>
  segmentsOf(await inspected({ folder, stage, key }), `reference-${level}`)
const startOf = (phones, before, after) =>
  phones.find(({ label }, at) => label === after && phones[at - 1]?.label === before).start

let first
beforeAll(async () => (first = await train(jobWith())))

test('a correction reaches its utterance’s copies, and no utterance whose key only looks like it', async () => {
  const run = copyOf(first)
  const [u, av, bv, lookalike] = ['u', 'a/v', 'b/v', 'sp1-u']
  changeCorrection(run, `sp0.9-${u}`, { words: ['cd'] })
  const { file, byRecordKey } = changeCorrection(run, av, { excluded: true })
  expect([...byRecordKey.keys()].sort()).toEqual([av, `sp0.9-${av}`, `sp0.9-${u}`, u].sort())
  const setup = { ...readStageSetup(run, 'cross-entropy').corpus, corrections: file }
  const { wordsOf } = openTranscripts(setup)
  expect([u, `sp0.9-${u}`, lookalike, av, bv].map(wordsOf)).toEqual([
    ['cd'],
    ['cd'],
    ['ab'],
    undefined,
    ['ca'],
  ])
  expect(openTranscripts(setup, 'dev').wordsOf(u)).toEqual(['ab', 'cd'])
})

test('held-out corrections reach the error rate', async () => {
  const utterances = ['u', 'w'].map((key) => ({
    set: 'dev',
    key,
    ...(key === 'u' ? { excluded: true } : { words: ['ca', 'ca', 'ca'] }),
  }))
  const run = await train(jobWith(fileOf({ version: 2, utterances }), ['ctc']))
  const decoding = readStageDecoding(run, 'ctc')
  expect(decoding.errorRate.words).toBe(3)
  expect([...readRecords(run)].find(({ key }) => key === 'u').status).toBe('scored')
})

test('a moved boundary pins the next job’s alignments, at every speed and in every stage', async () => {
  const run = copyOf(first)
  const phones = await reference(run, 'u')
  const index = phones.findIndex(({ label }) => label === 'd')
  const seconds = Number((phones[index].start + 0.04).toFixed(2))
  const { file } = changeCorrection(run, 'u', {
    pin: pinBefore(
      phones.map(({ label }) => label),
      index,
      seconds,
    ),
  })
  expect((await reference(run, 'u')).find(({ pin }) => pin)).toMatchObject({ label: 'd', start: seconds })

  const next = await train(jobWith(file, ['cross-entropy', 'mmi', 'lf-mmi']))
  expect([...readRecords(next)].filter(({ status }) => status === 'skipped')).toEqual([])
  for (const stage of ['cross-entropy', 'mmi', 'lf-mmi']) {
    expect(startOf(await reference(next, 'u', 'phones', stage), 'a', 'd')).toBe(seconds)
    expect(
      Math.abs(startOf(await reference(next, 'sp0.9-u', 'phones', stage), 'a', 'd') - seconds),
    ).toBeLessThanOrEqual(0.0045)
  }

  const later = Number((seconds + 0.01).toFixed(2))
  changeCorrection(next, 'u', { pin: { before: 'a', after: 'd', occurrence: 0, seconds: later } })
  for (const stage of ['mmi', 'lf-mmi']) {
    const shown = await inspected({ folder: next, stage, key: 'u' })
    expect([shown.outcome.status, startOf(segmentsOf(shown, 'reference-phones'), 'a', 'd')]).toEqual([
      'scored',
      later,
    ])
  }
})

test('corrected words are realigned on screen, and an emptied transcript is skipped there and in training', async () => {
  const run = copyOf(first)
  changeCorrection(run, 'u', { words: ['Bad,', 'cd'] })
  expect((await reference(run, 'u', 'words')).map(({ label }) => label)).toEqual(['bad', 'cd'])
  const { file } = changeCorrection(run, 'u', { words: [] })
  const { outcome } = await inspected({ folder: run, stage: 'cross-entropy', key: 'u' })
  expect(outcome.reason).toMatch(/no words/)
  const next = await train(jobWith(file))
  const records = [...readRecords(next)].filter(({ key }) => key === 'u')
  expect(records).toMatchObject([{ status: 'skipped', reason: outcome.reason }])

  changeCorrection(next, 'u', { words: null })
  const leftOut = await inspected({ folder: next, stage: 'cross-entropy', key: 'u' }, records[0])
  expect(leftOut.outcome.reason).toBe(outcome.reason)
  expect(segmentsOf(leftOut, 'reference-words').map(({ label }) => label)).toEqual(['bad', 'ca'])
})

test('a run resumes with the corrections that it began with, whatever becomes of their file', async () => {
  const file = fileOf({ version: 2, utterances: [{ key: 'u', excluded: true }] })
  const folder = await train(jobWith(file, ['ctc']), { control: atStep(1, (control) => control.stop()) })
  fs.rmSync(file)
  changeCorrection(folder, 'u', { excluded: false })
  expect((await runJob({ folder, resume: true })).state).toBe('finished')
  expect([...readRecords(folder)].filter(({ key }) => key === 'u')).toMatchObject([{ status: 'skipped' }])
  expect([trainedCorrections(folder).length, latestCorrections(folder).utterances.length]).toEqual([1, 0])
})

describe('corrections of version 1', () => {
  test('gain their set, the user’s key and the names of their phones', async () => {
    const run = copyOf(first)
    const from = startOf(await reference(run, 'sp0.9-u'), 'a', 'd')
    const utterances = [
      { key: 'u', words: ['bad', 'ca'] },
      { key: 'sp0.9-u', boundaries: [{ from, to: 0.45 }] },
      { key: 'w', excluded: true },
    ]
    fs.writeFileSync(path.join(run, 'corrections.json'), JSON.stringify({ version: 1, utterances }))
    expect(latestCorrections(run).utterances).toEqual([
      {
        set: 'train',
        key: 'u',
        words: ['bad', 'ca'],
        boundaries: [{ before: 'a', after: 'd', occurrence: 0, seconds: 0.45 }],
      },
      { set: 'dev', key: 'w', excluded: true },
    ])
  })

  test('say so when their boundaries cannot be named, away from their run', () => {
    const file = path.join(newFolder(), 'moved.json')
    const utterances = [{ key: 'u', boundaries: [{ from: 0.4, to: 0.45 }] }]
    fs.writeFileSync(file, JSON.stringify({ version: 1, utterances }))
    const job = readJob(first)
    expect(
      keepTrainedCorrections(newFolder(), { ...job, corpus: { ...job.corpus, corrections: file } }),
    ).toEqual([expect.stringMatching(/^Moved boundaries left out: 1\. .*moved.json is of version 1/)])
  })

  test('are the oldest, and those of a later release are refused', () => {
    const run = copyOf(first)
    fs.writeFileSync(path.join(run, 'corrections.json'), JSON.stringify({ version: 3, utterances: [] }))
    expect(() => latestCorrections(run)).toThrow(/corrections.json: .*newer Latticework/)
  })
})
