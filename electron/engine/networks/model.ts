import * as graph from '../graph/library.ts'
import { variableOf } from '../graph/operand.ts'
import { describeShape, sameList } from '../graph/shape.ts'
import { variablesUnder } from '../graph/traversal.ts'
import type { Precision } from '../schema/device.ts'
import { InputError } from '../schema/errors.ts'
import { ModelConfig, type ModelConfigInput } from '../schema/job/model.ts'
import { Layers } from './layers.ts'
import { type ModelContext, type ModelLogits, runModule } from './module.ts'
import { type BuiltInConfig, hiddenLayers, outputLayer } from './networks.ts'
import { type Timing, timingOf } from './timing.ts'

export interface InputSpec {
  readonly name: string
  readonly dim: number
  /** Default: 0. */
  readonly mean?: graph.Elements
  /** Default: 1. */
  readonly inverseDeviation?: graph.Elements
}

export interface ModelOptions {
  readonly inputs: readonly InputSpec[]
  readonly outputs: ModelContext['outputs']
  /** Default: float32. */
  readonly precision?: Precision
  /** Default: 1. */
  readonly seed?: number
  /** The path of a `module` model, from the user and never from the job: without it no code is run. */
  readonly trustModule?: string
}

export interface ModelInput {
  readonly name: string
  readonly dim: number
  readonly variable: graph.Input
  /** Constants named `<name>.mean` and `<name>.inverseDeviation`. */
  readonly mean: graph.Constant
  readonly inverseDeviation: graph.Constant
}

export interface ModelOutput {
  readonly name: string
  readonly classes: number
  readonly logits: graph.Variable
}

export interface Model extends Timing {
  readonly precision: Precision
  readonly inputs: readonly ModelInput[]
  readonly outputs: readonly ModelOutput[]
}

/** A freshly initialised model. Several inputs are joined; several outputs get a head each. */
export async function buildModel(given: ModelConfigInput, options: ModelOptions): Promise<Model> {
  const config = parseConfig(given)
  const { precision = 'float32', seed = 1 } = options
  checkNames('input', options.inputs)
  checkNames('output', options.outputs)
  const inputs = options.inputs.map((spec) => inputOf(spec, precision))
  const normalized = inputs.map((input) =>
    graph.normalize(input.variable, input.mean, input.inverseDeviation),
  )
  const context: ModelContext = {
    graph,
    layers: new Layers(precision, seed),
    features: normalized.length === 1 ? normalized[0] : graph.splice(normalized),
    inputs: Object.fromEntries(inputs.map(({ name }, index) => [name, normalized[index]])),
    outputs: options.outputs,
    options: config.kind === 'module' ? config.options : {},
  }
  const logits =
    config.kind === 'module'
      ? await runModule(config.path, options.trustModule, context)
      : builtIn(config, context)
  const file = config.kind === 'module' ? config.path : undefined
  const outputs = options.outputs.map(({ name, classes }) => ({
    name,
    classes,
    logits: checkedLogits(logits?.[name], name, classes, inputs, file),
  }))
  return { precision, inputs, outputs, ...timingOf(outputs.map((output) => output.logits)) }
}

function parseConfig(given: ModelConfigInput): ModelConfig {
  const { data, error } = ModelConfig.safeParse(given)
  if (data) return data
  throw new InputError(
    error.issues.map(({ path, message }) => `${['model', ...path].join('.')}: ${message}`).join('\n'),
  )
}

function checkNames(what: string, streams: readonly { readonly name: string }[]): void {
  const names = streams.map(({ name }) => name)
  if (names.length === 0 || new Set(names).size < names.length) {
    throw new InputError(
      `A model needs at least one ${what}, each with a name of its own, but got [${names.join(', ')}].`,
    )
  }
}

function inputOf({ name, dim, mean = 0, inverseDeviation = 1 }: InputSpec, dataType: Precision): ModelInput {
  return {
    name,
    dim,
    variable: new graph.Input([dim], { name, dataType }),
    mean: new graph.Constant([dim], mean, { name: `${name}.mean`, dataType }),
    inverseDeviation: new graph.Constant([dim], inverseDeviation, {
      name: `${name}.inverseDeviation`,
      dataType,
    }),
  }
}

function builtIn(config: BuiltInConfig, { layers, features, outputs }: ModelContext): ModelLogits {
  const hidden = hiddenLayers(config, layers, features)
  return Object.fromEntries(
    outputs.map(({ name, classes }) => [name, outputLayer(config, layers, name, hidden, classes)]),
  )
}

function checkedLogits(
  operand: graph.Operand | undefined,
  name: string,
  classes: number,
  inputs: readonly ModelInput[],
  file: string | undefined,
): graph.Variable {
  const problem = (text: string): InputError =>
    new InputError(`The output "${name}" ${text}`, file ? { file } : undefined)
  if (!operand)
    throw problem(`is missing. Return an object with logits for each output, such as { ${name}: logits }.`)
  const logits = variableOf(operand)
  if (!sameList(logits.shape, [classes]) || logits.dynamicAxes.length !== 1) {
    throw problem(
      `must have the shape [${classes}] at every frame, but has ${describeShape(logits.shape)} and ${logits.dynamicAxes.length} dynamic axes.`,
    )
  }
  const isLoose = (leaf: graph.Variable): boolean =>
    leaf.kind === 'placeholder' ||
    (leaf.kind === 'input' && !inputs.some(({ variable }) => variable === leaf))
  const loose = variablesUnder([logits]).find(isLoose)
  if (loose)
    throw problem(
      `depends on the ${loose.toString()}, which nothing will feed. Build on the given inputs, and replace every placeholder.`,
    )
  return logits
}
