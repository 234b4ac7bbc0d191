// Random sequences of what a user does, through the window's own store, against a plain model of what they then want.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { writeLatticeCorpus } from '../../../../e2e/support/lattice-corpus.ts'
import { seededRandom } from '../../../../e2e/support/random.ts'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import {
  correct,
  loadCorrections,
  redoCorrection,
  undoCorrection,
  useCorrections,
} from '../../../../renderer/run-state/corrections-store.ts'
import { openDevice } from '../../backend/device.ts'
import { Inspector } from '../../diagnosis/inspection/inspector.ts'
import { segmentsOf } from '../../diagnosis/inspection/testing/inspected.ts'
import { resolveJob, runJob } from '../../jobs/public.ts'
import { pinBefore } from '../../schema/run/corrections.ts'
import { openStageOfRun } from '../../stages/open-stage.ts'
import { readRecords } from '../logs.ts'
import { readJob } from '../run-folder.ts'
import { changeCorrection, readSavedCorrections, replaceCorrections } from './run-corrections.ts'

const newFolder = scratchFolders()
const handlers = {
  'corrections/read': ({ folder }) => readSavedCorrections(folder),
  'corrections/change': ({ folder, key, change }) => changeCorrection(folder, key, change),
  'corrections/replace': ({ folder, utterances }) => replaceCorrections(folder, utterances),
}
vi.stubGlobal('window', {
  latticework: { request: async (channel, payload) => ({ ok: true, value: handlers[channel](payload) }) },
})

const corpus = writeLatticeCorpus(newFolder(), { utterances: 8 })
const keys = ['utt001', 'utt002', 'utt003']
const vocabulary = ['BAT', 'TAB', 'BIT']
const { features, labels, states } = corpus.files
/** The first stage follows boundaries, and the second words. */
const firstJob = resolveJob({
  name: 'corrected',
  device: 'cpu',
  threads: 1,
  corpus: { features, labels, states, transcripts: corpus.text },
  model: { kind: 'dnn', layers: 1, width: 4 },
  stages: ['cross-entropy', 'ctc'].map((kind) => ({
    name: kind,
    criterion: { kind },
    epochs: 1,
    minibatch: { mode: 'utterances' },
  })),
})

async function train(job) {
  const folder = newFolder()
  await runJob({ job, folder })
  return folder
}

const framesOf = (segments) => segments.map(({ start }) => Math.round(100 * start))

async function onScreen(inspector, folder, key) {
  const { revision, saved } = useCorrections.getState()
  const open = (stage) => inspector.open({ address: { folder, stage, key, revision } })
  const [labelled, spelt] = [await open('cross-entropy'), await open('ctc')]
  const exported = async ({ address }, name) =>
    (await inspector.alignment({ address })).tiers.find((tier) => tier.name === name).intervals
  const phones = segmentsOf(labelled, 'reference-phones')
  const words = segmentsOf(spelt, 'aligned-words').map(({ label }) => label)
  expect(framesOf(await exported(labelled, 'phones'))).toEqual(framesOf(phones))
  expect((await exported(spelt, 'words')).map(({ text }) => text)).toEqual(words)
  const correction = saved.byRecordKey.get(key)
  expect(correction?.words ?? spelt.transcript.corpus).toEqual(words)
  return { phones, shown: { excluded: !!correction?.excluded, words, starts: framesOf(phones) } }
}

async function inTraining(folder, key) {
  const statuses = new Set(
    [...readRecords(folder)].filter((record) => record.key === key).map(({ status }) => status),
  )
  if (!statuses.has('scored')) return { excluded: true }
  const device = openDevice({ device: 'cpu', threads: 1 })
  const [labelled, spelt] = [
    await openStageOfRun(folder, 'cross-entropy', device),
    await openStageOfRun(folder, 'ctc', device),
  ]
  const used = {
    excluded: statuses.has('skipped'),
    words: spelt.corpus.load(key).words,
    starts: labelled.corpus.load(key).segments.phones.map(({ firstFrame }) => firstFrame),
  }
  for (const open of [labelled, spelt, device]) open.close()
  return used
}

test.each([1, 2])('screen, export and training agree through random corrections (seed %i)', async (seed) => {
  const random = seededRandom(seed)
  const pick = (items) => items[random.below(items.length)]
  let folder = await train(firstJob)
  let inspector = new Inspector()
  await loadCorrections(folder)
  let wanted = {}
  for (const key of keys) wanted[key] = (await onScreen(inspector, folder, key)).shown
  let [past, future] = [[], []]
  const want = (key, change) =>
    ([past, future, wanted] = [[...past, wanted], [], { ...wanted, [key]: { ...wanted[key], ...change } }])

  const acts = {
    async exclude(key) {
      want(key, { excluded: !wanted[key].excluded })
      await correct(key, { excluded: wanted[key].excluded })
    },
    async retype(key) {
      const isRestored = random.below(4) === 0
      want(key, { words: isRestored ? corpus.transcripts[key] : [pick(vocabulary), pick(vocabulary)] })
      await correct(key, { words: isRestored ? null : wanted[key].words })
    },
    /** Few boundaries are in play, so that the same one is often moved again, and its neighbours too. */
    async drag(key) {
      const { phones } = await onScreen(inspector, folder, key)
      const { starts } = wanted[key]
      const index = 2 + random.below(3)
      const frame = starts[index - 1] + 1 + random.below(starts[index + 1] - starts[index - 1] - 1)
      want(key, { starts: starts.with(index, frame) })
      const { pin } = phones[index]
      await correct(key, {
        unpin: pin && [pin],
        pin: pinBefore(
          phones.map(({ label }) => label),
          index,
          frame / 100,
        ),
      })
    },
    async undo() {
      if (past.length > 0) [past, future, wanted] = [past.slice(0, -1), [wanted, ...future], past.at(-1)]
      await undoCorrection()
    },
    async redo() {
      if (future.length > 0) [past, future, wanted] = [[...past, wanted], future.slice(1), future[0]]
      await redoCorrection()
    },
    async restart() {
      inspector.close()
      inspector = new Inspector()
      useCorrections.setState(useCorrections.getInitialState(), true)
      await loadCorrections(folder)
      ;[past, future] = [[], []]
    },
    /** The run that it came from is then deleted. */
    async newJob() {
      const { saved } = useCorrections.getState()
      const job = readJob(folder)
      const corrections = saved.utterances.length > 0 ? saved.file : undefined
      const next = await train({ ...job, corpus: { ...job.corpus, corrections } })
      fs.renameSync(folder, path.join(newFolder(), 'gone'))
      await loadCorrections((folder = next))
      ;[past, future] = [[], []]
      for (const key of keys)
        expect(await inTraining(folder, key)).toEqual(wanted[key].excluded ? { excluded: true } : wanted[key])
    },
  }
  const choices = 'drag drag drag drag retype retype exclude undo undo redo restart newJob'.split(' ')
  const done = []
  for (const act of [...Array.from({ length: 30 }, () => pick(choices)), 'newJob']) {
    const key = pick(keys)
    done.push(`${act} ${key}`)
    await acts[act](key)
    for (const each of keys)
      expect((await onScreen(inspector, folder, each)).shown, done.join(', ')).toEqual(wanted[each])
  }
  inspector.close()
})
