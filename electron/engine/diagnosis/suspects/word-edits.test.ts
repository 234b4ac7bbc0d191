import fc from 'fast-check'
import { expect, test } from 'vitest'
import { changed, describeEdit, differences, kindOf, partsOf, proposalOf } from './word-edits.ts'

const words = (text) => text.split(' ')

test.each([
  ['A B C', 'a c', 'The model does not hear “B” (word 2, 1.5 s)'],
  ['A B', 'A X B', 'The model hears “X” after “A” (1.5 s), which the transcript lacks'],
  ['B', 'A B', 'The model hears “A” at the start (1.5 s), which the transcript lacks'],
  ['A B C', 'A X Y C', 'The model hears “X Y” for “B” (word 2, 1.5 s)'],
])('"%s" heard as "%s" is put in words', (written, heard, sentence) => {
  const [change] = differences(words(written), words(heard))
  expect(describeEdit({ ...change, kind: kindOf(change), start: 1.5, end: 2 }, words(written))).toBe(sentence)
})

test('the differences turn what was written into what was heard, and their parts lie within them', () => {
  const sentence = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { maxLength: 8 })
  const property = fc.property(sentence, sentence, (written, heard) => {
    const changes = differences(written, heard)
    expect(changes.reduceRight(changed, written)).toEqual(heard)
    expect(proposalOf(written, changes)).toBe(heard.join(' '))
    for (const part of changes.flatMap(partsOf))
      expect(written.slice(part.at, part.at + part.written.length)).toEqual(part.written)
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  [
    'Well, it is — a well-known Cat.',
    { at: 2, written: ['is'], heard: ['WAS'] },
    'Well, it was — a well-known Cat.',
  ],
  ['Well, a well-known Cat.', { at: 3, written: ['known'], heard: ['fed'] }, 'Well, a well fed Cat.'],
  ['A CAT', { at: 2, written: [], heard: ['sat'] }, 'A CAT SAT'],
])('a proposal for "%s" keeps the typing of what it leaves alone', (typed, change, proposal) => {
  expect(proposalOf(words(typed), [change])).toBe(proposal)
})
