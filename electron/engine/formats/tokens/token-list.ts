// The names of a CTC model's classes, as toolkits keep them:
//   a token a line; a token and its number a line (tokens.txt); a piece and its score a line (SentencePiece's .vocab);
//   a JSON array, or an object from token to number (Hugging Face's vocab.json); a SentencePiece .model.
import path from 'node:path'
import { z } from 'zod'
import { InputError, messageOf } from '../../schema/errors.ts'
import { readHead, readRange, withSource } from '../io/bytes.ts'
import { isFile } from '../io/paths.ts'
import { quoted, readText } from '../io/text.ts'
import { uniqueKeys } from '../keys.ts'
import { isSentencePiece, parseSentencePiece, type SentencePieceModel } from './sentencepiece.ts'

export interface TokenList {
  readonly file: string
  /** By class. */
  readonly names: readonly string[]
  /** The tokens that the files beside a vocab.json give these roles. */
  readonly blankName?: string
  readonly separatorName?: string
  readonly sentencePiece?: SentencePieceModel
}

/** Another program's settings, by default JSON, of which `schema` names the parts that matter. */
export function readSettingsFile<Value>(
  file: string,
  schema: z.ZodType<Value>,
  parse: (text: string) => unknown = JSON.parse,
): Value {
  const text = readText(file)
  try {
    return schema.parse(parse(text))
  } catch (error) {
    const detail = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
    throw new InputError(
      `this cannot be read (${detail.replace(/\s+/g, ' ').slice(0, 200)}). Export it again.`,
      { file },
    )
  }
}

function inNumberedOrder(entries: readonly (readonly [name: string, id: number])[], file: string): string[] {
  const sorted = entries.toSorted((a, b) => a[1] - b[1])
  const stray = sorted.findIndex(([, id], at) => id !== at)
  if (stray < 0) return sorted.map(([name]) => name)
  const [name, id] = sorted[stray]
  const problem = id < stray ? `${quoted(name)} repeats the number ${id}` : `no token has the number ${stray}`
  throw new InputError(`${problem}. Number the tokens from 0, each once.`, { file })
}

function namesOfLines(text: string, file: string): string[] {
  const written = text.split(/\r\n?|\n/).map((line, index) => ({ text: line, file, line: index + 1 }))
  const lines = written.filter((line) => line.text.trim() !== '' || /[^ \t]/.test(line.text))
  if (lines.length === 0) throw new InputError('the token list is empty. Give one token a line.', { file })
  // NeMo's character models have a space among their tokens, so a line may hold a number alone.
  const numbered = lines.map((line) => /^[ \t]*([^ \t]*)[ \t]+(\d+)[ \t]*$/.exec(line.text))
  const isNumbered = numbered.every((match) => match !== null)
  const isScored = lines.every((line) => /^[^ \t]+\t-?[\d.]+(e-?\d+)?$/.test(line.text)) && !isNumbered
  const requireUnique = uniqueKeys('token')
  const names = lines.map((line, at) => {
    const name = isNumbered
      ? numbered[at][1] || ' '
      : isScored
        ? line.text.split('\t')[0]
        : line.text.replace(/^[ \t]+|[ \t]+$/g, '')
    requireUnique(name, line)
    return name
  })
  return isNumbered
    ? inNumberedOrder(
        names.map((name, at) => [name, Number(numbered[at][2])]),
        file,
      )
    : names
}

// Not z.record, which would drop a token named __proto__.
const Numbered = z.custom<Record<string, number>>(
  (value) => typeof value === 'object' && value !== null && Object.values(value).every(Number.isInteger),
  'Expected tokens with their numbers',
)
const Vocabulary = z.union([z.array(z.string()), Numbered, z.record(z.string(), Numbered)])
const NamedToken = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish()
const TokenizerConfig = z.object({
  pad_token: NamedToken,
  word_delimiter_token: NamedToken,
  target_lang: z.string().nullish(),
  added_tokens_decoder: z.record(z.string(), z.object({ content: z.string() })).optional(),
})

/** MMS keeps a vocabulary for each language. */
function vocabularyOf(
  byLanguage: Record<string, Record<string, number>>,
  asked: string | null | undefined,
  file: string,
): Record<string, number> {
  const languages = Object.keys(byLanguage)
  const language = asked ?? (languages.length === 1 ? languages[0] : '')
  if (languages.includes(language)) return byLanguage[language]
  throw new InputError(
    `holds the tokens of ${languages.length} languages, such as ${quoted(languages[0])}. Name the model's as target_lang in a tokenizer_config.json beside it.`,
    { file },
  )
}

function readVocabulary(file: string): TokenList {
  const stored = readSettingsFile(file, Vocabulary)
  if (Array.isArray(stored)) return { file, names: stored }
  const beside = <Value>(name: string, schema: z.ZodType<Value>): Value | undefined => {
    const other = path.join(path.dirname(file), name)
    return isFile(other) ? readSettingsFile(other, schema) : undefined
  }
  const config = beside('tokenizer_config.json', TokenizerConfig)
  const own =
    Numbered.safeParse(stored).data ??
    vocabularyOf(stored as Record<string, Record<string, number>>, config?.target_lang, file)
  const ids = new Map(Object.entries(own))
  // Fine-tuning adds <s> and </s> after the vocabulary, and the model has classes for them.
  const added = [
    ...Object.entries(beside('added_tokens.json', Numbered) ?? {}),
    ...Object.entries(config?.added_tokens_decoder ?? {}).map(
      ([id, { content }]) => [content, Number(id)] as const,
    ),
  ]
  for (const [name, id] of added.toSorted((a, b) => a[1] - b[1]))
    if (id === ids.size && !ids.has(name)) ids.set(name, id)
  return {
    file,
    names: inNumberedOrder([...ids], file),
    blankName: config?.pad_token ?? undefined,
    separatorName: config?.word_delimiter_token ?? undefined,
  }
}

export function readTokenList(file: string): TokenList {
  const sentencePiece = withSource(file, (source) =>
    isSentencePiece(readHead(source, 256))
      ? parseSentencePiece(readRange(source, 0, source.size), file)
      : undefined,
  )
  if (sentencePiece) return { file, names: sentencePiece.pieces.map(({ text }) => text), sentencePiece }
  const text = readText(file)
  return /^\s*(\{\s*"|\[\s*".*"\s*,)/.test(text)
    ? readVocabulary(file)
    : { file, names: namesOfLines(text, file) }
}
