// Two ways of bringing a matrix's singular values together, each a polynomial in its Gram matrix.
import type { Arena } from '../backend/arena.ts'
import type { Tensor } from '../backend/tensor.ts'

/** Along the shorter side. */
function gramOf(arena: Arena, x: Tensor): Tensor {
  const isWide = x.rows <= x.cols
  const side = Math.min(x.rows, x.cols)
  const gram = arena.tensor(side, side, x.dataType)
  arena.device.kernels.matmul(x, !isWide, x, isWide, gram, false)
  return gram
}

/** out = kept * x + mix x, with `mix` on the shorter side. */
function blend(arena: Arena, x: Tensor, kept: number, mix: Tensor, out: Tensor): void {
  const { kernels } = arena.device
  kernels.scale(x, kept, out, false)
  if (x.rows <= x.cols) kernels.matmul(mix, false, x, false, out, true)
  else kernels.matmul(x, false, mix, false, out, true)
}

/** One step towards a semi-orthogonal matrix times a scale that floats (Povey and others, 2018), in place. */
export function constrainToSemiOrthogonal(arena: Arena, matrix: Tensor): void {
  const { kernels } = arena.device
  const gram = gramOf(arena, matrix)
  const [trace, traceOfSquare] = [kernels.sumOfSquares(matrix), kernels.sumOfSquares(gram)]
  if (trace === 0) return
  // It is 1 when the constraint is met. Far from that, a full step could overshoot.
  const unevenness = (traceOfSquare * gram.rows) / trace ** 2
  const step = unevenness > 1.1 ? 0.125 : unevenness > 1.02 ? 0.25 : 0.5
  kernels.scale(gram, (-step * trace) / traceOfSquare, gram, false)
  const result = arena.tensor(matrix.rows, matrix.cols, matrix.dataType)
  blend(arena, matrix, 1 + step, gram, result)
  kernels.scale(result, 1, matrix, false)
}

/** Jordan and others' (2024) quintic, which trades exactness for speed: it ends between about 0.7 and 1.2. */
const newtonSchulz = { steps: 5, linear: 3.4445, cubic: -4.775, quintic: 2.0315 }

/** x with its singular values near 1. It overwrites x. */
export function orthogonalised(arena: Arena, x: Tensor): Tensor {
  const { kernels } = arena.device
  const norm = Math.sqrt(kernels.sumOfSquares(x))
  if (norm === 0) return x
  kernels.scale(x, 1 / norm, x, false)
  let [current, next] = [x, arena.tensor(x.rows, x.cols, x.dataType)]
  for (let step = 0; step < newtonSchulz.steps; step++) {
    const gram = gramOf(arena, current)
    const mix = arena.tensor(gram.rows, gram.cols, x.dataType)
    kernels.matmul(gram, false, gram, false, mix, false)
    kernels.scale(mix, newtonSchulz.quintic, mix, false)
    kernels.scale(gram, newtonSchulz.cubic, mix, true)
    blend(arena, current, newtonSchulz.linear, mix, next)
    ;[current, next] = [next, current]
  }
  return current
}
