import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { beforeAll, describe, expect, it } from 'vitest'
import { isRunFolder, listCheckpoints, readStatus } from '../../electron/engine/runs/run-folder.ts'
import { cliScript, latticework, latticeworkJson } from '../support/cli.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { seededRandom } from '../support/random.ts'
import { resultOf } from '../support/run-result.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const utterances = 150
const { settings } = writeLatticeCorpus(newFolder(), { utterances })
const small = [
  'model.width=32',
  'epochs=3',
  'stages.0.minibatch.frames=64',
  'checkpoints.everySeconds=0.02',
  'checkpoints.keep=8',
]
const trainInto = (folder) => [
  'train',
  'htk-mmi',
  '--out',
  folder,
  '--device',
  'cpu',
  '--threads',
  '1',
  '--set',
  ...settings,
  ...small,
]

function copyOf(folder) {
  const copy = path.join(newFolder(), 'run')
  fs.cpSync(folder, copy, { recursive: true })
  return copy
}

/** Starts or resumes the job, and gives its process once it has saved a checkpoint at `step` or later. */
async function trainUntil(folder, step) {
  const child = spawn(process.execPath, [cliScript, ...trainInto(folder), '--resume'], { stdio: 'ignore' })
  const exited = once(child, 'exit')
  while (child.exitCode === null && !(isRunFolder(folder) && listCheckpoints(folder).at(-1)?.step >= step))
    await sleep(2)
  return { child, exited }
}

let whole
beforeAll(() => {
  whole = latticeworkJson(trainInto(newFolder()))
})

describe('latticework train and export', () => {
  it('report each stage’s epochs, and every utterance’s records', () => {
    const epoch = { objective: expect.any(Number), frames: expect.any(Number), seconds: expect.any(Number) }
    expect(whole.stages).toMatchObject(
      ['cross-entropy', 'mmi'].map((criterion) => ({ criterion, epochs: [epoch, epoch, epoch] })),
    )
    const { records } = latticeworkJson(['export', whole.folder, '--stage', 'mmi'])
    expect(
      records.filter(({ stage, dengamma }) => stage === 'mmi' && Number.isFinite(dengamma)),
    ).toHaveLength(3 * utterances)
    const [header, ...rows] = latticework(['export', whole.folder]).stdout.trim().split('\n')
    expect(header).toMatch(/^stage,epoch,step,key,frames,status,objective,dengamma/)
    expect(rows).toHaveLength(6 * utterances)
    expect(listCheckpoints(whole.folder).length).toBeLessThanOrEqual(8)
  })

  it('end as an undisturbed run does, however often they are killed', async () => {
    const folder = newFolder()
    const random = seededRandom(1)
    const steps = whole.stages[1].epochs[2].step
    let kills = 0
    for (let step = 0; step < steps - 40; step += 50 + random.below(80)) {
      const { child, exited } = await trainUntil(folder, step)
      await sleep(random.below(15))
      child.kill('SIGKILL')
      await exited
      kills += Number(readStatus(folder).state === 'interrupted')
    }
    expect(kills).toBeGreaterThan(1)
    latticeworkJson(['train', '--out', folder, '--resume', '--device', 'cpu', '--threads', 1])
    expect(resultOf(folder)).toEqual(resultOf(whole.folder))
  })

  it('go on from an earlier checkpoint past a damaged one and a torn record', () => {
    const folder = copyOf(whole.folder)
    const { file } = listCheckpoints(folder).at(-1)
    const bytes = fs.readFileSync(file)
    bytes[bytes.length - 100] ^= 1
    fs.writeFileSync(file, bytes)
    fs.appendFileSync(path.join(folder, 'records.jsonl'), '{"stage":"mm')
    expect(latticeworkJson([...trainInto(folder), '--resume']).notes.join()).toMatch(/damaged/)
    expect(resultOf(folder)).toEqual(resultOf(whole.folder))
  })

  it.each(['SIGTERM', 'SIGINT'])('keep a second writer out, and save before ending on %s', async (signal) => {
    const folder = newFolder()
    const { child, exited } = await trainUntil(folder, 1)
    child.kill('SIGSTOP')
    const second = latticework([...trainInto(folder), '--resume'])
    child.kill(signal)
    child.kill('SIGCONT')
    await exited
    expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining(`process ${child.pid} on`) })
    expect(readStatus(folder)).toMatchObject({ state: 'stopped', step: listCheckpoints(folder).at(-1).step })
  })

  it.skipIf(process.platform === 'win32')('end with a sentence at a limit on file sizes, and resume', () => {
    const folder = newFolder()
    const command = [process.execPath, cliScript, ...trainInto(folder)]
    const limited = spawnSync('sh', ['-c', 'ulimit -f 200 && exec "$@"', 'sh', ...command], {
      encoding: 'utf8',
    })
    const sentence = `${folder}: cannot be written: a file has reached the size limit (EFBIG). Make room, then resume the run.`
    expect([limited.status, limited.stderr.trim().split('\n').at(-1)]).toEqual([1, sentence])
    expect(readStatus(folder)).toMatchObject({ state: 'failed', error: sentence })
    latticeworkJson([...trainInto(folder), '--resume'])
    expect(resultOf(folder)).toEqual(resultOf(whole.folder))
  })

  it('refuse a newer run format', () => {
    const folder = copyOf(whole.folder)
    fs.writeFileSync(path.join(folder, 'run.json'), '{ "formatVersion": 99 }')
    expect(latticework(['export', folder])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/format 99.*newer Latticework/),
    })
  })

  it('refuse a mistyped path, and leave no run in the way of the next try', () => {
    const folder = newFolder()
    expect(latticework([...trainInto(folder), 'labels=nowhere.mlf'])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^.*nowhere\.mlf: no such file.*corpus\.labels\.\n$/),
    })
    expect(fs.readdirSync(folder)).toEqual([])
  })

  it.each([
    ['to overwrite a run', () => trainInto(whole.folder), 1, /already holds a run/],
    [
      'other settings on resuming',
      () => [...trainInto(whole.folder), 'seed=9', '--resume'],
      1,
      /settings differ/,
    ],
    ['an unknown flag', () => ['train', 'demo', '--fast'], 2, /unknown option/],
  ])('refuse %s in a sentence', (_, args, status, message) => {
    const result = latticework(args())
    expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) })
    expect(result.stderr).not.toMatch(/\n\s+at /)
  })
})
