// The syntax of .cntk files.
//   items:  name = value, or a bare name, separated by a newline, ; or ,
//   value:  bare text, "quoted", or anything in [ ], { } or ( ), which nest and are kept as written
//   A punctuation mark straight after an opening bracket is the separator inside it.
import { InputError, type Place } from '../../schema/errors.ts'

/** A stretch of a config, and the line on which it starts. */
export interface ConfigText extends Place {
  readonly line: number
  readonly text: string
}

const closers: Readonly<Record<string, string>> = { '[': ']', '{': '}', '(': ')' }

/** Only a line's first `#` can start a comment, and only after white space: `1#INF` is a number. */
export function withoutComments(text: string): string {
  return text.replace(/^([^#\n]*)#.*/gm, (line, before: string) =>
    /(^|[ \t])$/.test(before) ? before : line,
  )
}

/** Splits at separators that are outside all brackets and quotes. Parts are trimmed, and empty ones dropped. */
export function splitOutside({ text, file, line: firstLine }: ConfigText, separators: string): ConfigText[] {
  const parts: ConfigText[] = []
  const open: { closer: string; line: number }[] = []
  let part: { start: number; line: number } | undefined
  let line = firstLine
  let lastMark = ''
  const endPart = (end: number): void => {
    if (part) parts.push({ text: text.slice(part.start, end).trim(), file, line: part.line })
    part = undefined
  }
  const opensBlock = /\s*[[{(]/y
  for (let at = 0; at < text.length; at++) {
    const character = text[at]
    const inQuotes = open.at(-1)?.closer === '"'
    opensBlock.lastIndex = at
    const blockFollows = character === '\n' && lastMark === '=' && opensBlock.test(text)
    if (open.length === 0 && separators.includes(character) && !blockFollows) {
      endPart(at)
      lastMark = ''
    } else if (character > ' ') {
      part ??= { start: at, line }
      lastMark = character
      if (character === open.at(-1)?.closer) open.pop()
      else if (!inQuotes && character === '"') open.push({ closer: '"', line })
      else if (!inQuotes && character in closers) open.push({ closer: closers[character], line })
      else if (!inQuotes && ']})'.includes(character)) {
        throw new InputError(`this ${character} closes nothing. Check the brackets.`, { file, line })
      }
    }
    if (character === '\n') line++
  }
  const unclosed = open.at(-1)
  if (unclosed)
    throw new InputError(`no ${unclosed.closer} closes what opens here. Add it.`, {
      file,
      line: unclosed.line,
    })
  endPart(text.length)
  return parts
}

export const isBlock = (text: string): boolean => /^\[.*\]$|^\{.*\}$/s.test(text)

/** The parts inside a value's brackets, or of the value itself if it has none. */
export function partsOf(value: ConfigText, separators: string, brackets = '[{('): ConfigText[] {
  const { text } = value
  if (text === '' || !brackets.includes(text[0]) || !text.endsWith(closers[text[0]]))
    return splitOutside(value, separators)
  const inside = text.slice(1, -1)
  const own = /^(?!\.[./\\]|\$\w+\$|-\d|\.\d)[`~!@$%^&*_\-+|:;,?.]/.exec(inside)
  return splitOutside({ ...value, text: inside }, own ? `${own[0]}\n` : separators)
}

export const itemSeparators = '\n;,'

/** A bare name has the value true. */
export function splitItem(item: ConfigText): { name: string; value: ConfigText } {
  const equals = item.text.indexOf('=')
  if (equals < 0) return { name: item.text, value: { ...item, text: 'true' } }
  const rest = item.text.slice(equals + 1)
  const line = item.line + rest.slice(0, rest.length - rest.trimStart().length).split('\n').length - 1
  return { name: item.text.slice(0, equals).trim(), value: { ...item, line, text: rest.trim() } }
}

export const unquoted = (text: string): string => (/^"[^"]*"$/.test(text) ? text.slice(1, -1) : text)
