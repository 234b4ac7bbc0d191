import { describe, expect, it } from 'vitest'
import { writeLatticeCorpus } from '../../../e2e/support/lattice-corpus.ts'
import { resultOf } from '../../../e2e/support/run-result.ts'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { JobControl, resolveJob, runJob } from '../jobs/public.ts'
import { smallHybridJob } from '../jobs/testing/small-jobs.ts'
import { atStep } from '../jobs/testing/steering.ts'
import { readCheckpoint } from '../runs/checkpoints.ts'
import { listCheckpoints, readStatus } from '../runs/run-folder.ts'
import { withModel } from '../stages/models/open-model.ts'
import { findCheckpoint } from '../stages/trained-model.ts'

const newFolder = scratchFolders()
const { files } = writeLatticeCorpus(newFolder(), { utterances: 8 })
const other = writeLatticeCorpus(newFolder(), { utterances: 4, seed: 2 }).files
const heldOut = { devFeatures: other.features, devLabels: other.labels }
const stage = {
  name: 'a',
  criterion: { kind: 'cross-entropy' },
  epochs: 2,
  optimizer: { kind: 'adam', rate: 0.02 },
  minibatch: { mode: 'frames', frames: 32 },
}
const jobOf = (stages, corpus = {}, more = {}) =>
  resolveJob({
    device: 'cpu',
    threads: 1,
    model: { kind: 'dnn', layers: 1, width: 8 },
    corpus: { ...files, ...corpus },
    stages,
    ...more,
  })
const train = (job, options?) => runJob({ job, folder: newFolder() }, options)
const checkpointsOf = ({ folder }) => listCheckpoints(folder).map(({ file }) => readCheckpoint(file))
const weights = 'output.labels.weights'

describe('averaging', () => {
  it('follows its formula, and leaves training itself as it was', async () => {
    const everyStep = { checkpoints: { everySeconds: 1e-9, keep: 1000 } }
    const plain = await train(jobOf([stage], {}, everyStep))
    const averaged = await train(jobOf([{ ...stage, average: 0.1 }], {}, everyStep))
    const [history, saved] = [checkpointsOf(plain), checkpointsOf(averaged)]
    const epochFrames = plain.stages[0].epochs[0].frames
    let [expected, read, usedTimeConstant] = [
      new Float64Array(history[0].tensors.get(weights).data),
      0,
      false,
    ]
    for (const { state, tensors } of history.slice(1)) {
      const { epoch, totals, updates } = state.progress
      const total = (epoch - 1) * epochFrames + totals.frames
      const [steady, early] = [1 - Math.exp((read - total) / (0.1 * epochFrames)), 9 / (updates + 8)]
      const weight = Math.max(steady, early)
      usedTimeConstant ||= steady > early
      expected = expected.map((value, at) => value + weight * (tensors.get(weights).data[at] - value))
      read = total
    }
    const last = saved.at(-1).tensors
    expect(usedTimeConstant).toBe(true)
    expect([...last.get(weights).data]).toEqual([...expected].map((value) => expect.closeTo(value, 5)))
    expect(last.get(`training/weights/${weights}`)).toEqual(history.at(-1).tensors.get(weights))
  })

  it('is what held-out data scores and the next stage starts from', async () => {
    const still = { ...stage, name: 'b', epochs: 1, optimizer: { kind: 'adam', rate: 0 } }
    const first = { ...stage, epochs: 1, average: 5 }
    const { stages } = await train(jobOf([first, still], heldOut))
    const plain = await train(jobOf([{ ...first, average: undefined }], heldOut))
    expect(stages[1].epochs[0].dev.objective).toBeCloseTo(stages[0].epochs[0].dev.objective, 6)
    expect(stages[0].epochs[0].dev.objective).not.toBeCloseTo(plain.stages[0].epochs[0].dev.objective, 3)
  })

  it('resumes exactly, after a stop inside an epoch and one while held-out data is scored', async () => {
    const job = jobOf([{ ...stage, average: 1 }], heldOut)
    const folder = newFolder()
    await runJob({ job, folder }, { control: atStep(3, (control) => control.stop()) })
    const control = new JobControl()
    const onStatus = ({ activity }) => activity === 'Scoring held-out data' && control.stop()
    const stopped = await runJob({ folder, resume: true }, { control, onStatus })
    expect(stopped).toMatchObject({ state: 'stopped', stages: [{ epochs: [] }] })
    expect(checkpointsOf(stopped).at(-1).state.progress.totals.frames).toBeGreaterThan(3 * 32)
    await runJob({ folder, resume: true })
    expect(resultOf(folder)).toEqual(resultOf((await train(job)).folder))
  })
})

describe('a stage whose objective runs away but stays finite', () => {
  const wild = (rate, epochs) => ({ ...stage, epochs, optimizer: { kind: 'adam', rate } })

  it('fails the job, with the step and the rate', async () => {
    const folder = newFolder()
    const message =
      /"a" has diverged at step \d, with a rate of 300: its objective fell from -\d.* Lower optimizer\.rate/
    await expect(runJob({ job: jobOf([wild(300, 1)]), folder })).rejects.toThrow(message)
    expect(readStatus(folder)).toMatchObject({ state: 'failed', error: expect.stringMatching(message) })
  })

  it('ends early with an epoch from before, if held-out data vouches for it', async () => {
    const { state, stages, notes, folder } = await train(jobOf([wild([0.02, 300], 9)], heldOut))
    expect(state).toBe('finished')
    expect(readStatus(folder).warnings).toEqual([expect.stringContaining('has diverged')])
    expect(notes.join()).toMatch(/has diverged at step \d+, with a rate of 300.*epoch 1 did best/)
    expect(findCheckpoint(folder, {}).state.step).toBe(stages[0].epochs[0].step)
  })
})

it('a stage that raises the error rate hands on the weights that it began with', async () => {
  const small = smallHybridJob(newFolder())
  const first = { ...small.stages[0], epochs: 6, optimizer: { kind: 'adam', rate: 0.02 } }
  // The stage's one update wipes the weights out, too late to show in its objective.
  const harmful = {
    ...small.stages[1],
    optimizer: { kind: 'adam', rate: 0.001, weightDecay: 1000 },
    minibatch: { mode: 'utterances', frames: 9999 },
  }
  const { stages, notes, folder } = await train(resolveJob({ ...small, stages: [first, harmful] }))
  expect(notes.join()).toMatch(/"mmi" raised dev's word errors from .* hands on the model that it began with/)
  expect(stages[1].dev).toEqual(stages[0].dev)
  expect(await withModel(folder, { stage: 'mmi', device: 'cpu', threads: 1 }, async ({ name }) => name)).toBe(
    'flat-start',
  )
  const [before, after] = stages.map(({ name }) =>
    findCheckpoint(folder, { stage: name }).tensors.get(weights),
  )
  expect(after).toEqual(before)
})
