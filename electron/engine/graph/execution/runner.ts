// Forward and Backward of a function, on a plan of its own.
import { type Device, openDevice } from '../../backend/device.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { invalidArgument, logicError } from '../errors.ts'
import { type Operand, variableOf } from '../operand.ts'
import { Plan, reportIn } from './plan.ts'
import type { SideChannel, SideInput } from './side-channel.ts'
import { variablesUnder } from '../traversal.ts'
import { checkArgument, checkShape, fill, rootGradientRows, valueOf } from '../values/exchange.ts'
import { packedLayout, rowsOf } from '../values/rows.ts'
import type { Value } from '../values/value.ts'
import type { Input, Variable } from '../variable.ts'
import { Weights } from './weights.ts'

/** A variable whose value is wanted; with a Value, that one is overwritten in place of allocating another. */
export type Wanted = Operand | readonly [Operand, Value | null]

export interface ForwardOptions {
  /** Default: all of the function's. */
  readonly outputs?: readonly Wanted[]
  /** The output that `backward` will start from: at most one. */
  readonly retainFor?: readonly Operand[]
  /** Default: that of the first call, or else the CPU. */
  readonly device?: Device
  /** Turns dropout on. */
  readonly training?: boolean
  /** Fixes dropout's masks. Default: 0. */
  readonly seed?: number
  readonly side?: readonly SideInput[]
}

export interface BackwardOptions {
  /** Default: every parameter, and every fed input that was made with `needsGradient`. */
  readonly gradients?: readonly Wanted[]
}

export interface Values {
  get(variable: Operand): Value
}

export interface ForwardResult extends Values {
  /** Null unless `retainFor` names an output. */
  readonly state: BackwardState | null
  report<Out>(channel: SideChannel<never, Out>): Out
}

/** Proof of a forward pass. It goes stale at the function's next one, or when a parameter is written. */
export class BackwardState {
  /** @internal */
  constructor(
    /** @internal */
    readonly runner: Runner,
    /** @internal */
    readonly fed: ReadonlySet<Variable>,
  ) {}
}

interface Compiled {
  readonly plan: Plan
  readonly root: Variable | undefined
  /** Of the parameters, as they are on the device. */
  readonly versions: number[]
}

let sharedCpu: Device | undefined

export class Runner {
  private compiled: Compiled | null = null
  private liveState: BackwardState | null = null

  constructor(private readonly outputs: readonly Variable[]) {}

  forward(args: ReadonlyMap<Input, Value>, options: ForwardOptions): ForwardResult {
    this.liveState = null
    const wanted = storageOf(options.outputs ?? this.outputs)
    const roots = [...new Set(options.retainFor?.map(variableOf))]
    const only = [...wanted.keys(), ...roots]
    for (const variable of only) this.checkIsOutput(variable)
    if (roots.length > 1)
      throw logicError(`State can be retained for one output, but ${roots.length} were named.`)
    for (const [input, value] of args) checkArgument(input.as('input'), value)

    const { plan, versions } = this.compile(args, roots.at(0), options.device)
    plan.weights.parameters.forEach(({ variable, tensor }, index) => {
      if (versions[index] !== variable.version) tensor.write(variable.read())
      versions[index] = variable.version
    })
    const fed = new Set(variablesUnder(only))
    // All are checked before any is fed, so that a refused call leaves nothing behind for the next.
    const feeds = [...args]
      .filter(([input]) => fed.has(input))
      .map(([input, value]) => {
        checkShape(input, plan.shapeOf(input), value)
        const layout = input.dynamicAxes.length > 0 ? packedLayout(value.lengths()) : null
        return { input, layout, rows: layout ? rowsOf(value, layout) : value.toDense() }
      })
    for (const { input, rows, layout } of feeds) plan.feed(input, rows, layout)
    for (const input of options.side ?? []) plan.feedSide(input)
    plan.forward({ only, training: options.training, seed: options.seed, retain: roots.length > 0 })

    const values = download(plan, wanted, (variable) => plan.tensorOf(variable))
    const { reports } = plan
    if (roots.length > 0) this.liveState = new BackwardState(this, fed)
    return { ...values, state: this.liveState, report: (channel) => reportIn(reports, channel) }
  }

  backward(
    state: BackwardState | null,
    rootGradients: readonly (readonly [Operand, Value | number])[],
    { gradients }: BackwardOptions,
  ): Values {
    if (!(state instanceof BackwardState) || state.runner !== this) {
      throw invalidArgument("Backward needs the state from this function's own forward pass with retainFor.")
    }
    if (state !== this.liveState || !this.compiled) {
      throw logicError('The state is stale: the function has run forwards again, or been released, since.')
    }
    const { plan, root, versions } = this.compiled
    const changed = plan.weights.parameters.find(
      ({ variable }, index) => variable.version !== versions[index],
    )
    if (changed) throw logicError(`The state is stale: the ${changed.variable.toString()} was written since.`)
    if (rootGradients.length === 0)
      throw invalidArgument('Backward needs the gradient of the retained output.')
    if (rootGradients.length > 1)
      throw logicError(`Backward takes one root gradient, but got ${rootGradients.length}.`)
    const [[operand, rootGradient]] = rootGradients
    const start = variableOf(operand)
    this.checkIsOutput(start)
    if (start !== root)
      throw invalidArgument(`State was not retained for the ${start.toString()}. Name it in retainFor.`)

    const leaves = variablesUnder(this.outputs).filter((leaf) => leaf.is('parameter') || state.fed.has(leaf))
    const differentiable = leaves.filter(
      (leaf) => leaf.is('parameter') || (leaf.is('input') && leaf.needsGradient),
    )
    const wanted = storageOf(gradients ?? differentiable)
    const other = [...wanted.keys()].find((variable) => !differentiable.includes(variable))
    if (other) {
      throw invalidArgument(
        `The ${other.toString()} has no gradient: only this function's parameters do, and its inputs made with needsGradient.`,
      )
    }
    plan.backward(rootGradientRows(plan, root, rootGradient))
    return download(plan, wanted, (leaf) => plan.gradientOf(leaf))
  }

  release(): void {
    this.compiled?.plan.dispose()
    this.compiled?.plan.weights.dispose()
    this.compiled = null
    this.liveState = null
  }

  private checkIsOutput(variable: Variable): void {
    if (!this.outputs.includes(variable)) {
      throw invalidArgument(
        `The ${variable.toString()} is not an output of this function. Add it with combine.`,
      )
    }
  }

  private compile(
    args: ReadonlyMap<Input, Value>,
    root: Variable | undefined,
    device: Device | undefined,
  ): Compiled {
    if (this.compiled) {
      if (device && device !== this.compiled.plan.weights.device) {
        throw logicError('The function was compiled for another device. Call release() before changing it.')
      }
      if (root && root !== this.compiled.root) {
        throw logicError(
          "retainFor differs from the first forward pass's. Call release() before changing it.",
        )
      }
      return this.compiled
    }
    const weights = new Weights(device ?? (sharedCpu ??= openDevice({ device: 'cpu' })), this.outputs)
    try {
      const inputShapes = new Map(
        [...args].map(([input, value]) => [input, value.shape.slice(0, input.shape.length)]),
      )
      const plan = new Plan(weights, { outputs: this.outputs, loss: root, inputShapes })
      return (this.compiled = {
        plan,
        root,
        versions: weights.parameters.map(({ variable }) => variable.version),
      })
    } catch (error) {
      weights.dispose()
      throw error
    }
  }
}

function storageOf(wanted: readonly Wanted[]): Map<Variable, Value | null> {
  const isPair = (item: Wanted): item is readonly [Operand, Value | null] => Array.isArray(item)
  return new Map(
    wanted.map((item) => (isPair(item) ? [variableOf(item[0]), item[1]] : [variableOf(item), null])),
  )
}

function download(
  plan: Plan,
  wanted: ReadonlyMap<Variable, Value | null>,
  tensorOf: (variable: Variable) => Tensor,
): Values {
  const values = new Map<Variable, Value>()
  for (const [variable, storage] of wanted) {
    const value = valueOf(plan, variable, tensorOf(variable))
    values.set(variable, storage ? fill(storage, value, variable) : value)
  }
  return {
    get(operand) {
      const value = values.get(variableOf(operand))
      if (!value) throw invalidArgument(`The ${variableOf(operand).toString()} was not asked for.`)
      return value
    },
  }
}
