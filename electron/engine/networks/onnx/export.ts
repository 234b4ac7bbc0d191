import type { FloatArray } from '../../backend/tensor.ts'
import { variablesUnder } from '../../graph/traversal.ts'
import type { Constant, Output, Parameter, Variable } from '../../graph/variable.ts'
import { InputError } from '../../schema/errors.ts'
import type { Model, ModelInput } from '../model.ts'
import { stackedFrames } from '../../schema/job/reader.ts'
import { GraphWriter } from './graph-writer.ts'
import { framesAt, translators } from './operators.ts'

export interface OnnxOptions {
  /** By input name: the frames to each side that were stacked before the model. The file then stacks them itself. */
  readonly context?: Readonly<Record<string, readonly [left: number, right: number]>>
  /** By output name: natural logs, which are subtracted to give `<name>.logLikelihoods`. */
  readonly logPriors?: Readonly<Record<string, ArrayLike<number>>>
  readonly metadata?: Readonly<Record<string, string>>
  /** @internal Where trained values are, if not in the variables. */
  readonly read?: (variable: Parameter | Constant) => FloatArray
}

/**
 * The bytes of a float32 ONNX model for one utterance at a time. Each input is [frames, dim], not normalised;
 * each output gives `<name>.logPosteriors`, [ceil(frames / subsampling), classes].
 */
export function exportOnnx(model: Model, options: OnnxOptions = {}): Uint8Array {
  const { context = {}, logPriors = {}, metadata = {}, read = (variable) => variable.read() } = options
  const writer = new GraphWriter()
  const names = new Map<Variable, string>()
  const elementsOf = (variable: Variable): FloatArray => {
    if (variable.is('parameter') || variable.is('constant')) return read(variable)
    throw notExportable(`weights that are computed, as the ${variable.toString()} is`)
  }
  const nameOf = (variable: Variable): string => {
    const name =
      names.get(variable) ??
      writer.floats(variable.name || variable.kind, variable.shape.toReversed(), elementsOf(variable))
    names.set(variable, name)
    return name
  }

  for (const input of model.inputs)
    names.set(input.variable, stackedInput(writer, input, context[input.name] ?? [0, 0]))
  const computed = variablesUnder(model.outputs.map(({ logits }) => logits)).filter((variable) =>
    variable.is('output'),
  )
  // All are checked first: in a loop, the delay is to blame and not the operation that uses it.
  const steps = computed.map((variable) => ({ variable, translate: translatorOf(variable) }))
  for (const { variable, translate } of steps) {
    const { operands, attributes } = variable.owner
    const input = (operand: number): string => nameOf(operands[operand])
    const stored = (operand: number): FloatArray => elementsOf(operands[operand])
    const isOnAxis = ({ dynamicAxes }: Variable): boolean => dynamicAxes[0] === variable.dynamicAxes[0]
    const sameLength = (): string => nameOf([...names.keys()].filter(isOnAxis)[0])
    names.set(
      variable,
      translate({ writer, operands, attributes, size: variable.shape[0], sameLength, input, stored }),
    )
  }

  const frames = model.subsampling > 1 ? 'outputFrames' : 'frames'
  for (const { name, classes, logits } of model.outputs) {
    const logPosteriors = writer.node('LogSoftmax', [nameOf(logits)])
    writer.output(`${name}.logPosteriors`, logPosteriors, frames, classes)
    const priors = logPriors[name]
    if (!priors) continue
    if (priors.length !== classes)
      throw new InputError(`The output "${name}" has ${classes} classes, but ${priors.length} priors.`)
    const scaled = writer.node('Sub', [logPosteriors, writer.floats(`${name}.logPriors`, [classes], priors)])
    writer.output(`${name}.logLikelihoods`, scaled, frames, classes)
  }
  return writer.finish({ subsampling: String(model.subsampling), ...metadata })
}

function stackedInput(
  writer: GraphWriter,
  { name, dim }: ModelInput,
  context: readonly [number, number],
): string {
  const offsets = Array.from({ length: stackedFrames(context) }, (_, index) => index - context[0])
  if (dim % offsets.length !== 0) {
    throw new InputError(
      `The input "${name}" has ${dim} elements, which is no whole number for each of ${offsets.length} frames.`,
    )
  }
  const features = writer.input(name, 'frames', dim / offsets.length)
  return offsets.length > 1 ? framesAt(writer, features, offsets, 1, dim) : features
}

function translatorOf({ owner, shape, dynamicAxes }: Output): NonNullable<(typeof translators)[string]> {
  const { operationName, operands } = owner
  const translate = translators[operationName]
  if (!translate) throw notExportable(operationName)
  const isFrames = (variable: Variable): boolean => variable.dynamicAxes.length > 0
  if (
    shape.length !== 1 ||
    dynamicAxes.length === 0 ||
    (operationName === 'Splice' && !operands.every(isFrames))
  ) {
    throw notExportable(`a ${operationName} of anything but a vector a frame`)
  }
  return translate
}

function notExportable(what: string): InputError {
  return new InputError(
    `A model with ${what} cannot be written as ONNX. docs/reference/graph.md lists what can.`,
  )
}
