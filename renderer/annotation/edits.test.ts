import { describe, expect, test } from 'vitest'
import { seededRandom } from '../../e2e/support/random.ts'
import { indexAt, labelSelection, merge, pairOf, placeBoundary, relabel, roomOf, split } from './edits.ts'
import { piecesAround, withRealigned } from './realigning.ts'

/** `0 a 1 - 2` is the label a from 0 to 1 s, and then a pause. A `!` after a time pins it. */
function intervalsOf(drawn) {
  const fields = drawn.split(' ')
  return fields.flatMap((text, at) =>
    at % 2 === 1
      ? {
          start: parseFloat(fields[at - 1]),
          end: parseFloat(fields[at + 1]),
          text: text.replace('-', ''),
          pinned: fields[at - 1].endsWith('!') || undefined,
        }
      : [],
  )
}
const drawn = ({ tiers }, tier) =>
  [
    ...tiers[tier].intervals.flatMap(({ start, text, pinned }) => [
      `${start}${pinned ? '!' : ''}`,
      text || '-',
    ]),
    tiers[tier].intervals.at(-1).end,
  ].join(' ')

const annotationOf = (words, phones) => ({
  start: 0,
  end: intervalsOf(words).at(-1).end,
  doubtful: [],
  tiers: [
    { name: 'Ann - words', points: false, intervals: intervalsOf(words) },
    { name: 'Ann - phones', points: false, intervals: intervalsOf(phones) },
    { name: 'notes', points: false, intervals: intervalsOf(words) },
    { name: 'tones', points: true, intervals: [] },
  ],
})
const small = annotationOf('0 - 1 ab 2 c 3 - 4', '0 - 1 a 1.5 b 2 c 3 - 4')
const pair = { words: 0, phones: 1 }

test('words and phones pair up by name', () => {
  expect([0, 1, 2, 3].map((tier) => pairOf(small, tier))).toEqual([pair, pair, undefined, undefined])
})

test('splitting leaves the text on the left, and merging joins texts', () => {
  expect(drawn(split(small, 0, 1.25), 0)).toBe('0 - 1 ab 1.25 - 2 c 3 - 4')
  expect([split(small, 0, 2), split(small, 0, 4), split(small, 0, 5)]).toEqual([small, small, small])
  expect(merge(small, 0, 2).tiers[0].intervals[1]).toMatchObject({ start: 1, end: 3, text: 'ab c' })
})

test('words typed into a pause go to its selected part', () => {
  const part = { start: 3.2, end: 3.6 }
  expect(drawn(labelSelection(small, 0, 3, 'um', part), 0)).toBe('0 - 1 ab 2 c 3 - 3.2 um 3.6 - 4')
  expect(drawn(labelSelection(small, 0, 0, 'um', part), 0)).toBe('0 um 1 ab 2 c 3 - 4')
})

test('points are added in order, found by nearness, moved and removed', () => {
  const two = split(split(small, 3, 2), 3, 1)
  expect([0, 1.4, 1.6].map((seconds) => indexAt(two.tiers[3], seconds))).toEqual([0, 0, 1])
  expect(merge(placeBoundary(two, 3, 1, 3), 3, 0).tiers[3].intervals).toEqual([
    { start: 3, end: 3, text: '' },
  ])
})

test('a word’s boundary takes its phone’s along and is pinned, and other tiers stay', () => {
  expect(roomOf(small, 0, 2)).toEqual({ start: 1.5, end: 3 })
  const moved = placeBoundary(small, 0, 2, 2.2)
  expect([0, 1, 2].map((tier) => drawn(moved, tier))).toEqual([
    '0 - 1 ab 2.2! c 3 - 4',
    '0 - 1 a 1.5 b 2.2! c 3 - 4',
    drawn(small, 2),
  ])
})

test('retyping a word frees the pins inside it', () => {
  const pinned = annotationOf('0 - 1! ab 2 - 4', '0 - 1! a 1.5! b 2 - 4')
  expect(drawn(relabel(pinned, 0, 1, 'cd'), 1)).toBe('0 - 1! a 1.5 b 2 - 4')
})

describe('realigning', () => {
  test('takes two words on each side, and only the near end of a long pause', () => {
    const long = annotationOf('0 - 5 a 6 b 7 c 8 - 8.5 d 9 e 10 f 11', '0 - 11')
    expect(piecesAround(long, pair, { start: 6, end: 7 })).toEqual([
      { start: 4.5, end: 9, text: 'a b c d', pins: [] },
    ])
  })

  const pinned = annotationOf('0 - 3 ab 4.003! c 5 - 9', '0 - 3 a 3.503! b 4.003! c 5 - 9')
  const pieces = piecesAround(pinned, pair, { start: 3, end: 4 })

  test('is cut at a pinned word, and names the phones of a pin inside one', () => {
    expect(pieces).toEqual([
      { start: 2.5, end: 4.003, text: 'ab', pins: [{ seconds: 3.503, before: 'a', after: 'b' }] },
      { start: 4.003, end: 5.5, text: 'c', pins: [] },
    ])
  })

  test('keeps pins at their exact times, lets pauses run on, and renews the doubts of that stretch', () => {
    const doubt = (start, tier = 'Ann - words') => ({ start, end: start + 0.1, reason: 'odd', tier })
    const answers = [
      { words: intervalsOf('2.8 ab 3.95'), phones: intervalsOf('2.8 a 3.5 b 3.95'), doubtful: [] },
      { words: intervalsOf('4.05 c 5.2'), phones: intervalsOf('4.05 c 5.2'), doubtful: [doubt(5)] },
    ]
    const done = withRealigned(
      { ...pinned, doubtful: [doubt(8), doubt(3), doubt(3, 'Bo - words')] },
      pair,
      pieces,
      answers,
    )
    expect([drawn(done, 0), drawn(done, 1)]).toEqual([
      '0 - 2.8 ab 4.003! c 5.2 - 9',
      '0 - 2.8 a 3.503! b 4.003! c 5.2 - 9',
    ])
    expect(done.doubtful).toEqual([doubt(8), doubt(5), doubt(3, 'Bo - words')])
    expect(done.tiers[2]).toBe(pinned.tiers[2])
  })
})

test('whatever is done, intervals cover their tier without a gap or an empty one', () => {
  const random = seededRandom(5)
  const share = () => (1 + random.below(98)) / 100
  let annotation = small
  for (let round = 0; round < 400; round++) {
    const tier = random.below(2)
    const { intervals } = annotation.tiers[tier]
    const index = random.below(intervals.length)
    const evenly = ({ start, end, text }) => {
      const said = text.split(' ').filter(Boolean)
      const at = (word) => start + ((end - start) * (word + 0.5)) / (said.length + 1)
      const words = said.map((text, word) => ({ text, start: at(word), end: at(word + 1) }))
      return { words, phones: words, doubtful: [] }
    }
    const room = roomOf(annotation, tier, index)
    const pieces = piecesAround(annotation, pair, intervals[index])
    annotation = [
      () => split(annotation, tier, 4 * share()),
      () => merge(annotation, tier, index),
      () => relabel(annotation, tier, index, ['', 'x', 'y z'][random.below(3)]),
      () =>
        index > 0
          ? placeBoundary(annotation, tier, index, room.start + share() * (room.end - room.start))
          : annotation,
      () => withRealigned(annotation, pair, pieces, pieces.map(evenly)),
    ][random.below(5)]()
    for (const { intervals } of annotation.tiers.slice(0, 2)) {
      expect([...intervals.map(({ start }) => start), 4]).toEqual([0, ...intervals.map(({ end }) => end)])
      expect(intervals.filter(({ start, end }) => !(end > start))).toEqual([])
    }
  }
})
