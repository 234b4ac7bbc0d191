// Label lists: one name a line, numbered from 0. Kaldi's symbol tables add the number after the name.
import { InputError } from '../schema/errors.ts'
import { joinLines, parseCount, readLines, splitFields } from './io/text.ts'
import { writeFileAtomically } from './io/write.ts'
import { uniqueKeys } from './keys.ts'

export interface LabelList {
  readonly names: readonly string[]
  readonly ids: ReadonlyMap<string, number>
}

export function labelListOf(names: readonly string[]): LabelList {
  return { names, ids: new Map(names.map((name, id) => [name, id])) }
}

/** Reads a plain list, or a symbol table such as `words.txt`, whose numbers must then cover 0 to n - 1. */
export function readLabelList(file: string): LabelList {
  const lines = [...readLines(file)]
  if (lines.length === 0) throw new InputError('the label list is empty. Give one name a line.', { file })
  const numbered = lines.every(({ text }) => /^[^ \t]+[ \t]+\d+$/.test(text))
  const requireUniqueName = uniqueKeys('label')
  const requireUniqueNumber = uniqueKeys('number')
  const names = new Array<string>(lines.length)
  lines.forEach((line, index) => {
    const [name, number] = numbered ? splitFields(line.text) : [line.text]
    const id = numbered ? parseCount(number, 'a label number', line, lines.length - 1) : index
    requireUniqueName(name, line)
    if (numbered) requireUniqueNumber(String(id), line)
    names[id] = name
  })
  return labelListOf(names)
}

export function writeLabelList(file: string, names: readonly string[]): void {
  writeFileAtomically(file, joinLines(names))
}
