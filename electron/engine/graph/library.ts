// Everything that the library offers under `graph`.
export { GraphError, type GraphErrorKind } from './errors.ts'
export { combine, type GraphFunction, type Named } from './function.ts'
export type { Operand } from './operand.ts'
export { selfAttention } from './operations/attention.ts'
export { batchNorm, type BatchNormOptions } from './operations/batch-norm.ts'
export { convolution, depthwiseConvolution } from './operations/convolution.ts'
export { primitive, type PrimitiveOptions } from './operations/by-name.ts'
export { slice, splice } from './operations/columns.ts'
export { futureValue, pastValue } from './operations/delay.ts'
export {
  dropout,
  elementTimes,
  exp,
  minus,
  plus,
  plusScaled,
  relu,
  sigmoid,
  tanh,
} from './operations/elementwise.ts'
export { dense, type DenseActivation, times } from './operations/linear.ts'
export { lstm, type LstmWeights } from './operations/lstm.ts'
export { layerNorm, logSoftmax, normalize } from './operations/normalization.ts'
export { classificationError, crossEntropyWithSoftmax, reduceSum } from './operations/reductions.ts'
export { unstack } from './operations/unstack.ts'
export { contextWindow, subsample } from './operations/window.ts'
export type {
  BackwardOptions,
  BackwardState,
  ForwardOptions,
  ForwardResult,
  Values,
  Wanted,
} from './execution/runner.ts'
export { inferred, type Shape, totalSize } from './shape.ts'
export { SideChannel, type SideInput } from './execution/side-channel.ts'
export { type Mask, type SparseData, Value } from './values/value.ts'
export {
  Constant,
  defaultAxis,
  type Elements,
  Input,
  type InputOptions,
  type Output,
  Parameter,
  type ParameterOptions,
  Placeholder,
  type Primitive,
  type Variable,
  type VariableKind,
  type VariableOptions,
} from './variable.ts'
