import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it, vi } from 'vitest'
import { stringify as toYaml } from 'yaml'
import { resolveJob, runJob } from '../../electron/engine/index.ts'
import { smallHybridJob, smallLatticeJob } from '../../electron/engine/jobs/testing/small-jobs.ts'
import { readRecords } from '../../electron/engine/runs/logs.ts'
import { listCheckpoints, readStatus } from '../../electron/engine/runs/run-folder.ts'
import { latticework } from '../support/cli.ts'
import { canEmulateGpu, emulatedGpu, requireEmulatedGpu } from '../support/emulated-gpu.ts'
import { hasMpirun, ranksJson, startRanks } from '../support/mpirun.ts'
import { resultOf } from '../support/run-result.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const latticeJob = smallLatticeJob(newFolder(), 'model.dropout=0.2')
const [frames, mmi] = latticeJob.stages
// Of 24 utterances, 23 at a time, the last leaves one rank with nothing.
const minibatch = { mode: 'utterances', utterances: 23 }
const lstm = { kind: 'lstm', layers: 1, width: 8, dropout: 0.2 }
const ctc = {
  name: 'ctc',
  criterion: { kind: 'ctc' },
  epochs: 2,
  minibatch,
  model: { ...lstm, subsampling: 2 },
}
const pieces = { mode: 'truncated', frames: 16, channels: 5, carryState: true }
const truncated = { ...frames, name: 'truncated', model: lstm, minibatch: pieces }
const everyMode = resolveJob({ ...latticeJob, stages: [frames, { ...mmi, minibatch }, truncated, ctc] })

function command(job, folder) {
  const file = path.join(newFolder(), 'job.yaml')
  fs.writeFileSync(file, toYaml(job))
  return ['train', file, '--out', folder, '--resume']
}
const twice = (args) => [args, args]
const trainTogether = (job, folder = newFolder()) => ranksJson(twice(command(job, folder)))
const trainAlone = (job) => runJob({ job, folder: newFolder() })

const objectivesOf = ({ stages }) => stages.flatMap(({ epochs }) => epochs.map(({ objective }) => objective))
const namesOf = ({ folder }) =>
  [...readRecords(folder)].map(({ stage, epoch, key, frames }) => `${stage} ${epoch} ${key} ${frames}`).sort()

function expectAlike(together, alone) {
  expect(objectivesOf(together)).toEqual(objectivesOf(alone).map((objective) => expect.closeTo(objective, 4)))
  expect(namesOf(together)).toEqual(namesOf(alone))
}

/** Variables under which the second rank runs `code` in place of opening a lattice, which it names `file`. */
function atLatticeOfSecondRank(code) {
  const script = path.join(newFolder(), 'mishap.cjs')
  fs.writeFileSync(
    script,
    `const fs = require('node:fs'), { openSync } = fs
     if (process.env.OMPI_COMM_WORLD_RANK === '1')
       fs.openSync = (file, ...rest) => (String(file).endsWith('.lat') ? ${code} : openSync(file, ...rest))`,
  )
  return { NODE_OPTIONS: `--require ${script}` }
}

const sentences = (stderr, pattern) => stderr.split('\n').filter((line) => pattern.test(line))

describe.skipIf(!hasMpirun)('two ranks under mpirun', () => {
  let alone, undisturbed
  beforeAll(async () => {
    alone = await trainAlone(everyMode)
    undisturbed = await trainTogether({ ...everyMode, checkpoints: { everySeconds: 1e-9, keep: 1000 } })
  })

  it('train as one process does in every mode, into one folder, and print one document', () => {
    expect(undisturbed.device).toMatch(/^2 x CPU/)
    expectAlike(undisturbed, alone)
  })

  it('run a recipe that makes features, alignments and lattices, and tunes a decoder', async () => {
    const job = smallHybridJob(newFolder())
    const [together, alone] = [await trainTogether(job), await trainAlone(job)]
    expectAlike(together, alone)
    expect(together.stages[1].dev).toEqual(alone.stages[1].dev)
  })

  it.each([
    ['uneven shares', 200, []],
    ['none for the second', 90_000, [expect.stringMatching(/too few chunks \(1\) to keep 2 ranks busy/)]],
  ])('read every utterance once an epoch from chunk subsets, with %s', async (_, chunkFrames, notes) => {
    const job = resolveJob(everyMode, ['reader.distribution=chunks', `reader.chunkFrames=${chunkFrames}`])
    const together = await trainTogether(job)
    expect(namesOf(together)).toEqual(namesOf(alone))
    expect(together.notes.filter((note) => note.includes('chunks'))).toEqual(notes)
  })

  it('end when one loses a file, and when one is killed, and resume to an undisturbed run’s result', async () => {
    const folder = newFolder()
    const sitting = (code) => startRanks(twice(command(everyMode, folder)), atLatticeOfSecondRank(code)).ended
    const { status, stderr } = await sitting("openSync(file + '.gone')")
    const said = sentences(stderr, /no such file/)
    expect([status, said]).toEqual([1, [expect.stringMatching(/^Rank 1, on .*\.lat: no such file/)]])
    expect(readStatus(folder)).toMatchObject({ state: 'failed', error: said[0] })

    expect(await sitting("process.kill(process.pid, 'SIGKILL')")).toMatchObject({ status: 137, hung: false })
    // mpirun does not wait for the rank that it kills.
    await expect.poll(() => readStatus(folder).state, { timeout: 30_000 }).toBe('interrupted')
    await trainTogether(everyMode, folder)
    expect(resultOf(folder)).toEqual(resultOf(undisturbed.folder))
  })

  it('save and stop when mpirun gets SIGUSR2', async () => {
    const folder = newFolder()
    const { pid, ended } = startRanks(twice(command(resolveJob(latticeJob, ['epochs=100000']), folder)))
    await vi.waitUntil(() => listCheckpoints(folder).length > 0, { timeout: 90_000 })
    process.kill(pid, 'SIGUSR2')
    const { status, stdout } = await ended
    expect([status, JSON.parse(stdout).state]).toEqual([1, 'stopped'])
    expect(readStatus(folder).step).toBe(listCheckpoints(folder).at(-1).step)
  })

  it('hand over to one process in mid-epoch, unless each had a place of its own', async () => {
    const resumeAlone = async (step) => {
      const folder = newFolder()
      fs.cpSync(undisturbed.folder, folder, { recursive: true })
      for (const later of listCheckpoints(folder)) if (later.step > step) fs.rmSync(later.file)
      expect(listCheckpoints(folder).at(-1).step).toBe(step)
      return runJob({ folder, resume: true })
    }
    expectAlike(await resumeAlone(3), alone)
    await expect(resumeAlone(23)).rejects.toThrow(/"truncated". Resume with as many \(2\)/)
  })

  it('say which rank failed, when it is not the first', async () => {
    const args = command(latticeJob, newFolder())
    const { status, stderr } = await startRanks([args, [...args, '--device', 'cuda']]).ended
    expect(status).toBe(1)
    expect(sentences(stderr, /CUDA|NVIDIA/)).toEqual([expect.stringMatching(/^Rank 1, on /)])
  })

  it.each([
    ['a wrong flag', ['--fast'], 2, /unknown option/],
    ['a wrong job', ['--set', 'seed=many'], 1, /seed/],
    ['a missing file', ['--set', 'labels=nowhere.mlf'], 1, /nowhere\.mlf: no such file/],
  ])('report %s once', async (_, more, status, message) => {
    const result = await startRanks(twice([...command(latticeJob, newFolder()), ...more])).ended
    expect(result).toMatchObject({ status, stdout: '' })
    expect(sentences(result.stderr, message)).toHaveLength(1)
  })

  it('refuse to train apart under the launcher of another MPI', () => {
    const folder = path.join(newFolder(), 'run')
    const env = { ...process.env, PMI_RANK: '0', PMI_SIZE: '2' }
    const { status, stderr } = latticework(command(latticeJob, folder), { env })
    expect([status, fs.existsSync(folder)]).toEqual([1, false])
    expect(stderr).toMatch(/mpirun started 2 processes, but the MPI library sees 1/)
  })
})

describe.skipIf(!hasMpirun || !canEmulateGpu)('ranks on an emulated machine with two GPUs', () => {
  const job = resolveJob({ ...latticeJob, device: 'auto', stages: [{ ...frames, epochs: 1 }] })
  const cache = newFolder()
  async function train(...devices) {
    requireEmulatedGpu()
    const args = command(job, newFolder())
    const commands = devices.map((device) => [...args, '--device', device])
    return ranksJson(commands, { ...emulatedGpu, XDG_CACHE_HOME: cache })
  }

  it('share them when there are more ranks, say so, and train as one process does', async () => {
    const together = await train('cuda', 'cuda', 'cuda')
    expect(together).toMatchObject({
      device: expect.stringMatching(/^3 x Emulated GPU/),
      notes: [expect.stringMatching(/^3 ranks share 2 GPUs/)],
    })
    expectAlike(together, await trainAlone({ ...job, device: 'cpu' }))
  })

  it('all take the CPU under auto if one has no GPU', async () => {
    expect(await train('auto', 'cpu')).toMatchObject({
      device: expect.stringMatching(/^2 x CPU/),
      notes: [expect.stringMatching(/^Rank 1, on .* has no GPU/)],
    })
  })
})
