import fc from 'fast-check'
import { expect, test } from 'vitest'
import { ChunkCache } from './chunk-cache.ts'
import { formChunks } from '../corpus/index/chunks.ts'
import { countUpTo, randomFrom, shuffle } from '../backend/random.ts'
import { Timeline } from './timeline.ts'

const between = (min, max) => fc.integer({ min, max })
const settings = fc.record({
  lengths: fc.array(between(1, 20), { minLength: 1, maxLength: 60, size: 'max' }),
  window: between(1, 400),
  chunkFrames: between(1, 40),
  items: fc.constantFrom('frames', 'utterances'),
  seed: fc.nat(),
  sweep: between(0, 1_000_000_000),
})
const startsOf = (lengths) => lengths.reduce((starts, length) => [...starts, starts.at(-1) + length], [0])

function itemsOfSweep(timeline, sweep) {
  const items = []
  for (let position = sweep * timeline.sweepFrames; position < (sweep + 1) * timeline.sweepFrames;) {
    const item = timeline.at(position)
    items.push({ ...item, offset: position - sweep * timeline.sweepFrames })
    position += item.samples
  }
  return items
}

function checkSweeps(randomize, property) {
  fc.assert(
    fc.property(settings, (given) => {
      const chunks = formChunks(given.lengths, given)
      const timeline = new Timeline(given.lengths, chunks, { ...given, randomize })
      property(itemsOfSweep(timeline, given.sweep), given, chunks)
    }),
    { seed: 3, numRuns: 200 },
  )
}

test('block randomisation keeps every item inside the window of its position', () => {
  checkSweeps('block', (items, { lengths, window }) => {
    const sizes = []
    for (const { chunk, samples } of items) sizes[chunk] = (sizes[chunk] ?? 0) + samples
    const starts = startsOf(sizes)
    expect(starts.at(-1)).toBe(startsOf(lengths).at(-1))
    const outside = items.filter(({ chunk, offset }) => {
      const home = starts.findLastIndex((start) => start <= offset)
      return (
        chunk !== home &&
        !(starts[home] - starts[chunk] <= window / 2 && starts[chunk + 1] - starts[home] < window / 2)
      )
    })
    expect(outside).toEqual([])
  })
})

test('a rolling window moves nothing further than half its size', () => {
  checkSweeps('rolling', (items, { lengths, window }) => {
    const starts = startsOf(lengths)
    expect(
      items.filter(({ id, first, offset }) => Math.abs(starts[id] + first - offset) > window / 2),
    ).toEqual([])
  })
})

test('frames fetched together are those fetched one by one', () => {
  const lengths = Array.from({ length: 40 }, (_, u) => 1 + (u % 9))
  const options = { randomize: 'block', window: 60, items: 'frames', seed: 1 }
  const timeline = new Timeline(lengths, formChunks(lengths, options), options)
  const { ids, firsts, chunks } = timeline.framesIn(7, 500)
  expect(Array.from(ids, (_, at) => timeline.at(7 + at))).toMatchObject(
    Array.from(ids, (id, at) => ({ id, first: firsts[at], chunk: chunks[at] })),
  )
})

test('without randomisation the order is the list’s', () => {
  checkSweeps('none', (items, { lengths }) => {
    const starts = startsOf(lengths)
    expect(items.map(({ id, first }) => starts[id] + first)).toEqual(items.map(({ offset }) => offset))
  })
})

test.each(['block', 'rolling'])('%s randomisation really mixes frames', (randomize) => {
  const lengths = Array(400).fill(50)
  const options = { randomize, window: 4000, items: 'frames', seed: 1 }
  const items = itemsOfSweep(new Timeline(lengths, formChunks(lengths, options), options), 0)
  const sameAsBefore = items.filter(({ id }, at) => id === items[at - 1]?.id)
  expect(sameAsBefore.length / items.length).toBeLessThan(0.05)
})

test('every order of three is about equally likely across seeds', () => {
  const counts = new Map()
  for (let seed = 0; seed < 6000; seed++) {
    const order = shuffle(countUpTo(3), randomFrom(seed, 0)).join()
    counts.set(order, (counts.get(order) ?? 0) + 1)
  }
  expect(counts.size).toBe(6)
  for (const count of counts.values()) expect(Math.abs(count - 1000)).toBeLessThan(120)
})

test('a chunk closes once it exceeds its size', () => {
  const chunks = formChunks([45_000, 45_000, 1, 100_000, 5], { window: 10_000_000 })
  expect(chunks.map(({ utterances }) => utterances)).toEqual([3, 1, 1])
})

test.each([
  { window: 2000, reads: 3 * 400 },
  { window: 20_000, reads: 400 },
])('three sweeps read each chunk at most once each, into about a window of $window', ({ window, reads }) => {
  const lengths = Array(400).fill(50)
  const options = { randomize: 'block', window, items: 'frames', seed: 1 }
  const chunks = formChunks(lengths, options)
  const timeline = new Timeline(lengths, chunks, options)
  const slabs = new Set()
  let count = 0
  const read = (utterance, allocate) => {
    count++
    const values = allocate(50).fill(utterance)
    slabs.add(values.buffer)
    return values
  }
  const cache = new ChunkCache({ chunks, windowFrames: window, valuesPerFrame: 1, read })
  for (let position = 0; position < 3 * timeline.sweepFrames;) {
    const { chunks: wanted, validUntil } = timeline.windowAt(position)
    cache.want(wanted.map(({ chunk }) => chunk))
    for (; position < validUntil; position++) {
      const { id, first } = timeline.at(position)
      if (cache.get(id)[first] !== id) expect.unreachable('a chunk in use was overwritten')
    }
  }
  expect(count).toBeLessThanOrEqual(reads)
  expect([...slabs].reduce((sum, slab) => sum + slab.byteLength / 4, 0)).toBeLessThan(1.2 * window)
})
