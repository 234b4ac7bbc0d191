import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { writeLatticeCorpus } from '../../../e2e/support/lattice-corpus.ts'
import { resultOf } from '../../../e2e/support/run-result.ts'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { readCheckpoint } from '../runs/checkpoints.ts'
import { listCheckpoints, readStatus } from '../runs/run-folder.ts'
import { JobControl } from '../runs/session/control.ts'
import { readRecords, resolveJob, runJob } from './public.ts'
import { atStep } from './testing/steering.ts'

const newFolder = scratchFolders()
const { files, text } = writeLatticeCorpus(newFolder())
const adam = { kind: 'adam', rate: 0.01 }
const frames = {
  name: 'first',
  criterion: { kind: 'cross-entropy' },
  epochs: 1,
  minibatch: { mode: 'frames', frames: 64 },
  optimizer: adam,
}
const stageOf = (criterion, more = {}) => ({ name: 'second', criterion, epochs: 3, optimizer: adam, ...more })

function jobOf(stages, more = {}) {
  const model = { kind: 'dnn', layers: 1, width: 24, dropout: 0.1 }
  return resolveJob({
    device: 'cpu',
    threads: 1,
    reader: { context: [1, 1] },
    model,
    stages,
    ...more,
    corpus: { ...files, ...more.corpus },
  })
}

async function train(job, options) {
  const summary = await runJob({ job, folder: newFolder() }, options)
  return { ...summary, records: [...readRecords(summary.folder)] }
}

const lastWeights = (folder) => readCheckpoint(listCheckpoints(folder).at(-1).file).tensors

describe('a job', () => {
  it('has a checkpoint of the live weights when a pause comes just after a step has looked for one', async () => {
    const folder = newFolder()
    const control = atStep(2, () => {
      const late = { configurable: true, get: () => (delete control.isPaused, control.pause(), false) }
      Object.defineProperty(control, 'isPaused', late)
    })
    let savedAt
    control.sleepIfPaused = () => {
      savedAt = listCheckpoints(folder).at(-1).step
      control.resume()
    }
    await runJob({ job: jobOf([frames]), folder }, { control })
    expect(savedAt).toBe(3)
  })

  it('has a checkpoint of the live weights when a pause comes while held-out data is scored', async () => {
    const folder = newFolder()
    const control = new JobControl()
    const savedAt = []
    control.sleepIfPaused = () => {
      savedAt.push(listCheckpoints(folder).at(-1).step)
      control.resume()
    }
    const pausedAt = new Set()
    const onStatus = ({ activity, step }) => {
      if (activity !== 'Scoring held-out data' || pausedAt.has(step)) return
      pausedAt.add(step)
      control.pause()
    }
    const corpus = { devFeatures: writeLatticeCorpus(newFolder()).files.features, allowOverlap: true }
    await runJob({ job: jobOf([{ ...frames, epochs: 2 }], { corpus }), folder }, { control, onStatus })
    expect(pausedAt.size).toBe(2)
    expect(savedAt).toEqual([...pausedAt])
  })

  it.each([
    { kind: 'cross-entropy' },
    // A dropped frame counts in the objective but gives no gradient, and a model this raw would drop many.
    { kind: 'mmi', amf: 2, lmf: 2, frameDropThreshold: 0 },
    { kind: 'boosted-mmi', amf: 2, lmf: 2, frameDropThreshold: 0 },
    { kind: 'smbr', amf: 4, lmf: 4, realign: true },
    { kind: 'beam', beamSize: 4 },
    { kind: 'ctc', delay: 2 },
  ])('improves its objective with %j, and records every utterance in every epoch', async (criterion) => {
    const { state, stages, records } = await train(jobOf([frames, stageOf(criterion)]))
    const objectives = stages[1].epochs.map(({ objective }) => objective)
    expect(state).toBe('finished')
    expect(objectives[2]).toBeGreaterThan(objectives[0])
    for (const { stage, epoch, objective, frames: total } of stages.flatMap(({ epochs }) => epochs)) {
      const own = records.filter((record) => record.stage === stage && record.epoch === epoch)
      expect([own.length, new Set(own.map(({ key }) => key)).size]).toEqual([24, 24])
      expect(own.reduce((sum, record) => sum + record.objective, 0) / total).toBeCloseTo(objective, 9)
    }
  })

  const truncated = { minibatch: { mode: 'truncated', frames: 16, channels: 6 }, epochs: 2 }
  it.each([
    ['shuffled frames, then MMI', () => jobOf([frames, stageOf({ kind: 'mmi' }, { epochs: 2 })])],
    [
      'truncated BPTT',
      () =>
        jobOf([stageOf({ kind: 'cross-entropy' }, truncated)], {
          model: { kind: 'lstm', layers: 1, width: 8 },
        }),
    ],
    [
      'CTC with label priors',
      () => jobOf([stageOf({ kind: 'ctc', priorScale: 0.3 })], { corpus: { transcripts: text } }),
    ],
  ])('that is stopped and resumed ends exactly as one that is not: %s', async (_, makeJob) => {
    const undisturbed = await train(makeJob())
    const folder = newFolder()
    let sittings = 1
    while (
      (
        await runJob(
          { job: makeJob(), folder, resume: true },
          { control: atStep(7, (control) => control.stop()) },
        )
      ).state === 'stopped'
    )
      sittings++
    expect(sittings).toBeGreaterThan(2)
    expect(resultOf(folder)).toEqual(resultOf(undisturbed.folder))
  })

  it('trains a second task from a second input in double precision', async () => {
    const corpus = {
      extraInputs: [{ name: 'again', features: files.features }],
      extraLabels: [{ name: 'also', labels: files.labels, states: files.states, weight: 0.5 }],
    }
    const { folder, stages } = await train(
      jobOf([{ ...frames, epochs: 2 }], { corpus, precision: 'float64' }),
    )
    const [before, after] = [readCheckpoint(listCheckpoints(folder)[0].file).tensors, lastWeights(folder)]
    const head = [...after.keys()].find((name) => name.startsWith('output.also.'))
    expect(stages[0].epochs[1].objective).toBeGreaterThan(stages[0].epochs[0].objective)
    expect(after.get(head).data).toBeInstanceOf(Float64Array)
    expect(after.get(head)).not.toEqual(before.get(head))
  })

  it('skips, counts and records an utterance without a lattice, in the stage that needs it', async () => {
    const own = writeLatticeCorpus(newFolder()).files
    fs.rmSync(path.join(own.lattices, 'utt003.lat'))
    fs.writeFileSync(path.join(own.lattices, 'utt004.lat'), 'N=2 L=1\n')
    const { stages, records } = await train(
      jobOf([frames, stageOf({ kind: 'mmi' }, { epochs: 1 })], { corpus: own }),
    )
    expect(stages.map(({ epochs }) => epochs[0].skipped)).toEqual([0, 2])
    expect(records.filter(({ status }) => status === 'skipped')).toMatchObject(
      ['utt003', 'utt004'].map((key) => ({ key, reason: expect.stringMatching(/lattice/) })),
    )
  })

  it('fails when most of its lattices prove unusable only as they are read', async () => {
    const own = writeLatticeCorpus(newFolder(), { utterances: 6 }).files
    for (const name of fs.readdirSync(own.lattices).slice(1))
      fs.writeFileSync(path.join(own.lattices, name), 'N=2 L=1\n')
    await expect(train(jobOf([stageOf({ kind: 'mmi' })], { corpus: own }))).rejects.toThrow(
      /could score only \d+ of \d+ frames in epoch 1; for one, "utt00\d" has an unusable lattice/,
    )
  })

  it.each(['frames', 'utterances'])(
    'stops cleanly when it diverges on %s, naming the utterances',
    async (mode) => {
      const folder = newFolder()
      const job = jobOf([
        { ...frames, minibatch: { mode, frames: 40 }, epochs: 3, optimizer: { kind: 'sgd', rate: 1e30 } },
      ])
      await expect(runJob({ job, folder })).rejects.toThrow(/has diverged.*Lower optimizer\.rate/)
      expect(readStatus(folder)).toMatchObject({
        state: 'failed',
        notes: expect.arrayContaining([expect.stringMatching(/not applied.*"utt0/)]),
      })
    },
  )

  it('stops early when held-out data stalls, and a later job starts from the best epoch', async () => {
    const other = writeLatticeCorpus(newFolder(), { seed: 2 }).files
    const first = await train(
      jobOf([{ ...frames, epochs: 9, patience: 1 }], {
        corpus: { devFeatures: other.features, devLabels: other.labels },
      }),
    )
    const { epochs } = first.stages[0]
    expect(epochs.length).toBeLessThan(9)
    expect(epochs.at(-1).dev.objective).toBeLessThan(epochs.at(-2).dev.objective)
    const second = await train(jobOf([frames], { seed: 5, startFrom: { run: first.folder } }))
    const best = readCheckpoint(
      listCheckpoints(first.folder).find(({ step }) => step === epochs.at(-2).step).file,
    ).tensors
    const started = [...readCheckpoint(listCheckpoints(second.folder)[0].file).tensors].filter(
      ([name]) => !name.startsWith('training/'),
    )
    expect(started).toEqual(started.map(([name]) => [name, best.get(name)]))
  })
})
