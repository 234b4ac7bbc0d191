import { hostArrayTypes } from '../../backend/tensor.ts'
import type { CriterionPass } from '../../graph/operations/criterion.ts'
import type { Supervision } from '../../corpus/corpus-types.ts'
import { type Layout, rowCount, rowSpanOf } from '../../backend/layout.ts'
import { encodePath, type Outcome } from '../../schema/outcome.ts'
import {
  type FrameLabels,
  required,
  type SequenceCriterion,
  unusableScores,
  wholeUtterances,
} from '../sequence-criterion.ts'

const name = 'Cross entropy'

/** Each utterance's reference, at the rows of the scores. */
export function labelsOfReferences(
  criterion: string,
  layout: Layout,
  utterances: readonly Supervision[],
  subsampling = 1,
): Int32Array {
  const classes = new Int32Array(rowCount(layout)).fill(-1)
  wholeUtterances(criterion, layout, utterances.length).forEach(({ firstRow, rowStep, frames }, id) => {
    const reference = required(utterances[id].reference, criterion, 'frame labels')
    if (Math.ceil(reference.length / subsampling) !== frames) {
      throw new RangeError(`${criterion} got ${reference.length} labels for ${frames} frames of scores.`)
    }
    for (let frame = 0; frame < frames; frame++)
      classes[firstRow + frame * rowStep] = reference[frame * subsampling]
  })
  return classes
}

/** For each row of subsampled scores, the row of the labels that it stands for; -1 in gaps. */
function labelRowsOf(scores: Layout, labels: Layout, subsampling: number): Int32Array {
  const rows = new Int32Array(rowCount(scores)).fill(-1)
  const labelSequences = new Map(labels.sequences.map((sequence) => [sequence.id, sequence]))
  for (const sequence of scores.sequences) {
    const { begin, channel } = required(labelSequences.get(sequence.id), name, 'frame labels')
    const { firstRow, rowStep, frames } = rowSpanOf(scores, sequence)
    for (let frame = 0; frame < frames; frame++)
      rows[firstRow + frame * rowStep] = (begin + frame * subsampling) * labels.channels + channel
  }
  return rows
}

function pickRows({ classes, dense, layout }: FrameLabels, rows: Int32Array): FrameLabels {
  const picked = rows.map((row) => (row < 0 ? -1 : classes[row]))
  if (!dense) return { classes: picked, layout }
  const width = dense.length / classes.length
  const targets = new Float64Array(rows.length * width)
  rows.forEach(
    (row, index) => row >= 0 && targets.set(dense.subarray(row * width, (row + 1) * width), index * width),
  )
  return { classes: picked, dense: targets, layout }
}

/** Each row's target vector times its log-softmax. There is no best class, as outputs are not classes. */
function scoreTargetVectors(
  { logits, gradient, kernels, scratch }: CriterionPass,
  dense: ArrayLike<number>,
): Float64Array {
  const targets = scratch(logits.rows, logits.cols).write(hostArrayTypes[logits.dataType].from(dense))
  const [logSoftmax, products, sums] = [
    scratch(logits.rows, logits.cols),
    scratch(logits.rows, logits.cols),
    scratch(logits.rows, 1),
  ]
  kernels.logSoftmax(logits, logSoftmax)
  kernels.multiply(logSoftmax, targets, products, false)
  kernels.sumInto(products, sums, false)
  if (gradient) {
    kernels.scale(targets, -1, targets, false)
    kernels.logSoftmaxBackward(logSoftmax, targets, gradient, false)
  }
  return Float64Array.from(sums.read())
}

/** Cross entropy of each frame against its label. With `subsampling`, output frame j takes the label of frame j * subsampling. */
export function crossEntropyCriterion({
  subsampling = 1,
}: { readonly subsampling?: number } = {}): SequenceCriterion {
  return {
    name,
    compute(pass, { utterances, frameLabels }) {
      const { logits, layout, gradient, kernels } = pass
      const labelRows =
        frameLabels && subsampling > 1 ? labelRowsOf(layout, frameLabels.layout, subsampling) : undefined
      const given = frameLabels && labelRows ? pickRows(frameLabels, labelRows) : frameLabels
      const classes = given?.classes ?? labelsOfReferences(name, layout, utterances, subsampling)
      const best = given?.dense ? classes : new Int32Array(logits.rows)
      const logProbs = given?.dense ? scoreTargetVectors(pass, given.dense) : new Float64Array(logits.rows)
      if (!given?.dense) kernels.crossEntropy(logits, classes, gradient, logProbs, best)

      const rows = frameLabels?.classes.length ?? logits.rows
      const frames = { logProbs: new Float64Array(rows), errors: new Uint8Array(rows) }
      let loss = 0
      for (let row = 0; row < logits.rows; row++) {
        if (classes[row] < 0) continue
        const labelRow = labelRows ? labelRows[row] : row
        frames.logProbs[labelRow] = logProbs[row]
        frames.errors[labelRow] = Number(best[row] !== classes[row])
        loss -= logProbs[row]
      }

      const spans = utterances.length > 0 ? wholeUtterances(name, layout, utterances.length) : []
      const outcomes = spans.map(({ firstRow, rowStep, frames: length }): Outcome => {
        const path = new Int32Array(length)
        let [objective, frameErrors] = [0, 0]
        for (let frame = 0, row = firstRow; frame < length; frame++, row += rowStep) {
          path[frame] = best[row]
          objective += logProbs[row]
          frameErrors += Number(best[row] !== classes[row])
        }
        if (!Number.isFinite(objective)) return unusableScores
        return given?.dense
          ? { status: 'scored', objective }
          : { status: 'scored', objective, frameErrors, path: encodePath(path) }
      })
      return { loss, report: { outcomes, frames } }
    },
  }
}
