import { invalidArgument, logicError } from './errors.ts'
import type { Operation } from './operation.ts'
import { sameList } from './shape.ts'
import { Output, type Primitive, type Variable, type VariableType } from './variable.ts'

export class PrimitiveNode implements Primitive {
  readonly outputs: readonly Variable[]

  /** @internal With no operation it is a Combine, whose outputs are its operands. */
  constructor(
    /** @internal */
    readonly operation: Operation | null,
    /** @internal */
    public wiring: readonly Variable[],
    readonly name: string,
  ) {
    this.outputs = operation ? [new Output(this, outputType(operation, wiring), name)] : wiring
  }

  get operands(): readonly Variable[] {
    return this.wiring
  }

  get operationName(): string {
    return this.operation?.name ?? 'Combine'
  }

  get attributes(): Readonly<Record<string, unknown>> {
    return this.operation?.attributes ?? {}
  }

  forward(): never {
    throw logicError('Not implemented: a primitive cannot run by itself. Run the function that holds it.')
  }

  backward(): never {
    return this.forward()
  }
}

export function operationOf(variable: Variable): Operation | null {
  return variable.is('output') ? variable.owner.operation : null
}

export function operandsOf(variable: Variable): readonly Variable[] {
  return variable.is('output') ? variable.owner.operands : []
}

/** The first known data type; mixed ones are refused. */
export function commonDataType(what: string, operands: readonly VariableType[]): VariableType['dataType'] {
  const known = new Set(operands.flatMap(({ dataType }) => dataType ?? []))
  if (known.size > 1)
    throw logicError(`${what}: the operands mix float32 and float64. Give them one data type.`)
  return [...known][0]
}

export function commonAxes(what: string, operands: readonly VariableType[]): readonly string[] {
  const [first = [], ...rest] = operands
    .map(({ dynamicAxes }) => dynamicAxes)
    .filter((axes) => axes.length > 0)
  const other = rest.find((axes) => !sameList(axes, first))
  if (other) {
    throw logicError(
      `${what}: operands that have dynamic axes must have the same ones, but have (${first.join(', ')}) and (${other.join(', ')}).`,
    )
  }
  return first
}

export function outputType(operation: Operation, operands: readonly VariableType[]): VariableType {
  return {
    dataType: commonDataType(operation.name, operands),
    dynamicAxes: outputAxes(operation, operands),
    shape: Object.freeze(operation.shape(operands.map(({ shape }) => shape))),
  }
}

function outputAxes({ name, time }: Operation, operands: readonly VariableType[]): readonly string[] {
  if (time.kind === 'total' && time.anyAxes) return []
  const axes = commonAxes(name, operands)
  if (time.kind === 'total') return []
  if (time.kind !== 'frame' && axes.length !== 1) {
    throw invalidArgument(`${name}: the operand must have exactly one dynamic axis, but has ${axes.length}.`)
  }
  if (time.kind === 'unstack') {
    const suffix = `/${time.factor}`
    if (axes[0].endsWith(suffix)) return [axes[0].slice(0, -suffix.length)]
    throw invalidArgument(
      `${name}: the operand must have been subsampled by ${time.factor}, but is on the axis "${axes[0]}".`,
    )
  }
  return time.kind === 'window' && time.stride > 1 ? [`${axes[0]}/${time.stride}`] : axes
}
