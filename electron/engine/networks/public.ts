export type { ModelConfigInput } from '../schema/job/model.ts'
export { type DenseOptions, type Distribution, Layers } from './layers.ts'
export {
  buildModel,
  type InputSpec,
  type Model,
  type ModelInput,
  type ModelOptions,
  type ModelOutput,
} from './model.ts'
export type { ModelContext, ModelLogits, ModelModule } from './module.ts'
export { exportOnnx, type OnnxOptions } from './onnx/export.ts'
