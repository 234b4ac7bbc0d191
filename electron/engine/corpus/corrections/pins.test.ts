import { expect, test } from 'vitest'
import { atSpeed, standardClock } from '../../schema/frame-clock.ts'
import { boundariesOf, markedSegments, segmentField } from '../labels/alignments.ts'
import { pinnedRecord } from './pins.ts'

const vocabulary = ['a', 'b', 'x-c+y']
/** a b a b c, each of two states of two frames. */
const record = Int32Array.from(
  [0, 1, 0, 1, 2].flatMap((unit) => [2 * unit, 2, unit, -1, 2 * unit + 1, 2, -1, -1]),
)
const pin = (phones, seconds, occurrence = 0) => ({
  before: phones[0],
  after: phones[1],
  occurrence,
  seconds,
})

function startsWith(pins, clock = standardClock) {
  const pinned = pinnedRecord(record, pins, clock, { vocabulary, classNames: [] })
  return (
    pinned.cause?.kind ??
    markedSegments(pinned, segmentField.unit, vocabulary).map(({ firstFrame }) => firstFrame)
  )
}

test.each([
  ['the right one of two equal boundaries moves', [pin('ab', 0.14, 1)], [0, 4, 8, 14, 16]],
  ['a phone goes by its name without context', [pin('bc', 0.17)], [0, 4, 8, 12, 17]],
  ['boundaries in the way give way', [pin('ab', 0.13)], [0, 13, 14, 15, 16]],
  ['a boundary that is already there stays, however it was counted', [pin('ab', 0.12, 5)], [0, 4, 8, 12, 16]],
  ['a pin of version 1 goes by time', [{ from: 0.08, seconds: 0.09 }], [0, 4, 9, 12, 16]],
  ['phones that never meet skip the utterance', [pin('ca', 0.1)], 'pinWithoutPhones'],
  ['pins that cross skip it too', [pin('ab', 0.1), pin('ba', 0.09)], 'squeezedPhone'],
])('%s', (_, pins, expected) => expect(startsWith(pins)).toEqual(expected))

test('a slower copy has the boundary at the same place in the recording', () => {
  expect(startsWith([pin('ba', 0.09)], atSpeed(standardClock, 0.9))).toEqual([0, 4, 10, 12, 16])
})

test('the states of a phone stretch evenly, and unmarked labels go by their classes', () => {
  const stretched = pinnedRecord(record, [pin('ab', 0.06)], standardClock, { vocabulary, classNames: [] })
  expect([...boundariesOf(stretched).slice(0, 5)]).toEqual([0, 3, 6, 7, 8])
  const bare = Int32Array.of(0, 4, -1, -1, 1, 4, -1, -1)
  expect([
    ...pinnedRecord(bare, [pin('pq', 0.03)], standardClock, { vocabulary, classNames: ['p', 'q'] }),
  ]).toEqual([0, 3, -1, -1, 1, 5, -1, -1])
})
