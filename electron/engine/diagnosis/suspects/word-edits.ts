// Changes to a transcript's words: finding them, making them, and saying them.
import { alignWords } from '../../recognition/error-rate.ts'
import type { WordEdit } from '../../schema/view/suspects.ts'
import { readWords, type Vocabulary } from '../../text/transcript.ts'

export type Change = Pick<WordEdit, 'at' | 'written' | 'heard'>

/** Each stretch in which two sequences of words differ, in order. */
export function differences(written: readonly string[], heard: readonly string[]): Change[] {
  const changes: Change[] = []
  let at = 0
  for (const [said, instead] of alignWords(written, heard)) {
    if (instead !== undefined) {
      const last = changes.at(-1)
      const open =
        last && last.at + last.written.length === at ? changes.pop()! : { at, written: [], heard: [] }
      changes.push({
        at: open.at,
        written: open.written.concat(said || []),
        heard: open.heard.concat(instead || []),
      })
    }
    if (said) at++
  }
  return changes
}

/** A longer stretch is weighed only as a whole. */
const mostWordsToSplit = 5

/** A model that stumbles on one wrong word often mishears its neighbours, so each word of a stretch is also tried alone. */
export function partsOf({ at, written, heard }: Change): Change[] {
  if (Math.max(written.length, heard.length) > mostWordsToSplit || written.length + heard.length < 2)
    return []
  const surplus = written.length - heard.length
  const parts: Change[] = []
  for (let place = 0; place <= written.length; place++) {
    const word = written.slice(place, place + 1)
    const opposite = heard.filter(
      (_, index) => place - index >= Math.min(0, surplus) - 1 && place - index <= Math.max(0, surplus) + 1,
    )
    parts.push(...opposite.map((other) => ({ at: at + place, written: [], heard: [other] })))
    if (word.length > 0)
      parts.push(
        ...[[], ...opposite.map((other) => [other])].map((heard) => ({
          at: at + place,
          written: word,
          heard,
        })),
      )
  }
  return parts
}

export function kindOf({ written, heard }: Change): WordEdit['kind'] {
  return written.length === 0 ? 'missing' : heard.length === 0 ? 'extra' : 'wrong'
}

export function changed(words: readonly string[], { at, written, heard }: Change): string[] {
  return words.toSpliced(at, written.length, ...heard)
}

/** The transcript with changes that do not overlap. The fields that they leave alone keep their capitals and punctuation. */
export function proposalOf(
  typed: readonly string[],
  changes: readonly Change[],
  vocabulary?: Vocabulary,
): string {
  const text = typed.join(' ')
  const inCase = (word: string): string =>
    text === text.toUpperCase() && text !== text.toLowerCase() ? word.toUpperCase() : word.toLowerCase()
  const wordsOfFields = typed.map((field) => readWords(field, vocabulary))
  const words = readWords(typed, vocabulary)
  // A mark of noise may span fields, and then they cannot be matched with the words.
  const fields =
    wordsOfFields.flat().length === words.length
      ? typed.map((text, at) => ({ text, words: wordsOfFields[at] }))
      : words.map((word) => ({ text: word, words: [word] }))
  const isReplaced = (index: number): boolean =>
    changes.some(({ at, written }) => index >= at && index < at + written.length)
  const heardAt = (index: number): string[] =>
    changes.flatMap(({ at, heard }) => (at === index ? heard.map(inCase) : []))
  let next = 0
  const proposal = fields.flatMap(({ text, words }) => {
    const indices = words.map(() => next++)
    if (indices.every((index, within) => !isReplaced(index) && (within === 0 || heardAt(index).length === 0)))
      return [...indices.slice(0, 1).flatMap(heardAt), text]
    return indices.flatMap((index, within) => [
      ...heardAt(index),
      ...(isReplaced(index) ? [] : [inCase(words[within])]),
    ])
  })
  return [...proposal, ...heardAt(next)].join(' ')
}

const mostWordsQuoted = 8

function quote(words: readonly string[]): string {
  return `“${words.slice(0, mostWordsQuoted).join(' ')}${words.length > mostWordsQuoted ? ' …' : ''}”`
}

export function describeEdit(
  { kind, at, written, heard, start }: WordEdit,
  words: readonly string[],
): string {
  const time = `${start.toFixed(1)} s`
  switch (kind) {
    case 'missing':
      return `The model hears ${quote(heard)} ${at === 0 ? 'at the start' : `after ${quote([words[at - 1]])}`} (${time}), which the transcript lacks`
    case 'extra':
      return `The model does not hear ${quote(written)} (word ${at + 1}, ${time})`
    case 'wrong':
      return `The model hears ${quote(heard)} for ${quote(written)} (word ${at + 1}, ${time})`
  }
}
