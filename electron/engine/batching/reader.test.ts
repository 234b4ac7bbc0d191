import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { frameCount, rowSpanOf } from '../backend/layout.ts'
import { openReader } from './open-reader.ts'
import { classOfFrame, framesOf, open, readEpoch, writeCorpus } from '../corpus/testing/corpus-files.ts'

const newFolder = scratchFolders()
const between = (min, max) => fc.integer({ min, max })
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined })
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0)
const allFrames = (lengths) =>
  lengths.flatMap((frames, u) => Array.from({ length: frames }, (_, t) => `${u}:${t}`))

const corpora = fc.record({
  lengths: fc.array(between(1, 14), { minLength: 1, maxLength: 24, size: 'max' }),
  reader: fc.record({
    randomize: fc.constantFrom('block', 'rolling', 'none'),
    window: between(1, 250),
    chunkFrames: optional(between(1, 30)),
    distribution: fc.constantFrom('split', 'chunks'),
  }),
  seed: between(0, 1000),
  ranks: between(1, 3),
})
const modes = {
  frames: fc.record({ mode: fc.constant('frames'), frames: between(1, 40) }),
  utterances: fc.record({
    mode: fc.constant('utterances'),
    utterances: between(3, 6),
    bucket: optional(between(1, 8)),
  }),
  'utterances within a budget': fc.record({ mode: fc.constant('utterances'), frames: between(1, 40) }),
  'utterances that fill gaps': fc.record({
    mode: fc.constant('utterances'),
    utterances: between(3, 6),
    fillGaps: fc.constant(true),
  }),
  truncated: fc.record({
    mode: fc.constant('truncated'),
    frames: between(1, 9),
    channels: between(3, 5),
    carryState: fc.boolean(),
  }),
}

function check(mode, extra, property) {
  return fc.assert(
    fc.asyncProperty(corpora, mode, extra, async ({ lengths, reader, seed, ranks }, minibatch, more) => {
      const corpus = open(writeCorpus(newFolder(), lengths), reader)
      const readers = Array.from({ length: ranks }, () => openReader(corpus, { worker: false }))
      const readRanks = (config, request) =>
        Promise.all(
          readers.map((one, rank) =>
            readEpoch(one, { ...minibatch, ...config }, { seed, rank, ranks, ...request }),
          ),
        )
      await property({ corpus, lengths, minibatch, seed, readRanks }, more)
    }),
    { seed: 7, numRuns: 40 },
  )
}

function expectConsistent(minibatch, lengths) {
  const { layout, utteranceOfRow, frameOfRow, features, labels, utterances } = minibatch
  const rows = layout.channels * layout.steps
  const owners = Array(rows).fill(-1)
  for (const span of layout.sequences) {
    const { firstRow, rowStep, frames } = rowSpanOf(layout, span)
    expect(frames).toBeGreaterThan(0)
    const utterance = utterances[span.id]
    if (utterance) expect(span.end - span.begin).toBe(lengths[utterance.index])
    for (let step = 0, row = firstRow; step < frames; step++, row += rowStep) {
      if (owners[row] !== -1) expect.unreachable('sequences overlap')
      if (utterance && frameOfRow[row] !== step - Math.min(span.begin, 0))
        expect.unreachable('frames out of order')
      owners[row] = utterance?.index ?? utteranceOfRow[row]
    }
  }
  expect(utteranceOfRow).toEqual(owners)
  expect(minibatch.frames).toBe(frameCount(layout))
  expect(features.features).toEqual(owners.flatMap((u, row) => (u < 0 ? [0, 0] : [u, frameOfRow[row]])))
  expect(labels.labels.classes).toEqual(
    owners.map((u, row) => (u < 0 ? -1 : classOfFrame(u, frameOfRow[row]))),
  )
}

describe.each(Object.entries(modes))('%s', (_, mode) => {
  test('each frame comes once a sweep, to one rank, and ranks keep in step', () =>
    check(mode, fc.tuple(between(1, 5), fc.boolean()), async ({ lengths, readRanks }, [epoch, endToEnd]) => {
      const byRank = await readRanks({}, { epoch, endToEnd })
      const all = byRank.flatMap(({ minibatches }) => minibatches)
      expect(all.flatMap(framesOf).sort()).toEqual(allFrames(lengths).sort())
      for (const minibatch of all) expectConsistent(minibatch, lengths)
      for (const { frames, minibatches } of byRank) {
        expect(frames).toBe(sum(lengths))
        expect(minibatches.map(({ position }) => position)).toEqual(
          byRank[0].minibatches.map(({ position }) => position),
        )
        expect(minibatches.map(({ endOfEpoch }) => endOfEpoch)).toEqual(
          minibatches.map((_, at) => at === minibatches.length - 1),
        )
        expect(minibatches.filter(({ endOfSweep }) => endOfSweep)).toHaveLength(1)
        minibatches.forEach(({ globalFrames }, at) => {
          expect(globalFrames).toBe(sum(byRank.map((rank) => rank.minibatches[at].frames)))
        })
      }
    }))

  test('epochs of any size tile the sweeps', () =>
    check(mode, between(2, 5), async ({ lengths, readRanks }, epochs) => {
      // Two sweeps in `epochs` parts, or for an awkward length `epochs` sweeps in one.
      const divides = (2 * sum(lengths)) % epochs === 0
      const [count, sweeps] = divides ? [epochs, 2] : [1, epochs]
      const delivered = []
      for (let epoch = 1; epoch <= count; epoch++) {
        const byRank = await readRanks({ epochFrames: (sweeps * sum(lengths)) / count }, { epoch })
        const frames = byRank.flatMap(({ minibatches }) => minibatches.flatMap(framesOf))
        expect(frames).toHaveLength(byRank[0].frames)
        delivered.push(...frames)
      }
      expect(delivered.sort()).toEqual(Array(sweeps).fill(allFrames(lengths)).flat().sort())
    }))

  test('a new reader resumes from any position exactly', () =>
    check(
      mode,
      fc.tuple(between(1, 3), optional(between(15, 200)), fc.nat()),
      async (given, [epoch, epochFrames, pick]) => {
        const byRank = await given.readRanks({ epochFrames }, { epoch })
        const rank = pick % byRank.length
        const { minibatches } = byRank[rank]
        fc.pre(minibatches.length > 0)
        const done = pick % minibatches.length
        const request = {
          epoch,
          seed: given.seed,
          rank,
          ranks: byRank.length,
          position: byRank[0].minibatches[done].position,
        }
        const resumed = await readEpoch(
          openReader(given.corpus, { worker: false }),
          { ...given.minibatch, epochFrames },
          request,
        )
        expect(resumed.minibatches).toEqual(minibatches.slice(done + 1))
      },
    ))

  test('ranks that split minibatches get together what one process gets', () =>
    check(mode, fc.constant(null), async ({ corpus, minibatch, seed, readRanks }) => {
      fc.pre(corpus.request.reader.distribution === 'split' || minibatch.mode === 'frames')
      const byRank = await readRanks()
      const alone = await readEpoch(openReader(corpus, { worker: false }), minibatch, { seed })
      expect(
        alone.minibatches.map((_, at) => byRank.flatMap((rank) => framesOf(rank.minibatches[at])).sort()),
      ).toEqual(alone.minibatches.map((one) => framesOf(one).sort()))
    }))
})

describe('on a small corpus', () => {
  const lengths = [7, 3, 2, 9, 1, 4, 5]
  const readerOf = (reader = {}, options = {}) =>
    openReader(open(writeCorpus(newFolder(), lengths, options), { randomize: 'none', ...reader }), {
      worker: false,
    })
  const spans = ({ sequences }) => sequences.map(({ channel, begin, end }) => [channel, begin, end])
  const keys = ({ minibatches }) =>
    minibatches.map(({ utterances }) => utterances.map(({ key }) => key).join())

  test('channels follow their schedule', async () => {
    const reader = readerOf()
    const channels = []
    for (const epoch of [1, 2, 3, 4]) {
      const { minibatches } = await readEpoch(
        reader,
        { mode: 'truncated', frames: 4, channels: '1:3*2:2' },
        { epoch },
      )
      channels.push(minibatches[0].layout.channels)
    }
    expect(channels).toEqual([1, 3, 3, 2])
  })

  test('waiting utterances go behind short ones, if that leaves a step free', async () => {
    const epoch = await readEpoch(readerOf(), { mode: 'utterances', utterances: 2, fillGaps: true })
    expect(keys(epoch)).toEqual(['u0,u1,u2,u4', 'u5,u3', 'u6'])
    expect(spans(epoch.minibatches[0].layout)).toEqual([
      [0, 0, 7],
      [1, 0, 3],
      [1, 3, 5],
      [1, 5, 6],
    ])
  })

  test('a budget takes utterances while they fit, and always one', async () => {
    expect(keys(await readEpoch(readerOf(), { mode: 'utterances', frames: 5 }))).toEqual([
      'u0',
      'u1,u2',
      'u3',
      'u4,u5',
      'u6',
    ])
  })

  test('buckets are sorted by length, up and down by turns', async () => {
    const epoch = await readEpoch(readerOf(), { mode: 'utterances', utterances: 7, bucket: 4 })
    expect(epoch.minibatches[0].utterances.map(({ frames }) => frames)).toEqual([2, 3, 7, 9, 5, 4, 1])
  })

  test('end to end, a minibatch is one channel without gaps', async () => {
    const { minibatches } = await readEpoch(
      readerOf(),
      { mode: 'utterances', utterances: 3 },
      { endToEnd: true },
    )
    expect(minibatches[0].layout).toMatchObject({ channels: 1, steps: 12 })
  })

  test('a truncated channel takes as many new utterances as it has room for', async () => {
    const { minibatches } = await readEpoch(readerOf(), {
      mode: 'truncated',
      frames: 14,
      channels: 1,
      carryState: true,
    })
    expect(minibatches.map(({ layout }) => spans(layout))).toEqual([
      [
        [0, 0, 7],
        [0, 7, 10],
        [0, 10, 12],
        [0, 12, 21],
      ],
      [
        [0, -2, 7],
        [0, 7, 8],
        [0, 8, 12],
        [0, 12, 17],
      ],
      [[0, -2, 3]],
    ])
    expect(minibatches.map(({ stateLayout }) => spans(stateLayout))).toEqual([
      [[0, 0, 21]],
      [[0, -14, 17]],
      [[0, -14, 3]],
    ])
  })

  test('carried state crosses an utterance that ends with its minibatch', async () => {
    const { minibatches } = await readEpoch(readerOf(), {
      mode: 'truncated',
      frames: 7,
      channels: 1,
      carryState: true,
    })
    expect(minibatches.slice(0, 2).map(({ stateLayout }) => spans(stateLayout))).toEqual([
      [[0, 0, 8]],
      [[0, -7, 14]],
    ])
  })

  test('partial minibatches can be dropped, unless there is no other', async () => {
    const sizes = async (config) => {
      const { frames, minibatches } = await readEpoch(readerOf(), { mode: 'frames', ...config })
      expect(frames).toBe(sum(minibatches.map((one) => one.frames)))
      return minibatches.map((one) => one.frames)
    }
    expect(await sizes({ frames: 12 })).toEqual([12, 12, 7])
    expect(await sizes({ frames: 12, dropPartial: true })).toEqual([12, 12])
    expect(await sizes({ frames: 12, dropPartial: true, epochFrames: 36 })).toEqual([12, 12, 12])
    expect(await sizes({ frames: 40, dropPartial: true })).toEqual([31])
  })

  test('reading can start from a sample position', async () => {
    const frames = await readEpoch(readerOf(), { mode: 'frames', frames: 2, startFrame: 8 })
    expect(framesOf(frames.minibatches[0])).toEqual(['1:1', '1:2'])
    expect(frames.minibatches[0].position).toEqual({ sample: 10 })
    const utterances = await readEpoch(
      readerOf(),
      { mode: 'utterances', utterances: 3 },
      { position: { sample: 8 } },
    )
    expect(keys(utterances)).toEqual(['u2,u3,u4', 'u5,u6'])
  })

  test('the order changes with the seed and the sweep, and `inOrder` overrides it', async () => {
    const order = async (request) =>
      keys(
        await readEpoch(readerOf({ randomize: 'block' }), { mode: 'utterances', utterances: 7 }, request),
      )[0]
    const orders = [
      await order({}),
      await order({ seed: 2 }),
      await order({ epoch: 2 }),
      await order({ inOrder: true }),
    ]
    expect(new Set(orders).size).toBe(4)
    expect(await order({})).toBe(orders[0])
    expect(orders[3]).toBe('u0,u1,u2,u3,u4,u5,u6')
  })

  test.each([
    { mode: 'frames', frames: 4 },
    { mode: 'utterances', utterances: 1 },
    { mode: 'truncated', frames: 4, channels: 2 },
  ])('an utterance with NaN is left out and reported once: $mode', async (minibatch) => {
    const reader = readerOf({ randomize: 'block' }, { frame: (u, t) => [u, u === 3 && t === 5 ? NaN : t] })
    const { minibatches } = await readEpoch(reader, minibatch)
    expect(minibatches.flatMap(({ skipped }) => skipped)).toMatchObject([
      { key: 'u3', frames: 9, reason: 'has NaN or infinity in frame 5 of its features' },
    ])
    expect(minibatches.flatMap(framesOf).sort()).toEqual(allFrames(lengths.with(3, 0)).sort())
    for (const one of minibatches) expectConsistent(one, lengths)
  })

  test('refuses more chunk subsets than channels, and a position saved with other ranks', async () => {
    const reader = readerOf({ distribution: 'chunks' })
    const minibatch = { mode: 'truncated', channels: 2 }
    await expect(readEpoch(reader, minibatch, { ranks: 3 })).rejects.toThrow(
      '3 processes cannot share 2 channels',
    )
    const { position } = (await readEpoch(reader, minibatch, { ranks: 2 })).minibatches[0]
    await expect(readEpoch(reader, minibatch, { position })).rejects.toThrow('another number of processes')
  })
})
