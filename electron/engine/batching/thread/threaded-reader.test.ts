import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { Worker } from 'node:worker_threads'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { installedFile } from '../../formats/io/installation.ts'
import { InputError } from '../../schema/errors.ts'
import { SpecAugmentConfig } from '../../schema/job/features.ts'

import { openReader } from '../open-reader.ts'
import { open, plainCopy, readEpoch, requestOf, writeCorpus } from '../../corpus/testing/corpus-files.ts'

const newFolder = scratchFolders()
const lengths = Array.from({ length: 30 }, (_, u) => 3 + ((u * 7) % 23))
const inFrames = { epoch: 1, seed: 1, minibatch: { mode: 'frames', frames: 16 } }

function threaded(corpus, options = {}) {
  const reader = openReader(corpus, options)
  onTestFinished(() => reader.close())
  return reader
}

test('the worker gives the same minibatches as the thread itself, through changes of mode', async () => {
  const corpus = open(writeCorpus(newFolder(), lengths), { window: 160, context: [1, 2] })
  const [far, near] = [threaded(corpus), openReader(corpus, { worker: false })]
  for (const [minibatch, request] of [
    [{ mode: 'frames', frames: 16 }, { labelMatrix: 'sparse' }],
    [{ mode: 'utterances' }, { precision: 'float64', specAugment: SpecAugmentConfig.parse({}) }],
    [
      { mode: 'truncated', channels: 3, carryState: true },
      { rank: 1, ranks: 2, epoch: 2 },
    ],
  ]) {
    const expected = await readEpoch(near, minibatch, request)
    expect(expected.minibatches.length).toBeGreaterThan(3)
    expect(await readEpoch(far, minibatch, request)).toEqual(expected)
  }
})

test('reading ahead never overwrites the minibatch in use or the one before', async () => {
  const reader = threaded(open(writeCorpus(newFolder(), lengths), { readAhead: 2 }))
  const held = []
  for await (const minibatch of await reader.startEpoch(inFrames)) {
    held.push({ minibatch, copy: plainCopy(minibatch) })
    await setTimeout(10)
    for (const { minibatch, copy } of held.slice(-2)) expect(plainCopy(minibatch)).toEqual(copy)
  }
  expect(new Set(held.map(({ copy }) => String(copy.features.features))).size).toBe(held.length)
})

test('an epoch can be abandoned for another', async () => {
  const reader = threaded(open(writeCorpus(newFolder(), lengths)))
  const whole = await readEpoch(reader, inFrames.minibatch)
  const abandoned = (await reader.startEpoch({ ...inFrames, epoch: 2 }))[Symbol.asyncIterator]()
  await abandoned.next()
  expect(await readEpoch(reader, inFrames.minibatch)).toEqual(whole)
  expect((await abandoned.next()).done).toBe(true)
})

test.each([true, false])(
  'each buffer is pinned once before use, and unpinned in the end (worker: %s)',
  async (worker) => {
    const pinned = new Set()
    let pins = 0
    const pin = (buffer) => {
      pins++
      pinned.add(buffer)
      return () => expect(pinned.delete(buffer)).toBe(true)
    }
    const reader = openReader(open(writeCorpus(newFolder(), lengths), { readAhead: 1 }), { worker, pin })
    for (const precision of ['float32', 'float32', 'float64']) {
      for await (const { features } of await reader.startEpoch({ ...inFrames, precision })) {
        // Across threads, one memory has several SharedArrayBuffer objects; a write shows which are the same.
        features.features[0] = -5
        expect([...pinned].some((buffer) => new features.features.constructor(buffer)[0] === -5)).toBe(true)
        features.features[0] = 0
      }
    }
    const buffers = 2 * (worker ? 3 : 2)
    expect([pins, pinned.size]).toEqual([2 * buffers, buffers])
    await reader.close()
    expect(pinned.size).toBe(0)
  },
)

test('a file that vanishes is an input error, and the reader works again once it is back', async () => {
  const folder = newFolder()
  const corpus = open(writeCorpus(folder, lengths))
  const archive = path.join(folder, 'feats.htk')
  fs.renameSync(archive, `${archive}.away`)
  const reader = threaded(corpus)
  const error = await readEpoch(reader, inFrames.minibatch).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(InputError)
  expect(error.message).toContain(`${archive}: no such file`)
  fs.renameSync(`${archive}.away`, archive)
  expect((await readEpoch(reader, inFrames.minibatch)).minibatches.at(-1).endOfEpoch).toBe(true)
})

test('closing wakes whoever waits', async () => {
  const reader = threaded(open(writeCorpus(newFolder(), lengths)))
  const waiting = expect(reader.startEpoch(inFrames)).rejects.toThrow('closed')
  await reader.close()
  await waiting
})

test('it works from inside another worker, which ends without closing it', async () => {
  const folder = newFolder()
  const script = path.join(folder, 'consumer.mjs')
  fs.writeFileSync(
    script,
    `import { parentPort, workerData } from 'node:worker_threads'
     import { openCorpus, openReader } from '${pathToFileURL(installedFile('dist/bundle/index.js'))}'
     let frames = 0
     for await (const one of await openReader(openCorpus(workerData.request)).startEpoch(workerData.epoch)) frames += one.frames
     parentPort.postMessage(frames)`,
  )
  const worker = new Worker(script, {
    workerData: { request: requestOf(writeCorpus(folder, lengths)), epoch: inFrames },
  })
  expect(await Promise.all([once(worker, 'message'), once(worker, 'exit')])).toEqual([
    [lengths.reduce((a, b) => a + b)],
    [0],
  ])
})
