// A JSON value on each line, so that a list of any length is never one text.
import type { z } from 'zod'
import { readLines, type TextLine } from '../formats/io/text.ts'
import { writeFileAtomically } from '../formats/io/write.ts'
import { InputError, messageOf } from '../schema/errors.ts'

const linesPerWrite = 1000

function jsonOf(line: TextLine): unknown {
  try {
    return JSON.parse(line.text)
  } catch (error) {
    throw new InputError(
      `this line is not JSON (${messageOf(error)}). Give one whole object on each line.`,
      line,
    )
  }
}

export function parseJsonLine<Value>(line: TextLine, schema: z.ZodType<Value>): Value {
  const { data, error } = schema.safeParse(jsonOf(line))
  if (!error) return data
  const [{ path, message }] = error.issues
  throw new InputError(`${[...path.map(String), message].join(': ')}. Correct or remove the line.`, line)
}

export function* readJsonLines<Value>(file: string, schema: z.ZodType<Value>): Generator<Value> {
  for (const line of readLines(file, { asWritten: true })) yield parseJsonLine(line, schema)
}

/** `lineOf` gives each item's text, with its line ending. */
export function writeLines<Item>(file: string, items: readonly Item[], lineOf: (item: Item) => string): void {
  function* blocks(): Generator<string> {
    for (let first = 0; first < items.length; first += linesPerWrite)
      yield items
        .slice(first, first + linesPerWrite)
        .map(lineOf)
        .join('')
  }
  writeFileAtomically(file, blocks())
}

export function writeJsonLines(file: string, values: readonly unknown[]): void {
  writeLines(file, values, (value) => `${JSON.stringify(value)}\n`)
}
