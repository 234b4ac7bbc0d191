// Frame labels in CNTK's text format: "sequenceId |name classId:value" a frame. The value 2 marks a boundary.
import { intList } from '../io/number-list.ts'
import { expected, parseCount, readLines } from '../io/text.ts'
import { uniqueKeys } from '../keys.ts'

export interface LabelSequence {
  /** The sequence id. Numbered from 0, it is the utterance's line in the feature list. */
  readonly key: string
  readonly classes: Int32Array
  /** The frames marked 2, where a label begins. */
  readonly boundaries: Int32Array
}

export function* textLabelSequences(file: string): Generator<LabelSequence, void> {
  const requireUnique = uniqueKeys('sequence')
  let key: string | undefined
  let [classes, boundaries] = [intList(), intList()]
  const finished = (): LabelSequence[] =>
    key === undefined ? [] : [{ key, classes: classes.toArray(), boundaries: boundaries.toArray() }]

  for (const line of readLines(file)) {
    const frame = /^([^ \t|]*)[ \t]*\|[^ \t]+[ \t]+(\d+):([12])(?:\.0*)?$/.exec(line.text)
    // A line without an id continues the sequence before it.
    const id = frame?.[1] || key
    if (!frame || id === undefined) throw expected('"sequenceId |l classId:1" or ":2"', line.text, line)
    if (id !== key) {
      yield* finished()
      requireUnique(id, line)
      key = id
      classes = intList()
      boundaries = intList()
    }
    if (frame[3] === '2') boundaries.push(classes.length)
    classes.push(parseCount(frame[2], 'a class id', line))
  }
  yield* finished()
}
