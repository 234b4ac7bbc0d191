// Files that vanish, and threads that die, while a job runs.
import fs from 'node:fs'
import path from 'node:path'
import { Worker } from 'node:worker_threads'
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest'
import { resultOf } from '../../../e2e/support/run-result.ts'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { listCheckpoints, readStatus } from '../runs/run-folder.ts'
import { JobControl, readRecords, resolveJob, runJob, runJobInThread } from './public.ts'
import { smallHybridJob, smallLatticeJob } from './testing/small-jobs.ts'
import { atStep } from './testing/steering.ts'

const newFolder = scratchFolders()
afterEach(() => vi.restoreAllMocks())

/** Returns the way to put it back. */
function hide(file) {
  const hidden = path.join(newFolder(), 'hidden')
  fs.renameSync(file, hidden)
  return () => fs.renameSync(hidden, file)
}

async function expectFailure(training, folder, message) {
  await expect(training).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  })
  expect(readStatus(folder)).toMatchObject({ state: 'failed', error: expect.stringMatching(message) })
}

async function expectToResume(folder, undisturbed) {
  expect((await runJob({ folder, resume: true })).state).toBe('finished')
  expect(resultOf(folder)).toEqual(resultOf(undisturbed.folder))
}

describe('a job on features and lattices', () => {
  const corpus = newFolder()
  // The reader holds a few utterances at a time, and so keeps going back to the disk.
  const job = smallLatticeJob(corpus, 'reader.window=400', 'reader.readAhead=1')
  const inMmi = (act) => atStep(undisturbed.stages[0].epochs[1].step + 2, act)
  let undisturbed
  beforeAll(async () => (undisturbed = await runJob({ job, folder: newFolder() })))

  it.each([
    ['features.htk', (act) => atStep(2, act)],
    ['train.mlf', (act) => atStep(2, act)],
    ['lattices', inMmi],
    ['lattices/utt007.lat', inMmi],
  ])('ends when %s vanishes, and resumes once it is back', async (name, when) => {
    const folder = newFolder()
    let putBack
    const control = when(() => (putBack = hide(path.join(corpus, name))))
    const message = new RegExp(`${path.basename(name)}.*: no such file.*Once it is back, resume the run`)
    await expectFailure(runJob({ job, folder }, { control }), folder, message).finally(() => putBack())
    await expectToResume(folder, undisturbed)
  })

  it('does not go on in mid-epoch with another corpus', async () => {
    const folder = newFolder()
    await runJob({ job, folder }, { control: inMmi((control) => control.stop()) })
    const putBack = hide(path.join(corpus, 'lattices/utt007.lat'))
    const message = /corpus has changed.*24 usable utterances then, 23 now/
    await expectFailure(runJob({ folder, resume: true }), folder, message).finally(putBack)
    await expectToResume(folder, undisturbed)
  })

  it('goes on between epochs without a lattice that is gone for good, and says so', async () => {
    const folder = newFolder()
    fs.cpSync(undisturbed.folder, folder, { recursive: true })
    fs.rmSync(listCheckpoints(folder).at(-1).file)
    const putBack = hide(path.join(corpus, 'lattices/utt007.lat'))
    const { notes } = await runJob({ folder, resume: true }).finally(putBack)
    expect(notes.join()).toMatch(/corpus changed before epoch 2 of stage "mmi"/)
    expect([...readRecords(folder)].filter(({ status }) => status === 'skipped')).toMatchObject([
      { stage: 'mmi', epoch: 2, key: 'utt007' },
    ])
  })

  it('takes checkpoints by time as well as by epoch', async () => {
    const stepsOf = ({ folder }) => listCheckpoints(folder).map(({ step }) => step)
    const often = resolveJob({ ...job, stages: [job.stages[0]] }, ['checkpoints.everySeconds=1e-9'])
    expect(stepsOf(undisturbed)).toEqual([0, 8, 16, 16, 22, 28])
    expect(stepsOf(await runJob({ job: often, folder: newFolder() }))).toEqual([...Array(17).keys()])
  })

  it('starts in a folder whose making was cut short by a kill', async () => {
    const folder = newFolder()
    for (const name of ['writer.lock', 'records.jsonl', 'run.json.0123abcd.tmp']) {
      fs.writeFileSync(path.join(folder, name), '{')
      fs.utimesSync(path.join(folder, name), 0, 0)
    }
    await runJob({ job, folder }, { control: atStep(1, (control) => control.stop()) })
    expect(fs.readdirSync(folder).sort()).toEqual(fs.readdirSync(undisturbed.folder).sort())
  })

  it.each(['records.jsonl', 'status.json'])('puts back its own %s', async (name) => {
    const folder = newFolder()
    await runJob({ job, folder }, { control: inMmi(() => fs.rmSync(path.join(folder, name))) })
    expect(resultOf(folder)).toEqual(resultOf(undisturbed.folder))
  })

  it.each([
    ['lock is removed', (folder) => fs.rmSync(path.join(folder, 'writer.lock')), /moved or removed/],
    [
      'records are emptied',
      (folder) => fs.truncateSync(path.join(folder, 'records.jsonl')),
      /changed this log/,
    ],
  ])('ends when its %s, and resumes', async (_, harm, message) => {
    const folder = newFolder()
    await expectFailure(runJob({ job, folder }, { control: inMmi(() => harm(folder)) }), folder, message)
    await expectToResume(folder, undisturbed)
  })

  it('ends when its folder is moved, and resumes in the new place', async () => {
    const [folder, moved] = [newFolder(), path.join(newFolder(), 'moved')]
    const control = inMmi(() => fs.renameSync(folder, moved))
    await expect(runJob({ job, folder }, { control })).rejects.toThrow(/moved or removed/)
    expect(fs.existsSync(folder)).toBe(false)
    await expectToResume(moved, undisturbed)
  })

  it('leaves the folder alone once another machine has taken it over', async () => {
    const folder = newFolder()
    const rival = { 'writer.lock': '{"host":"elsewhere","pid":7,"started":""}', 'status.json': 'the rival’s' }
    const control = inMmi(() => {
      for (const [name, text] of Object.entries(rival)) fs.writeFileSync(path.join(folder, name), text)
    })
    await expect(runJob({ job, folder }, { control })).rejects.toThrow(/process 7 on elsewhere has taken/)
    for (const [name, text] of Object.entries(rival))
      expect(fs.readFileSync(path.join(folder, name), 'utf8')).toBe(text)

    await expect(runJob({ folder, resume: true })).rejects.toThrow(/process 7 on elsewhere is writing/)
    const longAgo = new Date(Date.now() - 121_000)
    fs.utimesSync(path.join(folder, 'writer.lock'), longAgo, longAgo)
    await expectToResume(folder, undisturbed)
  })

  it('stops even inside work that never looks for a stop, and leaves the run ready to resume', async () => {
    const [folder, module] = [newFolder(), path.join(newFolder(), 'stuck.mjs')]
    fs.writeFileSync(
      module,
      'export default () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)',
    )
    const stuck = resolveJob({ ...job, model: { kind: 'module', path: module }, stages: [job.stages[0]] })
    const control = new JobControl()
    // By then the job has passed its last look for a stop.
    const onStatus = ({ activity }) =>
      activity === 'Reading the corpus' && setTimeout(() => control.stop(), 1000)
    const { state } = await runJobInThread({ job: stuck, folder, trustModule: module }, { control, onStatus })
    expect([state, fs.existsSync(path.join(folder, 'writer.lock'))]).toEqual(['stopped', false])
  })

  it('ends when the reader’s thread dies, and resumes', async () => {
    const folder = newFolder()
    const posts = vi.spyOn(Worker.prototype, 'postMessage')
    const control = inMmi(() => void posts.mock.contexts.at(-1).terminate())
    await expectFailure(
      runJob({ job, folder }, { control }),
      folder,
      /^The reader’s thread ended unexpectedly/,
    )
    await expectToResume(folder, undisturbed)
  })

  it.each([
    ['is ended', (worker) => worker.terminate(), /^The training thread ended unexpectedly\. /],
    [
      'runs out of memory',
      (worker) => {
        worker.emit('error', Object.assign(new Error('heap'), { code: 'ERR_WORKER_OUT_OF_MEMORY' }))
        worker.terminate()
      },
      /ran out of memory\. Allow more/,
    ],
  ])('fails when its own thread %s, and resumes in the same process', async (_, end, message) => {
    const folder = newFolder()
    const listens = vi.spyOn(Worker.prototype, 'on')
    const onStatus = ({ step }) => step > 0 && end(listens.mock.contexts[0])
    const long = resolveJob(job, ['epochs=1000'])
    await expectFailure(runJobInThread({ job: long, folder }, { onStatus }), folder, message)
    const { state } = await runJob(
      { folder, resume: true },
      { control: atStep(3, (control) => control.stop()) },
    )
    expect(state).toBe('stopped')
  })
})

describe('a job on recordings', () => {
  const corpus = newFolder()
  const job = smallHybridJob(corpus)
  const recording = path.join(corpus, 'train/speaker/u1.5.wav')
  let undisturbed
  beforeAll(async () => (undisturbed = await runJob({ job, folder: newFolder() })))

  it('ends when one vanishes before its features are made, and resumes once it is back', async () => {
    const folder = newFolder()
    // A recording that has been touched is not taken from the cache.
    fs.utimesSync(recording, new Date(), new Date())
    const { openSync } = fs
    let putBack
    vi.spyOn(fs, 'openSync').mockImplementation((file, ...rest) => {
      if (file === recording) putBack ??= hide(recording)
      return openSync(file, ...rest)
    })
    await expectFailure(runJob({ job, folder }), folder, /u1\.5\.wav: no such file/).finally(() => putBack())
    await expectToResume(folder, undisturbed)
  })

  it('does not need them once training has begun, and clears away what a killed writer left', async () => {
    const folder = newFolder()
    await runJob({ job, folder }, { control: atStep(2, (control) => control.stop()) })
    const unfinished = path.join(folder, 'stages/flat-start/train.mlf.0123abcd.tmp')
    fs.writeFileSync(unfinished, '#!MLF!#')
    const putBack = hide(recording)
    await expectToResume(folder, undisturbed).finally(putBack)
    expect(fs.existsSync(unfinished)).toBe(false)
  })
})
