import { invalidArgument, logicError, runtimeError } from './errors.ts'
import { inferTypes } from './inference.ts'
import type { Operation } from './operation.ts'
import { commonAxes, commonDataType, PrimitiveNode } from './primitive.ts'
import {
  type BackwardOptions,
  type BackwardState,
  type ForwardOptions,
  type ForwardResult,
  Runner,
  type Values,
} from './execution/runner.ts'
import { type Operand, variableOf } from './operand.ts'
import type { Value } from './values/value.ts'
import { fitsShape } from './shape.ts'
import { variablesUnder } from './traversal.ts'
import {
  type Constant,
  type Input,
  type Parameter,
  type Placeholder,
  type Primitive,
  type Variable,
  type VariableKind,
  type VariableKinds,
} from './variable.ts'

export interface Named {
  readonly name?: string
}

/** A composite: a root primitive and everything that it depends on. */
export class GraphFunction {
  private readonly runner: Runner

  /** @internal */
  constructor(readonly root: Primitive) {
    this.runner = new Runner(root.outputs)
  }

  get name(): string {
    return this.root.name
  }

  get outputs(): readonly Variable[] {
    return this.root.outputs
  }

  get output(): Variable {
    if (this.outputs.length === 1) return this.outputs[0]
    throw runtimeError(
      `A function with ${this.outputs.length} outputs cannot be used as one variable. Pick one of them.`,
    )
  }

  /** The leaves, depth first in operand order, each once. */
  get inputs(): Variable[] {
    return variablesUnder(this.outputs).filter((variable) => !variable.is('output'))
  }

  get arguments(): Input[] {
    return this.ofKind('input')
  }

  get parameters(): Parameter[] {
    return this.ofKind('parameter')
  }

  get constants(): Constant[] {
    return this.ofKind('constant')
  }

  get placeholders(): Placeholder[] {
    return this.ofKind('placeholder')
  }

  /** Rewires the graph in place; if that fails, nothing has changed. */
  replacePlaceholders(replacements: Iterable<readonly [Placeholder, Operand]>): this {
    const present = new Set<Variable>(this.placeholders)
    const chosen = new Map<Variable, Variable>()
    for (const [placeholder, operand] of replacements) {
      const replacement = variableOf(operand)
      if (!present.has(placeholder.as('placeholder'))) {
        throw invalidArgument(`The ${placeholder.toString()} is not in this function.`)
      }
      if (
        !fitsShape(replacement.shape, placeholder.shape) &&
        !fitsShape(placeholder.shape, replacement.shape)
      ) {
        throw invalidArgument(
          `The ${placeholder.toString()} cannot be replaced by the ${replacement.toString()}: the shapes differ.`,
        )
      }
      chosen.set(placeholder, replacement)
    }

    const owners = variablesUnder([...this.outputs, ...chosen.values()]).flatMap((variable) =>
      variable.is('output') ? [variable.owner] : [],
    )
    const before = new Map(owners.map((owner) => [owner, owner.wiring]))
    try {
      for (const owner of owners) owner.wiring = owner.wiring.map((operand) => chosen.get(operand) ?? operand)
      const variables = variablesUnder(this.outputs)
      const typeOf = inferTypes(variables)
      for (const variable of variables) variable.type = typeOf(variable)
    } catch (error) {
      for (const [owner, wiring] of before) owner.wiring = wiring
      throw error
    }
    return this
  }

  /** Compiles the graph on first use. */
  forward(args: Iterable<readonly [Input, Value]>, options: ForwardOptions = {}): ForwardResult {
    return this.runner.forward(new Map(args), options)
  }

  /** `rootGradients` holds the retained output's own gradient: 1 for a plain loss. */
  backward(
    state: BackwardState | null,
    rootGradients: Iterable<readonly [Operand, Value | number]>,
    options: BackwardOptions = {},
  ): Values {
    return this.runner.backward(state, [...rootGradients], options)
  }

  /** Frees the device memory. The next forward pass compiles again, and may choose another device or root. */
  release(): void {
    this.runner.release()
  }

  private ofKind<Kind extends VariableKind>(kind: Kind): VariableKinds[Kind][] {
    return variablesUnder(this.outputs).filter((variable): variable is VariableKinds[Kind] =>
      variable.is(kind),
    )
  }
}

export function apply(
  operation: Operation,
  operands: readonly Operand[],
  { name = '' }: Named = {},
): GraphFunction {
  return new GraphFunction(new PrimitiveNode(operation, operands.map(variableOf), name))
}

/** A function whose outputs are those of its operands: the very same variables, in order. */
export function combine(operands: readonly Operand[], { name = '' }: Named = {}): GraphFunction {
  const functions = operands.filter((operand) => operand instanceof GraphFunction)
  if (new Set(functions).size < functions.length)
    throw logicError('Combine: the same function is given twice.')
  const outputs = operands.flatMap((operand) =>
    operand instanceof GraphFunction ? operand.outputs : variableOf(operand),
  )
  if (outputs.length === 0) throw invalidArgument('Combine needs at least one operand.')
  const leaf = outputs.find((variable) => variable.kind !== 'output')
  if (leaf) throw invalidArgument(`Combine: the ${leaf.toString()} cannot be a function's output.`)
  if (new Set(outputs).size < outputs.length)
    throw runtimeError('Combine: one variable appears twice among the outputs.')
  commonAxes('Combine', outputs)
  commonDataType('Combine', outputs)
  return new GraphFunction(new PrimitiveNode(null, outputs, name))
}
