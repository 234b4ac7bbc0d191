import { expect, test } from 'vitest'
import { lexiconOf } from './lexicon.ts'
import { withoutTimes } from './timed-lines.ts'
import { readWords, wordsToCompare } from './transcript.ts'

const entries =
  "i'm sorry that mr. a.m. well-known well known 'em em students' students in in. sil (uh) <unk> , café".split(
    ' ',
  )
const lexicon = lexiconOf(entries.map((word) => [word, ['x']]))

test.each([
  "I'm sorry that",
  'I’m sorry - that',
  'I`m sorry ... that!',
  "I'm sorry—that",
  "I'm sorry,that",
  "I'm sorry , that ?",
  "「I'm sorry」 that。",
  "'I´m sorry-that.'",
  '“Iʼm (sorry)/that”',
  "\ufeffI'm\u00a0sor\u00adry\u200bthat\u200e",
  "<s> I'm sil sorry !SIL that </s>",
  "*I'm* _sorry_ -- that…",
])('%s is read as the clean words', (typed) => {
  expect(readWords(typed, lexicon)).toEqual(["i'm", 'sorry', 'that'])
  expect(wordsToCompare(typed)).toEqual(["i'm", 'sorry', 'that'])
})

test.each([
  ['Mr., 9 a.m.', ['mr.', '9', 'a.m.']],
  ['well-known well-sorry', ['well-known', 'well', 'sorry']],
  ["'em students' 'students'", ["'em", "students'", 'students']],
  ['well in.', ['well', 'in']],
  ['(uh) <UNK> [door slams]that', ['(uh)', '<unk>', '[door_slams]', 'that']],
  ['1,000.5 12:30, $5 R&D', ['1,000.5', '12:30', '$5', 'R&D']],
  ['Cafe\u0301 Zork’s', ['café', "Zork's"]],
  ['می\u200cروم हिन्दी।', ['می\u200cروم', 'हिन्दी']],
])('%s keeps what is a word', (typed, words) => expect(readWords(typed, lexicon)).toEqual(words))

test('listed classes are taken as they are written', () => {
  const classes = {
    listsClasses: true,
    spellingOf: (word) => (['sil', 'a:', 'A', '?'].includes(word) ? word : undefined),
  }
  expect(wordsToCompare('sil a: A ?', classes)).toEqual(['sil', 'a:', 'A', '?'])
})

test('noise is not counted as a word', () =>
  expect(wordsToCompare('So [laughter] <unk> on')).toEqual(['so', 'on']))

test.each([
  [['0 46797 one two']],
  [['0.5\t1.25\tone', '1.25\t1.5', '1.5\t2\ttwo']],
  [['0 12 one', '12 30 two']],
  [['0 1500000 one -31.5 ONE', '1500000 3000000 two -7.0']],
  [['[00:01.000 --> 00:02.500] one', '[00:02.500 --> 00:03.000] two']],
  [['0:05 one', '0:09 two']],
  [['[1.5] one two']],
])('the times go from %j', (lines) => expect(withoutTimes(lines)).toEqual(['one', 'two']))

test.each(['10 20 go', '12:30 is late', '1 2 3', '0 1 2 3', '1914 1918 were years', '3.5 metres'])(
  '%s keeps its numbers',
  (line) => expect(withoutTimes([line])).toEqual(line.split(' ')),
)
