// CNTK's labelToTargetMappingFile: "name bits" a line, for every label of the label list in its order.
import { InputError } from '../../schema/errors.ts'
import { expected, quoted, readLines, splitFirstField } from '../io/text.ts'
import type { LabelList } from '../label-list.ts'
import type { FloatMatrix } from '../matrix.ts'

/** One row a label. */
export function readLabelTargets(file: string, { names }: LabelList): FloatMatrix {
  const rows: string[] = []
  for (const line of readLines(file)) {
    const [name, written] = splitFirstField(line.text)
    const bits = written.replace(/[ \t]/g, '')
    const wanted = names.at(rows.length)
    if (name !== wanted) {
      throw expected(
        wanted === undefined ? 'no more labels' : `${quoted(wanted)}, the label list's next`,
        name,
        line,
      )
    }
    if (!/^[01]+$/.test(bits)) throw expected('a string of 0 and 1', written, line)
    if (rows.length > 0 && bits.length !== rows[0].length)
      throw expected(`${rows[0].length} bits`, bits, line)
    rows.push(bits)
  }
  if (rows.length !== names.length) {
    throw new InputError(
      `maps ${rows.length} labels, but the label list has ${names.length}. Add the rest.`,
      { file },
    )
  }
  const cols = rows.at(0)?.length ?? 0
  const data = new Float32Array(rows.length * cols)
  rows.forEach((bits, row) => data.set(Array.from(bits, Number), row * cols))
  return { rows: rows.length, cols, data }
}
