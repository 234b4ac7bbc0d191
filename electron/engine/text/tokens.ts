// A CTC model's classes: which is the blank, what the others are, and how a string of them reads as words.
import type { SentencePieceModel } from '../formats/tokens/sentencepiece.ts'
import type { TokenList } from '../formats/tokens/token-list.ts'
import { InputError } from '../schema/errors.ts'
import type { TargetUnit } from '../schema/job/corpus.ts'
import { wordStartMark } from './pieces.ts'

export interface CtcInventory {
  readonly classNames: readonly string[]
  readonly blank: number
  /** The class that stands between words, if there is one. */
  readonly separator: number | null
  readonly unit: TargetUnit
  /** The model that cuts words into these pieces, if the user gave it. */
  readonly sentencePiece?: SentencePieceModel
}

export const addedBlankName = '<blank>'
export const addedSeparatorName = '|'
const separatorNames = [addedSeparatorName, '<space>', wordStartMark, ' ']
/** The surest first. Hugging Face's CTC models use the padding token, and k2's older recipes epsilon. */
const blankNames = [/^(<blank>|<blk>|\[blank\]|s_blank)$/i, /^(<pad>|\[pad\])$/i, /^(<eps>|<b>|<ctc>|ε)$/i]

/** The class whose name says that it is the blank. With `isSure`, only a name that can mean nothing else counts. */
export function namedBlank(
  { names, blankName }: Pick<TokenList, 'names' | 'blankName'>,
  isSure = false,
): number | undefined {
  const byPattern = blankNames
    .slice(0, isSure ? 1 : undefined)
    .map((pattern) => names.findIndex((name) => pattern.test(name)))
  return [byPattern[0], names.findIndex((name) => name === blankName), ...byPattern].find((id) => id >= 0)
}

/** The names of a model's `classes` outputs, or of all but one, which is then a blank that the list leaves out. */
export function namesOfClasses({ names, file }: TokenList, classes: number): readonly string[] {
  // k2 ends its lists with symbols that only its graphs use, and Hugging Face with marks that a model may have no class for.
  const isSpare = (name: string): boolean => /^(#\d+|<\/?s>)$/.test(name)
  const withoutSymbols = names.slice(0, names.findLastIndex((name) => !/^#\d+$/.test(name)) + 1)
  if (withoutSymbols.length === classes - 1) return withoutSymbols
  if (names.length >= classes - 1 && names.slice(classes).every(isSpare)) return names.slice(0, classes)
  throw new InputError(
    `has ${names.length} tokens, but the scores have ${classes} classes. List one token for each class, in order; the blank may be left out.`,
    { file },
  )
}

/** What tokens with these names are, unless they are phones or whole words. */
export function spellingUnitOf(names: readonly string[]): 'pieces' | 'characters' {
  return names.some((name) => name.startsWith(wordStartMark) && name !== wordStartMark)
    ? 'pieces'
    : 'characters'
}

export function separatorAmong(names: readonly string[], asked?: string): number | null {
  const candidates = asked === undefined ? separatorNames : [asked, ...separatorNames]
  return candidates.map((name) => names.indexOf(name)).find((id) => id >= 0) ?? null
}

/** `names` are those of `namesOfClasses`. If they lack one class, the blank is put in among them. */
export function inventoryOf(
  list: TokenList,
  classes: number,
  blank: number,
  asked: TargetUnit,
): CtcInventory {
  // A SentencePiece model marks the first word too, even if all its pieces are single characters.
  const unit = list.sentencePiece && asked === 'characters' ? 'pieces' : asked
  const names = namesOfClasses(list, classes)
  if (blank >= classes)
    throw new InputError(
      `The blank is class ${blank}, but there are ${classes} classes. Choose 0 to ${classes - 1}.`,
    )
  const classNames = names.length < classes ? names.toSpliced(blank, 0, addedBlankName) : names
  const isSeparated = unit === 'characters' || (unit === 'phones' && list.separatorName !== undefined)
  const separator = isSeparated ? separatorAmong(classNames, list.separatorName) : null
  return { classNames, blank, separator, unit, sentencePiece: list.sentencePiece }
}

/** Characters and word pieces are joined into words; phones and whole words stay apart. `labels` has no blanks. */
export function wordsOfLabels(
  labels: readonly number[],
  { classNames, separator, unit }: CtcInventory,
): string[] {
  const isJoined = unit === 'characters' || unit === 'pieces'
  const text = labels
    .map((label) => (label === separator ? ' ' : classNames[label].replaceAll(wordStartMark, ' ')))
    .filter((name) => !isJoined || !/^(<\/?s>|<sos\/eos>|<pad>)$/.test(name))
    .join(isJoined ? '' : ' ')
    // A SentencePiece model may spell a rare character as its bytes.
    .replace(/(<0x[\dA-F]{2}>)+/g, (bytes) => Buffer.from(bytes.replace(/<0x|>/g, ''), 'hex').toString())
  return text.split(' ').filter(Boolean)
}
