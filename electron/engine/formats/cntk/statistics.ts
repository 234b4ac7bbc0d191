// Mean, deviation and prior files: a number a line. Kaldi's "[ 1 2 3 ]" is read too.
import { expected, joinLines, parseNumber, readLines, splitFields } from '../io/text.ts'
import { writeFileAtomically } from '../io/write.ts'

export function readStatistics(file: string): Float64Array {
  const values: number[] = []
  for (const line of readLines(file)) {
    for (const field of splitFields(line.text)) {
      if (field !== '[' && field !== ']') values.push(parseNumber(field, 'a finite number', line))
    }
  }
  if (values.length === 0) throw expected('a number on each line', undefined, { file })
  return Float64Array.from(values)
}

export function writeStatistics(file: string, values: ArrayLike<number>): void {
  writeFileAtomically(file, joinLines(Array.from(values, String)))
}
