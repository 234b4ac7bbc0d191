import { type FloatArray, hostArrayTypes } from '../backend/tensor.ts'
import type { Precision } from '../schema/device.ts'
import { invalidArgument } from './errors.ts'
import type { Operation } from './operation.ts'
import { checkedShape, describeShape, type Shape, totalSize } from './shape.ts'

/** The dynamic axis of inputs and placeholders that name none. */
export const defaultAxis = 'time'

export interface VariableType {
  /** Of one step. */
  readonly shape: Shape
  /** Unknown for a placeholder, and for what is computed from placeholders alone. */
  readonly dataType: Precision | undefined
  /** Axes are the same when their names are. */
  readonly dynamicAxes: readonly string[]
}

export interface VariableKinds {
  input: Input
  parameter: Parameter
  constant: Constant
  placeholder: Placeholder
  output: Output
}
export type VariableKind = keyof VariableKinds

export abstract class Variable implements VariableType {
  abstract readonly kind: VariableKind

  protected constructor(
    /** @internal Changes when a placeholder under this variable is replaced. */
    public type: VariableType,
    readonly name: string,
  ) {}

  get shape(): Shape {
    return this.type.shape
  }

  get dataType(): Precision | undefined {
    return this.type.dataType
  }

  get dynamicAxes(): readonly string[] {
    return this.type.dynamicAxes
  }

  is<Kind extends VariableKind>(kind: Kind): this is VariableKinds[Kind] {
    return this.kind === kind
  }

  as<Kind extends VariableKind>(kind: Kind): VariableKinds[Kind] {
    if (this.is(kind)) return this
    throw invalidArgument(`The ${this.toString()} cannot be used as a variable of kind "${kind}".`)
  }

  toString(): string {
    return `${this.kind} ${this.name ? `"${this.name}" ` : ''}${describeShape(this.shape)}`
  }
}

export interface VariableOptions {
  readonly name?: string
  /** Default: float32. */
  readonly dataType?: Precision
}

export interface InputOptions extends VariableOptions {
  /** Whether it is fed CSC data. */
  readonly sparse?: boolean
  readonly needsGradient?: boolean
  /** Default: the time axis. */
  readonly dynamicAxes?: readonly string[]
}

/** Fed at each forward pass. */
export class Input extends Variable {
  readonly kind = 'input'
  readonly sparse: boolean
  readonly needsGradient: boolean

  constructor(shape: Shape, options: InputOptions = {}) {
    const { name = '', dataType = 'float32', dynamicAxes = [defaultAxis] } = options
    super({ shape: checkedShape(shape), dataType, dynamicAxes: [...dynamicAxes] }, name)
    this.sparse = options.sparse ?? false
    this.needsGradient = options.needsGradient ?? false
  }
}

/** All elements in column-major order, or one number for all. */
export type Elements = ArrayLike<number> | number

/** A variable that owns a copy of its value. */
export abstract class Stored extends Variable {
  private made: FloatArray | undefined
  private readonly make: () => FloatArray

  /**
   * The data type defaults to float64 for a Float64Array, and otherwise to float32. A function or a number gives the value when
   * it is first used, so that a graph's shape can be looked at without the memory for its weights.
   */
  constructor(shape: Shape, value: Elements | (() => FloatArray), options: VariableOptions = {}) {
    const dataType = options.dataType ?? (value instanceof Float64Array ? 'float64' : 'float32')
    super({ shape: checkedShape(shape), dataType, dynamicAxes: [] }, options.name ?? '')
    const fill = typeof value === 'number' ? value : 0
    this.make =
      typeof value === 'function'
        ? value
        : () => new hostArrayTypes[dataType](totalSize(this.shape)).fill(fill)
    if (typeof value === 'object') this.assign(value)
  }

  private get elements(): FloatArray {
    return (this.made ??= this.make())
  }

  /** A copy of the value. */
  read(): FloatArray {
    return this.elements.slice()
  }

  protected assign(value: Elements): void {
    if (typeof value === 'number') this.elements.fill(value)
    else if (value.length === this.elements.length) this.elements.set(value)
    else {
      throw invalidArgument(
        `The shape ${describeShape(this.shape)} has ${this.elements.length} elements, but ${value.length} were given.`,
      )
    }
  }
}

export interface ParameterOptions extends VariableOptions {
  /** Whether training keeps this matrix semi-orthogonal, up to a scale. */
  readonly semiOrthogonal?: boolean
}

/** Learned. */
export class Parameter extends Stored {
  readonly kind = 'parameter'
  /** @internal Counts writes, so that device copies and retained states notice them. */
  version = 0
  readonly semiOrthogonal: boolean

  constructor(shape: Shape, value: Elements | (() => FloatArray), options: ParameterOptions = {}) {
    super(shape, value, options)
    this.semiOrthogonal = options.semiOrthogonal ?? false
    if (this.semiOrthogonal && shape.length !== 2)
      throw invalidArgument(`Only a matrix can be semi-orthogonal, but the shape is ${describeShape(shape)}.`)
  }

  /** Shows in the next forward pass. */
  write(value: Elements): void {
    this.assign(value)
    this.version++
  }
}

export class Constant extends Stored {
  readonly kind = 'constant'
}

/** Stands for a variable that `replacePlaceholders` gives later. */
export class Placeholder extends Variable {
  readonly kind = 'placeholder'

  constructor(shape: Shape, options: Pick<InputOptions, 'name' | 'dynamicAxes'> = {}) {
    const { name = '', dynamicAxes = [defaultAxis] } = options
    super({ shape: checkedShape(shape), dataType: undefined, dynamicAxes: [...dynamicAxes] }, name)
  }
}

/** One use of an operation. */
export interface Primitive {
  readonly name: string
  /** @internal Null for a Combine, whose outputs are its operands. */
  readonly operation: Operation | null
  /** @internal The operands, for `replacePlaceholders` to change. */
  wiring: readonly Variable[]
  readonly operands: readonly Variable[]
  readonly outputs: readonly Variable[]
  readonly operationName: string
  readonly attributes: Readonly<Record<string, unknown>>
  /** Both throw: only a whole function runs. */
  forward(): never
  backward(): never
}

/** The result of an operation. */
export class Output extends Variable {
  readonly kind = 'output'

  /** @internal */
  constructor(
    readonly owner: Primitive,
    type: VariableType,
    name: string,
  ) {
    super(type, name)
  }
}
