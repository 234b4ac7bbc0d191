import type { Device } from '../../backend/device.ts'
import { bytesPerElement, type Tensor } from '../../backend/tensor.ts'
import type { Precision } from '../../schema/device.ts'
import { logicError } from '../errors.ts'
import { commonDataType, operandsOf } from '../primitive.ts'
import { type Shape, totalSize } from '../shape.ts'
import { postOrder, variablesUnder } from '../traversal.ts'
import type { Constant, Parameter, Stored, Variable } from '../variable.ts'

const alignmentBytes = 64

export interface WeightEntry<Kind extends Stored = Stored> {
  /** Unique among parameters and constants, and the same whenever the same graph is built. */
  readonly name: string
  readonly variable: Kind
  /** Column-major; reversed, it is the row-major shape of the same memory. */
  readonly shape: Shape
  /** One row, which can be read and written. */
  readonly tensor: Tensor
}

export interface ParameterEntry extends WeightEntry<Parameter> {
  /** In elements, into `values` and `gradients`. */
  readonly offset: number
  /** Whether it feeds a root with no other matrix of weights in between. */
  readonly isOfOutputLayer: boolean
}

const isMatrix = (variable: Variable): boolean => variable.is('parameter') && variable.shape.length === 2

/** The roots' operands, as far down as the first that take a matrix of weights. */
function outputLayersOf(roots: readonly Variable[]): Set<Variable> {
  return new Set(
    postOrder(roots, (variable) => {
      const operands = operandsOf(variable)
      return operands.some(isMatrix) ? operands.filter((operand) => operand.is('parameter')) : operands
    }),
  )
}

/** A graph's parameters and constants on a device. They start from the variables' values; plans share them. */
export class Weights {
  readonly precision: Precision
  /** Every parameter, in one row. The padding between entries is 0. */
  readonly values: Tensor
  readonly parameters: readonly ParameterEntry[]
  /** Those that have a name. */
  readonly constants: readonly WeightEntry<Constant>[]
  private readonly offsets = new Map<Variable, number>()
  private readonly constantTensors = new Map<Constant, Tensor>()
  private flatGradients: Tensor | null = null

  constructor(
    readonly device: Device,
    roots: readonly Variable[],
  ) {
    const variables = variablesUnder(roots)
    this.precision = commonDataType('The graph', variables) ?? 'float32'
    const parameters = variables.filter((variable) => variable.is('parameter'))
    const alignment = alignmentBytes / bytesPerElement(this.precision)
    let size = 0
    for (const parameter of parameters) {
      this.offsets.set(parameter, size)
      size += Math.ceil(totalSize(parameter.shape) / alignment) * alignment
    }
    this.values = device.zeros(1, size, this.precision)

    const uniqueName = namer()
    const entryOf = <Kind extends Parameter | Constant>(variable: Kind): WeightEntry<Kind> => ({
      name: uniqueName(variable.name || variable.kind),
      variable,
      shape: variable.shape,
      tensor: this.tensorOf(variable),
    })
    const outputLayers = outputLayersOf(roots)
    this.parameters = parameters.map((variable) => ({
      ...entryOf(variable),
      offset: this.offsetOf(variable),
      isOfOutputLayer: outputLayers.has(variable),
    }))
    this.constants = variables
      .filter((variable) => variable.is('constant'))
      .filter(({ name }) => name !== '')
      .map(entryOf)
    for (const { tensor, variable } of this.parameters) tensor.write(variable.read())
  }

  /** Laid out like `values`. Takes no memory until first used. */
  get gradients(): Tensor {
    return (this.flatGradients ??= this.device.zeros(1, this.values.cols, this.precision))
  }

  /** Constants that a plan adds to the model, such as a criterion's weight, are uploaded when first asked for. */
  tensorOf(variable: Parameter | Constant): Tensor {
    const size = totalSize(variable.shape)
    if (variable.is('parameter'))
      return this.values.columnRange(this.offsetOf(variable), size).reshape(1, size)
    const tensor = this.constantTensors.get(variable) ?? this.device.tensorOf(variable.read(), 1, size)
    this.constantTensors.set(variable, tensor)
    return tensor
  }

  gradientOf(parameter: Parameter): Tensor {
    const size = totalSize(parameter.shape)
    return this.gradients.columnRange(this.offsetOf(parameter), size).reshape(1, size)
  }

  dispose(): void {
    for (const tensor of [this.values, this.flatGradients, ...this.constantTensors.values()])
      tensor?.dispose()
  }

  private offsetOf(parameter: Parameter): number {
    const offset = this.offsets.get(parameter)
    if (offset === undefined) throw logicError(`The ${parameter.toString()} is not among these weights.`)
    return offset
  }
}

/** Gives `name`, then `name#2`, `name#3`. */
export function namer(): (name: string) => string {
  const taken = new Set<string>()
  const uses = new Map<string, number>()
  return (name) => {
    let count = uses.get(name) ?? 1
    let unique = name
    while (taken.has(unique)) unique = `${name}#${++count}`
    uses.set(name, count)
    taken.add(unique)
    return unique
  }
}
