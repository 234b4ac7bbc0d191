import type { Arena } from '../../backend/arena.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { type Layout, rowCount } from '../../backend/layout.ts'
import type { CarriedState, Handover } from './carried-state.ts'
import type { Node } from './compile.ts'
import { invalidArgument } from '../errors.ts'
import type { Weights } from './weights.ts'

export interface EvaluationSettings {
  readonly training: boolean
  readonly seed: number
  /** Names each sequence's first frame, by the sequence's id. Dropout then goes by frame, wherever that was packed. */
  readonly firstFrameIds?: () => Int32Array
  /** Whether a backward pass may follow. */
  readonly retain: boolean
}

/** What a plan keeps from one minibatch to the next. */
export interface Resources {
  readonly weights: Weights
  readonly arena: Arena
  readonly carried: CarriedState
  /** Host memory in which row indices are built. */
  staging: Int32Array
}

/** Everything computed for one minibatch. Its tensors lie in the plan's arena. */
export class Evaluation {
  /** By dynamic axis. */
  readonly layouts = new Map<string, Layout>()
  readonly values = new Map<Node, Tensor>()
  /** Only those written so far. */
  readonly gradients = new Map<Node, Tensor>()
  /** What each forward call returned: one entry, or in a loop one a step. */
  readonly saved = new Map<Node, unknown[]>()
  readonly handovers = new Map<string, Handover>()
  readonly reports = new Map<object, unknown>()
  /** The loss, during a backward pass that starts from 1 and is the last. */
  finalLoss: Node | null = null
  private readonly indexTensors = new Map<Layout, Map<string, Tensor>>()

  constructor(
    readonly resources: Resources,
    readonly settings: EvaluationSettings,
    readonly sideInputs: ReadonlyMap<object, unknown>,
  ) {}

  layoutOf({ axis }: Node): Layout | null {
    if (axis === null) return null
    const layout = this.layouts.get(axis)
    if (!layout) throw invalidArgument(`No input has the dynamic axis "${axis}", so its lengths are unknown.`)
    return layout
  }

  valueOf(node: Node): Tensor {
    const value = this.values.get(node)
    if (!value)
      throw invalidArgument(`The ${node.variable.toString()} was not computed in this forward pass.`)
    return value
  }

  scratch(rows: number, cols: number): Tensor {
    return this.resources.arena.tensor(rows, cols, this.resources.weights.precision)
  }

  /** Room for a node's value or gradient. */
  tensorFor(node: Node): Tensor {
    const layout = this.layoutOf(node)
    return this.scratch(layout ? rowCount(layout) : 1, node.size)
  }

  /** Makes room for a gradient that has not been written yet. */
  startGradient(node: Node): Tensor {
    const { variable } = node
    const gradient = variable.is('parameter')
      ? this.resources.weights.gradientOf(variable)
      : this.tensorFor(node)
    this.gradients.set(node, gradient)
    return gradient
  }

  /** The gradient so far: zeros if there is none. */
  gradientOf(node: Node): Tensor {
    let gradient = this.gradients.get(node)
    if (!gradient) this.resources.weights.device.kernels.fill((gradient = this.startGradient(node)), 0)
    return gradient
  }

  indices(layout: Layout, key: string, length: number, build: (index: Int32Array) => void): Tensor {
    const known = this.indexTensors.get(layout) ?? new Map<string, Tensor>()
    this.indexTensors.set(layout, known)
    let tensor = known.get(key)
    if (!tensor) {
      const { resources } = this
      if (resources.staging.length < length) resources.staging = new Int32Array(2 * length)
      const index = resources.staging.subarray(0, length).fill(-1)
      build(index)
      tensor = resources.arena.tensor(length, 1, 'int32').write(index)
      known.set(key, tensor)
    }
    return tensor
  }
}
