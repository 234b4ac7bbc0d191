// The tokens of an ONNX model, which its toolkit keeps in a file beside it.
import fs from 'node:fs'
import path from 'node:path'
import { isFile } from '../../formats/io/paths.ts'
import { readTokenList, type TokenList } from '../../formats/tokens/token-list.ts'
import { InputError } from '../../schema/errors.ts'
import type { Lexicon } from '../../text/lexicon.ts'
import {
  type CtcInventory,
  inventoryOf,
  namedBlank,
  namesOfClasses,
  spellingUnitOf,
} from '../../text/tokens.ts'
import { foldersOfModel, type FrontEnd } from './front-ends.ts'

export interface TokenChoice {
  /** A token list, in place of the one beside the model. */
  readonly tokens?: string
  readonly blank?: number
}

function tokenListOf(model: string, frontEnd: FrontEnd): TokenList {
  const [file] = foldersOfModel(model).flatMap((folder) => {
    // A SentencePiece model comes before its own list, since it also cuts words as training did.
    const pieces = fs.readdirSync(folder).filter((name) => name.endsWith('.model'))
    return ['vocab.json', ...(pieces.length === 1 ? pieces : []), 'tokens.txt']
      .map((name) => path.join(folder, name))
      .filter(isFile)
  })
  const isOurs = frontEnd.axes === 'rows-values'
  if (file !== undefined && !isOurs) return readTokenList(file)
  if (frontEnd.tokens) return { file: model, names: frontEnd.tokens }
  throw new InputError(
    'has no vocab.json, tokens.txt or SentencePiece .model beside it. Put one there, or name it with --tokens.',
    { file: model },
  )
}

/** The tokens are phones if the lexicon spells its words with them; otherwise it only lists the words to recognise. */
export function tokensOfModel(
  model: string,
  frontEnd: FrontEnd,
  classes: number,
  choice: TokenChoice,
  lexicon?: Lexicon,
): CtcInventory {
  const list = choice.tokens === undefined ? tokenListOf(model, frontEnd) : readTokenList(choice.tokens)
  const names = namesOfClasses(list, classes)
  const named = names.length === classes ? namedBlank({ ...list, names }) : undefined
  const blank =
    choice.blank ??
    frontEnd.blank ??
    named ??
    (frontEnd.usualBlank && { first: 0, last: classes - 1 }[frontEnd.usualBlank])
  if (blank === undefined)
    throw new InputError(
      'names no token as the blank. Name it <pad> or <blank>, or give its number with --blank.',
      { file: list.file },
    )
  const tokens = inventoryOf(list, classes, blank, spellingUnitOf(names))
  const phones = lexicon?.phones ?? []
  if (phones.filter((phone) => names.includes(phone)).length <= 0.9 * phones.length) return tokens
  const marksWords = tokens.separator !== null && phones.includes(tokens.classNames[tokens.separator])
  return { ...tokens, unit: 'phones', separator: marksWords ? null : tokens.separator }
}
