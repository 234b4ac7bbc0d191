// A CTC model's classes, and how a string of them reads as words.
import type { TargetUnit } from '../schema/job/corpus.ts'

export interface CtcInventory {
  readonly classNames: readonly string[]
  readonly blank: number
  /** The class that stands between words, if there is one. */
  readonly separator: number | null
  readonly unit: TargetUnit
}

/** SentencePiece writes this in front of a word's first piece. */
export const wordStartMark = '▁'

/** Characters and word pieces are joined into words; phones and whole words stay apart. `labels` has no blanks. */
export function wordsOfLabels(
  labels: readonly number[],
  { classNames, separator, unit }: CtcInventory,
): string[] {
  return labels
    .map((label) => (label === separator ? ' ' : classNames[label].replaceAll(wordStartMark, ' ')))
    .join(unit === 'phones' || unit === 'words' ? ' ' : '')
    .split(' ')
    .filter(Boolean)
}
