// A JSON value on each line, so that a list of any length is never one text.
import { readLines } from '../../formats/io/text.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { InputError, messageOf } from '../../schema/errors.ts'

const linesPerWrite = 1000

export function* readJsonLines(file: string): Generator<unknown> {
  for (const line of readLines(file, { asWritten: true })) {
    try {
      yield JSON.parse(line.text)
    } catch (error) {
      throw new InputError(`this line is not JSON (${messageOf(error)}). Mend or remove the file.`, line)
    }
  }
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
