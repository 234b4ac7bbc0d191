import type { LstmForward } from '../../backend/kernels.ts'
import { rowCount } from '../../backend/layout.ts'
import { runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import { checkFutureIsKnown, forEachFrame } from '../layouts.ts'
import type { BackwardPass, ForwardPass, Operation } from '../operation.ts'
import { describeShape, sameList, type Shape } from '../shape.ts'
import { affineBackward, affineForward, affineShape, checkWeightsAreStatic } from './linear.ts'

/** For H cells. Gates are in PyTorch's order: input, forget, candidate, output. */
export interface LstmWeights {
  /** [4H, size of x]. */
  readonly weights: Operand
  /** [4H, H]. */
  readonly recurrentWeights: Operand
  /** [4H]. */
  readonly bias: Operand
}

/** An LSTM layer as one operation, with no peepholes. Each sequence starts from zeros. */
export function lstm(
  x: Operand,
  { weights, recurrentWeights, bias }: LstmWeights,
  options: Named & { readonly reverse?: boolean } = {},
): GraphFunction {
  const { reverse = false } = options
  const operation: Operation<LstmForward> = {
    name: 'LSTM',
    attributes: { reverse },
    time: { kind: 'recurrent', reverse },
    shape,
    checkOperands: (operands) => checkWeightsAreStatic('LSTM', operands),
    forward: (pass) => forward(pass, reverse),
    backward,
  }
  return apply(operation, [x, weights, bias, recurrentWeights], options)
}

function shape(operands: readonly Shape[]): Shape {
  const [gates] = affineShape('LSTM', operands)
  if (!sameList(operands[3], [gates, gates / 4])) {
    throw runtimeError(
      `LSTM: H cells need 4H gates and recurrent weights [4H, H], but there are ${gates} and ${describeShape(operands[3])}.`,
    )
  }
  return [gates / 4]
}

function forward(pass: ForwardPass, reverse: boolean): LstmForward {
  const { layout, output: hidden } = pass
  const { rows, cols: cells } = hidden
  if (reverse) checkFutureIsKnown('A backward LSTM', layout)
  const gates = pass.scratch(rows, 4 * cells)
  const cell = pass.scratch(rows, cells)
  const state: LstmForward = {
    channels: layout.channels,
    reverse,
    continues: pass.indices(`continues ${reverse}`, rowCount(layout), (continues) =>
      forEachFrame(layout, (row, step, { begin, end }) => {
        continues[row] = step === (reverse ? end - 1 : begin) ? 0 : 1
      }),
    ),
    recurrentWeights: pass.inputs[3].reshape(cells, 4 * cells),
    gates,
    cell,
    hidden,
    previousHidden: pass.scratch(rows, cells),
    initialCell: reverse ? null : pass.history('cell', cell, 1),
    initialHidden: reverse ? null : pass.history('hidden', hidden, 1),
  }
  affineForward(pass, 'identity', gates)
  pass.kernels.lstmForward(state)
  return state
}

function backward(pass: BackwardPass, state: LstmForward): void {
  const { gates, previousHidden } = state
  const gatesGradient = pass.scratch(gates.rows, gates.cols)
  pass.kernels.lstmBackward({ ...state, hiddenGradient: pass.outputGradient, gatesGradient })
  const target = pass.gradient(3)
  if (target) {
    const matrix = target.tensor.reshape(previousHidden.cols, gates.cols)
    pass.kernels.matmul(previousHidden, true, gatesGradient, false, matrix, target.accumulate)
  }
  affineBackward(pass, gatesGradient)
}
