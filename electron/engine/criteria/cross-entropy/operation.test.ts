import { describe, it } from 'vitest'
import { seededRandom } from '../../../../e2e/support/random.ts'
import { openDevice } from '../../backend/device.ts'
import { crossEntropyCriterion } from './operation.ts'
import { scoreAlone } from '../score-alone.ts'
import { expectAllClose, finiteDifferences, logSumExp, matrixOf, rowOf } from '../testing/checks.ts'

const device = openDevice({ device: 'cpu', threads: 1 })
const scores = matrixOf(3, 4, seededRandom(1).normal)
const logLikelihood = (data, targets) =>
  targets.reduce(
    (sum, target, cell) => sum + target * (data[cell] - logSumExp(rowOf({ ...scores, data }, cell >> 2))),
    0,
  )
const oneHot = (labels) => labels.flatMap((label) => [0, 0, 0, 0].with(label, 1))
const withLabels = (criterion, frameLabels) => ({
  ...criterion,
  compute: (pass, input) => criterion.compute(pass, { ...input, frameLabels }),
})
const layout = { channels: 1, steps: 5, sequences: [{ id: 0, channel: 0, begin: 0, end: 5 }] }

describe('cross entropy', () => {
  const targetVectors = [1, 1, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1]
  it.each([
    ['a reference', crossEntropyCriterion(), [2, 0, 3], oneHot([2, 0, 3])],
    [
      'every other label of a reference',
      crossEntropyCriterion({ subsampling: 2 }),
      [2, 1, 0, 1, 3],
      oneHot([2, 0, 3]),
    ],
    [
      'every other row of frame labels',
      withLabels(crossEntropyCriterion({ subsampling: 2 }), {
        classes: Int32Array.of(2, 1, 0, 1, 3),
        layout,
      }),
      [],
      oneHot([2, 0, 3]),
    ],
    [
      'target vectors',
      withLabels(crossEntropyCriterion(), {
        classes: Int32Array.of(0, 1, 2),
        dense: Float64Array.from(targetVectors),
        layout,
      }),
      [],
      targetVectors,
    ],
  ])('scores against %s', (_, criterion, reference, targets) => {
    const { outcome, gradient } = scoreAlone(device, criterion, scores, {
      reference: Int32Array.from(reference),
    })
    expectAllClose([outcome.objective], [logLikelihood(scores.data, targets)])
    expectAllClose(
      gradient.data,
      finiteDifferences(scores.data, (data) => -logLikelihood(data, targets)),
      1e-7,
    )
  })
})
