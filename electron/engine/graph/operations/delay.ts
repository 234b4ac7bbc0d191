import type { Tensor } from '../../backend/tensor.ts'
import { rowCount } from '../../backend/layout.ts'
import { checkCount, logicError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import { checkFutureIsKnown, forEachFrame } from '../layouts.ts'
import type { BackwardPass, ForwardPass, Operation } from '../operation.ts'

/** x[t - step], or the scalar constant `initial` before the sequence's start. */
export function pastValue(initial: Operand, x: Operand, step = 1, options?: Named): GraphFunction {
  checkCount('PastValue: the step', step)
  return apply(delay('PastValue', -step), [initial, x], options)
}

/** x[t + step], or the scalar constant `initial` after the sequence's end. */
export function futureValue(initial: Operand, x: Operand, step = 1, options?: Named): GraphFunction {
  checkCount('FutureValue: the step', step)
  return apply(delay('FutureValue', step), [initial, x], options)
}

function delay(name: string, offset: number): Operation<void> {
  return {
    name,
    attributes: { step: Math.abs(offset) },
    time: { kind: 'delay', offset },
    shape: ([, x]) => x,
    checkOperands([initial, x]) {
      if (initial.kind !== 'constant' || initial.shape.length > 0) {
        throw logicError(
          `${name}: the initial value must be a scalar constant, but is the ${initial.toString()}.`,
        )
      }
      if (x.shape.length !== 1)
        throw logicError(`${name}: the operand must have one static axis, but is the ${x.toString()}.`)
    },
    forward(pass) {
      const { kernels, output } = pass
      const x = pass.inputs[1]
      if (offset > 0 && pass.firstRow === 0) checkFutureIsKnown(name, pass.layout)
      const history = offset < 0 ? pass.history('value', x, -offset) : null
      const initial = pass.operands[0].read?.()[0] ?? 0
      const { index, early } = sourceRows(pass, offset)
      // Without a history the early rows' indices are all -1.
      const split = history ? early : 0
      const gather = (source: Tensor, first: number, count: number): void => {
        if (count > 0)
          kernels.gatherRows(source, index.rowRange(first, count), initial, output.rowRange(first, count))
      }
      gather(history ?? x, 0, split)
      gather(x, split, output.rows - split)
    },
    backward(pass) {
      const target = pass.gradientToAddTo(1)
      const { index, early } = sourceRows(pass, offset)
      const count = index.rows - early
      if (!target || count === 0) return
      pass.kernels.scatterAddRows(
        pass.outputGradient.rowRange(early, count),
        index.rowRange(early, count),
        target,
      )
    },
  }
}

/** Where each output row comes from. The first `early` look before this minibatch, and index the history. */
function sourceRows(pass: ForwardPass | BackwardPass, offset: number): { index: Tensor; early: number } {
  const { layout, firstRow, output } = pass
  const shift = offset * layout.channels
  const index = pass.indices(`delay ${offset}`, rowCount(layout), (sources) =>
    forEachFrame(layout, (row, step, { begin, end }) => {
      const source = step + offset
      if (source >= begin && source < end) sources[row] = source < 0 ? row : row + shift
    }),
  )
  const early = Math.min(Math.max(-shift - firstRow, 0), output.rows)
  return { index: index.rowRange(firstRow, output.rows), early }
}
