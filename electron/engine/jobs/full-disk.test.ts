import fs from 'node:fs'
import path from 'node:path'
import { afterEach, expect, it, onTestFinished, vi } from 'vitest'
import { resultOf } from '../../../e2e/support/run-result.ts'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { canMountSmallDisk, mountSmallDisk } from '../../../e2e/support/small-disk.ts'
import { createPages, putRecord } from '../corpus/index/page-store.ts'
import { isRunFolder, listCheckpoints, readStatus } from '../runs/run-folder.ts'
import { runJob } from './public.ts'
import { smallHybridJob, smallLatticeJob } from './testing/small-jobs.ts'

const newFolder = scratchFolders()
afterEach(() => vi.restoreAllMocks())

const fullDisk = (folder) =>
  `${folder}: cannot be written: the disk is full (ENOSPC). Make room, then resume the run.`
const filesIn = (folder) => fs.readdirSync(folder, { recursive: true }).sort()

/** Resumes until the job finishes, calling `before` ahead of each sitting. Gives each failed sitting's last step. */
async function trainThroughFailures(job, folder, before) {
  const failedAt = []
  for (;;) {
    before(failedAt.length)
    let step
    try {
      await runJob({ job, folder, resume: true }, { onStatus: (status) => (step = status.step) })
      return failedAt
    } catch (error) {
      expect(error).toMatchObject({ name: 'InputError', code: 'ENOSPC', message: fullDisk(folder) })
    }
    if (step !== undefined)
      expect(readStatus(folder)).toMatchObject({ state: 'failed', error: fullDisk(folder) })
    if (!isRunFolder(folder)) expect(filesIn(folder)).toEqual([])
    failedAt.push(step)
    expect(failedAt.length).toBeLessThan(100)
  }
}

it.skipIf(!canMountSmallDisk)(
  'a run on a disk that keeps filling up ends as an undisturbed one',
  async () => {
    const job = smallLatticeJob(newFolder())
    const disk = await mountSmallDisk(newFolder())
    onTestFinished(disk.remove)
    const folder = path.join(disk.folder, 'run')
    const failedAt = await trainThroughFailures(job, folder, (failures) => disk.leave(4096 * failures))
    expect(new Set(failedAt).size).toBeGreaterThan(3)
    expect(resultOf(folder)).toEqual(resultOf((await runJob({ job, folder: newFolder() })).folder))
  },
)

it.skipIf(!canMountSmallDisk)('a full page folder is named, and not taken for the run’s disk', async () => {
  const disk = await mountSmallDisk(newFolder())
  onTestFinished(disk.remove)
  disk.leave(0)
  expect(() => putRecord(createPages(disk.folder, 4), [1, 2, 3, 4])).toThrow(
    `${disk.folder}: cannot hold the parsed labels: the disk is full`,
  )
})

/** The disk fills halfway through the first write to each kind of file in `folder`, and stays full until `empty`. */
function fillAtEachKindOfFile(folder) {
  const [{ openSync, writeFileSync }, files, kinds] = [{ ...fs }, new Map(), new Set()]
  let isFull = false
  vi.spyOn(fs, 'openSync').mockImplementation((file, ...rest) => {
    const descriptor = openSync(file, ...rest)
    files.set(descriptor, file)
    return descriptor
  })
  vi.spyOn(fs, 'writeFileSync').mockImplementation((target, content, options) => {
    const file = String(files.get(target) ?? target)
    // Writing over a file where it lies takes no room.
    if (!file.startsWith(folder) || options?.flag === 'r+') return writeFileSync(target, content, options)
    const kind = path
      .relative(folder, file)
      .replaceAll(path.sep, '/')
      .replace(/(\.[0-9a-f]{8})?\.tmp$/, '')
      .replace(/[^/]*\.lat$/, '*.lat')
    if (!isFull && kinds.has(kind)) return writeFileSync(target, content, options)
    if (!isFull) kinds.add(kind)
    writeFileSync(target, content.slice(0, isFull ? 0 : content.length >> 1), options)
    isFull = true
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), {
      code: 'ENOSPC',
      syscall: 'write',
    })
  })
  return { kinds, empty: () => (isFull = false) }
}

it('a job from recordings survives a full disk in every kind of file that it writes', async () => {
  const job = smallHybridJob(newFolder())
  const { folder: undisturbed } = await runJob({ job, folder: newFolder() })
  const folder = newFolder()
  const { kinds, empty } = fillAtEachKindOfFile(folder)
  await trainThroughFailures(job, folder, empty)
  expect([...kinds]).toEqual(
    expect.arrayContaining([
      ...['writer.lock', 'run.json', 'job.yaml', 'status.json', 'records.jsonl', 'epochs.jsonl'],
      ...['features/train/utterances.jsonl', 'stages/mmi/train.mlf', 'stages/mmi/train-lattices/*.lat'],
      ...['stages/mmi/setup.json', 'stages/mmi/dev.json'],
      ...listCheckpoints(undisturbed).map(({ file }) => `checkpoints/${path.basename(file)}`),
    ]),
  )
  expect(resultOf(folder)).toEqual(resultOf(undisturbed))
  expect(filesIn(folder)).toEqual(filesIn(undisturbed))
})
