import { describe, expect, test } from 'vitest'
import { heapMemory, pinnedMemory } from './buffers.ts'
import { FramePacker } from './frame-packer.ts'
import { enumerateList } from './list-enumerator.ts'
import { SequencePacker } from './sequence-packer.ts'
import { TruncatedPacker } from './truncated-packer.ts'

const stream = (more = {}) => ({
  id: 0,
  name: 'x',
  precision: 'float32',
  storage: 'dense',
  shape: [1],
  ...more,
})
const dense = (...values) => ({ samples: values.length, values: Float32Array.from(values) })
const listOf = (description, sequences) =>
  enumerateList(
    [description],
    sequences.map((data, id) => ({ key: `key${id}`, data: [data] })),
  )
const spans = ({ sequences }) => sequences.map(({ id, channel, begin, end }) => [id, channel, begin, end])

function readAll(packer, config) {
  packer.configure(config)
  const values = []
  for (let packed = packer.read(); packed; packed = packer.read()) values.push([...packed.streams[0].data])
  return values
}

function first(packer, config) {
  packer.configure(config)
  return packer.read()
}

const ragged = () => listOf(stream(), [dense(1, 2), dense(3, 4, 5, 6), dense(7), dense(8, 9), dense(10)])

/** Samples of size 4: {0: 1.5, 3: 2}, nothing, {1: 3}; then {2: 4}. */
const sparse = () =>
  listOf(stream({ storage: 'sparse', shape: [4] }), [
    {
      samples: 3,
      indices: Int32Array.of(0, 3, 1),
      values: Float32Array.of(1.5, 2, 3),
      starts: Int32Array.of(0, 2, 2, 3),
    },
    { samples: 1, indices: Int32Array.of(2), values: Float32Array.of(4) },
  ])

describe('the sequence packer', () => {
  test('puts each sequence in the first channel where it fits, and zeroes gaps', () => {
    const packed = first(new SequencePacker(ragged()), { size: 9 })
    expect(spans(packed.streams[0].layout)).toEqual([
      [0, 0, 0, 2],
      [1, 1, 0, 4],
      [2, 0, 2, 3],
      [3, 2, 0, 2],
    ])
    expect([...packed.streams[0].data]).toEqual([1, 3, 8, 2, 4, 9, 7, 5, 0, 0, 6, 0])
    expect([packed.endOfSweep, packed.endOfEpoch]).toEqual([false, false])
  })

  test('leaves nothing of an earlier minibatch in a gap', () => {
    const packer = new SequencePacker(
      listOf(stream(), [dense(1, 2), dense(3, 4), dense(5, 6), dense(7)]),
      undefined,
      1,
    )
    expect(readAll(packer, { size: 4 })).toEqual([
      [1, 3, 2, 4],
      [5, 7, 6, 0],
    ])
  })

  test('shares the size among workers on their own time lines', () => {
    const list = listOf(
      stream(),
      [1, 2, 3, 4, 5, 6].map((value) => dense(value)),
    )
    const share = (rank) =>
      readAll(new SequencePacker(list), { size: 3, rank, ranks: 2, distribution: 'chunks' })
    expect([share(0), share(1)]).toEqual([
      [[1, 3], [5], []],
      [[2], [4], [6]],
    ])
  })

  test('gives each stream its own layout', () => {
    const streams = [stream(), stream({ id: 1, name: 'y' })]
    const list = enumerateList(streams, [
      { data: [dense(1, 2, 3), dense(4)] },
      { data: [dense(5), dense(6)] },
    ])
    const [x, y] = first(new SequencePacker(list), { size: 4 }).streams
    expect([x.layout.steps, y.layout.steps]).toEqual([3, 1])
    expect([...y.data]).toEqual([4, 6])
  })

  test('keeps each sequence of a binary stream unbroken', () => {
    const list = listOf(stream({ storage: 'binary' }), [dense(1), dense(2, 3, 4), dense(5, 6)])
    expect(readAll(new SequencePacker(list), { size: 6 })).toEqual([[1, 0, 0, 2, 3, 4, 5, 6, 0]])
  })

  test.each(['float32', 'float64'])('writes sparse columns without padding in %s', (precision) => {
    const packer = new SequencePacker(sparse(), [stream({ storage: 'sparse', shape: [4], precision })])
    const { bytes, values, indices, starts } = first(packer, { size: 4 }).streams[0].data
    expect([[...values], [...indices], [...starts]]).toEqual([
      [1.5, 2, 4, 3],
      [0, 3, 2, 1],
      [0, 2, 3, 3, 3, 4, 4],
    ])
    expect(values).toBeInstanceOf(precision === 'float32' ? Float32Array : Float64Array)
    const parts = [BigUint64Array.of(4n), values.slice(), indices.slice(), starts.slice()]
    expect(Buffer.from(bytes)).toEqual(Buffer.concat(parts.map((part) => Buffer.from(part.buffer))))
  })

  test('scatters sparse input into dense output', () => {
    const [values] = readAll(new SequencePacker(sparse(), [stream({ shape: [2, 2] })]), { size: 3 })
    expect(values).toEqual([1.5, 0, 0, 2, 0, 0, 0, 0, 0, 3, 0, 0])
  })

  test.each([1, 3, 40, 70])('stacks context and repeats the edges, at %i values a frame', (dim) => {
    const frames = 150
    const values = Float32Array.from({ length: frames * dim }, (_, at) => at + 0.1)
    const description = stream({ shape: [4 * dim] })
    const list = listOf(description, [{ samples: frames, values, context: [2, 1] }])
    const [packed] = readAll(new SequencePacker(list, [{ ...description, precision: 'float64' }]), {
      size: 1,
    })
    const frame = (t) => [...values.slice(Math.min(Math.max(t, 0), frames - 1) * dim).slice(0, dim)]
    expect(packed).toEqual(
      Array.from({ length: frames }, (_, t) => [t - 2, t - 1, t, t + 1].flatMap(frame)).flat(),
    )
  })
})

test('the frame packer gives a channel to each sample', () => {
  const packer = new FramePacker(listOf(stream(), [dense(1), dense(2), dense(3)]))
  expect(first(packer, { size: 2 }).streams[0].layout).toMatchObject({ channels: 2, steps: 1 })
  expect(packer.read()).toMatchObject({ endOfSweep: true, endOfEpoch: true })
  expect(packer.read()).toBeNull()
})

test('the truncated packer has gaps only when data has run out, and numbers sequences channel by channel', () => {
  const packer = new TruncatedPacker(ragged())
  expect(readAll(packer, { size: 7, steps: 3 })).toEqual([
    [1, 7, 2, 8, 3, 9],
    [4, 10, 5, 0, 6, 0],
  ])
  const packed = first(packer, { size: 7, steps: 3 })
  expect(spans(packed.streams[0].layout)).toEqual([
    [0, 0, 0, 2],
    [1, 0, 2, 6],
    [2, 1, 0, 1],
    [3, 1, 1, 3],
  ])
})

describe('keys', () => {
  test('sequence ids lead to the corpus’s keys', () => {
    const packer = new SequencePacker(ragged())
    const earlier = first(packer, { size: 6 })
    const later = packer.read()
    expect([earlier.keyOf(1), later.keyOf(0), later.keyOf(2)]).toEqual(['key1', 'key2', 'key4'])
    expect(() => later.keyOf(3)).toThrow('no sequence 3')
  })

  test('without keys the minibatch is made, and asking is an error', () => {
    const packed = first(new SequencePacker(enumerateList([stream()], [{ data: [dense(1)] }])), { size: 1 })
    expect(() => packed.keyOf(0)).toThrow('have no keys')
  })
})

describe('buffers', () => {
  function countingMemory() {
    const live = new Set()
    const counts = { made: 0, live }
    const pin = (buffer) => {
      counts.made++
      live.add(buffer)
      return () => live.delete(buffer)
    }
    return { counts, provider: pinnedMemory(pin) }
  }
  const singles = () =>
    listOf(
      stream(),
      [1, 2, 3, 4].map((value) => dense(value)),
    )

  test('a minibatch stays valid until its set comes round again', () => {
    const packer = new FramePacker(singles(), undefined, 3)
    const { data } = first(packer, { size: 1 }).streams[0]
    expect([1, 2, 3].map(() => packer.read() && data[0])).toEqual([1, 1, 4])
  })

  test('the same provider keeps its buffers; a new one replaces them, and the old one frees its own', () => {
    const [before, after] = [countingMemory(), countingMemory()]
    const packer = new FramePacker(singles())
    for (const { provider } of [before, before, after]) {
      packer.configure({ size: 1 }, [provider])
      while (packer.read());
    }
    expect([before.counts.made, before.counts.live.size, after.counts.live.size]).toEqual([2, 0, 2])
    packer.dispose()
    expect(after.counts.live.size).toBe(0)
  })

  test('a buffer that is too small is replaced', () => {
    const { counts, provider } = countingMemory()
    const packer = new SequencePacker(
      listOf(stream(), [dense(1), dense(...Array(5000).fill(2))]),
      undefined,
      1,
    )
    packer.configure({ size: 1 }, [provider])
    packer.read()
    const { data } = packer.read().streams[0]
    expect([counts.made, [...counts.live], data.at(-1)]).toEqual([2, [data.buffer], 2])
  })
})

describe('checks', () => {
  const construct = (inputs, outputs, sets?) => () =>
    new SequencePacker(enumerateList(inputs, []), outputs, sets)
  const configure = (config, providers?) => () => new SequencePacker(ragged()).configure(config, providers)
  const pack =
    (description, sequences, output = description) =>
    () =>
      first(new SequencePacker(listOf(description, sequences), [output]), { size: 9 })
  const unknown = stream({ shape: null })
  const shaped = (shape) => ({ ...dense(1, 2), samples: 1, shape })
  const crowded = { samples: 1, indices: new Int32Array(1), starts: Int32Array.of(0, 2 ** 30) }
  const uneven = enumerateList([stream(), stream({ id: 1, name: 'y' })], [{ data: [dense(1, 2), dense(3)] }])

  test.each([
    ['at least one set of buffers', construct([stream()], [stream()], 0)],
    ['at least one stream', construct([], [])],
    ['1 input streams but 0 output streams', construct([stream()], [])],
    ['Two streams are named "x"', construct([stream(), stream({ id: 1 })], undefined)],
    ['has elements of type int32', construct([stream({ precision: 'int32' })], [stream()])],
    ['cannot be packed as float16', construct([stream()], [stream({ precision: 'float16' })])],
    ['paired with an output named "y"', construct([stream()], [stream({ name: 'y' })])],
    ['has id 0 as an input but 1 as an output', construct([stream()], [stream({ id: 1 })])],
    ['shape [1], which do not fit [2]', construct([stream()], [stream({ shape: [2] })])],
    ['is dense and cannot be packed as sparse', construct([stream()], [stream({ storage: 'sparse' })])],
    ['minibatch size must be a whole number above 0', configure({ size: 0 })],
    ['need a memory provider each', configure({ size: 1 }, [heapMemory, heapMemory])],
    ['no rank 2 among 2', configure({ size: 1, rank: 2, ranks: 2 })],
    ['Configure the packer', () => new SequencePacker(ragged()).read()],
    ['a sequence of it gives none', pack(unknown, [dense(1)])],
    ['of shape [2] and of shape [1, 2]', pack(unknown, [shaped([2]), shaped([1, 2])])],
    ['shape [2], which do not fit [3]', pack(unknown, [shaped([2])], stream({ shape: [3] }))],
    [
      '3 values, which are not whole frames of 2',
      pack(stream({ shape: [2] }), [{ ...dense(1, 2, 3), samples: 1 }]),
    ],
    [
      'index 1 in a sample of size 1',
      pack(stream({ storage: 'classes' }), [{ samples: 1, indices: Int32Array.of(1) }]),
    ],
    ['2147483648 sparse entries', pack(stream({ storage: 'sparse' }), [crowded, crowded])],
    ['sequences of one sample, but got one of 2', () => first(new FramePacker(ragged()), { size: 2 })],
    ['truncation length must be', () => first(new TruncatedPacker(ragged()), { size: 2, steps: 0 })],
    ['cannot hold the sparse stream', () => new TruncatedPacker(sparse())],
    ['need the shape of stream "x"', () => new TruncatedPacker(listOf(unknown, []))],
    ['"y" has 1 samples in a sequence of 2', () => first(new TruncatedPacker(uneven), { size: 2, steps: 2 })],
    [
      '2 processes cannot share 1 channels',
      () => first(new TruncatedPacker(ragged()), { size: 2, steps: 2, ranks: 2, distribution: 'chunks' }),
    ],
  ])('%s', (message, attempt) => {
    expect(attempt).toThrow(message)
  })

  test('an unknown shape is taken from the first sequence', () => {
    expect([...pack(unknown, [shaped([2]), shaped([2])])().streams[0].data]).toEqual([1, 2, 1, 2])
  })
})
