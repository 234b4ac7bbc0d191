import { Arena } from '../backend/arena.ts'
import type { Device } from '../backend/device.ts'
import type { Tensor } from '../backend/tensor.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { Supervision } from '../corpus/corpus-types.ts'
import { layoutOfOne } from '../backend/layout.ts'
import { InputError } from '../schema/errors.ts'
import type { Outcome } from '../schema/outcome.ts'
import type { SequenceCriterion, UtteranceDetail } from './sequence-criterion.ts'

export interface UtteranceScore extends UtteranceDetail {
  readonly outcome: Outcome
  /** Of the loss, by the scores; 0 for a skipped utterance. */
  readonly gradient: Matrix
  /** CTC's or a denominator's occupancy, lattice posteriors, or sMBR's error signal. */
  readonly gamma?: Matrix
}

/** Applies a criterion to one utterance's scores, [frames, classes], in double precision and with no graph. */
export function scoreAlone(
  device: Device,
  criterion: SequenceCriterion,
  scores: Matrix,
  supervision: Supervision,
): UtteranceScore {
  const { rows, cols } = scores
  if (rows === 0 || cols === 0)
    throw new InputError(`The scores are ${rows} x ${cols}, but need at least one frame and one class.`)
  const arena = new Arena(device)
  const scratch = (height: number, width: number): Tensor => arena.tensor(height, width, 'float64')
  const toHost = (tensor: Tensor): Matrix => ({
    rows,
    cols,
    data: tensor.read(new Float64Array(rows * cols)),
  })
  try {
    const operand = {
      logits: scratch(rows, cols).write(new Float64Array(scores.data)),
      layout: layoutOfOne(rows),
      gradient: scratch(rows, cols),
    }
    const pass = { ...operand, operands: [operand], kernels: device.kernels, training: false, scratch }
    const { outcomes, details, gamma } = criterion.compute(pass, {
      utterances: [supervision],
      detailed: true,
    }).report
    return {
      ...details?.[0],
      outcome: outcomes[0],
      gradient: toHost(operand.gradient),
      gamma: gamma && toHost(gamma),
    }
  } finally {
    arena.dispose()
  }
}
