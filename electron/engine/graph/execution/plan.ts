import { Arena } from '../../backend/arena.ts'
import { dataTypeOf } from '../../backend/device.ts'
import { type FloatArray, hostArrayTypes, Tensor } from '../../backend/tensor.ts'
import { type Layout, layoutOfOne, rowCount } from '../../backend/layout.ts'
import { CarriedState } from './carried-state.ts'
import { compile, type Node, type Program } from './compile.ts'
import { invalidArgument, logicError } from '../errors.ts'
import { Evaluation, type EvaluationSettings, type Resources } from './evaluation.ts'
import { sameLayout, subsampledLayout } from '../layouts.ts'
import { NodePass } from './node-pass.ts'
import type { Block } from './schedule.ts'
import type { Shape } from '../shape.ts'
import type { SideChannel, SideInput } from './side-channel.ts'
import { postOrder } from '../traversal.ts'
import type { Input, Variable } from '../variable.ts'
import type { Weights } from './weights.ts'

export interface PlanOptions {
  /** Computed besides the loss. */
  readonly outputs?: readonly Variable[]
  /** Without one the plan only runs forwards, and takes no memory for gradients. */
  readonly loss?: Variable
  /** For inputs that were declared with inferred dimensions. */
  readonly inputShapes?: ReadonlyMap<Variable, Shape>
}

export interface PlanForwardOptions extends Partial<EvaluationSettings> {
  /** Computes just these, and needs just their inputs. */
  readonly only?: readonly Variable[]
}

interface Feed {
  readonly rows: Tensor | FloatArray
  readonly layout: Layout | null
}

/** A compiled graph. For each minibatch: feed, forward, read, backward. Once warm it allocates no device memory. */
export class Plan {
  readonly carried: CarriedState
  private readonly program: Program
  private readonly loss: Node | null
  private readonly resources: Resources
  private feeds = new Map<Variable, Feed>()
  private sideInputs = new Map<object, unknown>()
  private latest: Evaluation | null = null

  constructor(
    readonly weights: Weights,
    { outputs = [], loss, inputShapes }: PlanOptions,
  ) {
    this.program = compile(loss ? [...outputs, loss] : outputs, loss, inputShapes)
    this.loss = loss ? this.nodeOf(loss) : null
    this.carried = new CarriedState(weights.device, weights.precision)
    const arena = new Arena(weights.device)
    this.resources = { weights, arena, carried: this.carried, staging: new Int32Array(0) }
  }

  /**
   * Gives an input its rows for the next forward pass: a tensor, which is used in place, or host rows, which are
   * uploaded then. Gaps must hold finite numbers. An input that the plan does not use is ignored.
   */
  feed(input: Input, rows: Tensor | FloatArray, layout: Layout | null): void {
    this.feeds.set(input, { rows, layout })
  }

  /** For the next forward pass: `plan.feedSide(channel.with(targets))`. */
  feedSide({ channel, value }: SideInput): void {
    this.sideInputs.set(channel, value)
  }

  /** Uses up what was fed, and invalidates the tensors of the pass before. */
  forward({ training = false, seed = 0, firstFrameIds, retain = true, only }: PlanForwardOptions = {}): void {
    const { feeds, sideInputs } = this
    this.feeds = new Map()
    this.sideInputs = new Map()
    this.latest = null
    this.resources.arena.reset()

    const evaluation = new Evaluation(this.resources, { training, seed, firstFrameIds, retain }, sideInputs)
    const blocks = only ? this.blocksFor(only) : this.program.blocks
    const nodes = blocks.flatMap(({ members }) => members)
    findLayouts(evaluation, nodes, feeds)
    for (const node of nodes) evaluation.values.set(node, this.storageFor(evaluation, node, feeds))
    for (const block of blocks) runForwards(evaluation, block)
    this.carried.keep(evaluation.handovers)
    this.latest = evaluation
  }

  /** [rows, elements of the static shape]; valid until the next forward pass. */
  tensorOf(variable: Variable): Tensor {
    return this.evaluation.valueOf(this.nodeOf(variable))
  }

  /** A variable with no dynamic axis has the layout of one frame. */
  layoutOf(variable: Variable): Layout {
    return this.evaluation.layoutOf(this.nodeOf(variable)) ?? layoutOfOne(1)
  }

  /** With every inferred dimension filled in. */
  shapeOf(variable: Variable): Shape {
    return this.nodeOf(variable).shape
  }

  /** What a criterion reported in the last forward pass. */
  reportOf<Out>(channel: SideChannel<never, Out>): Out {
    return reportIn(this.evaluation.reports, channel)
  }

  get reports(): ReadonlyMap<object, unknown> {
    return this.evaluation.reports
  }

  /**
   * Overwrites all of `weights.gradients`; a parameter that the loss does not reach gets 0. The loss's own gradient
   * is 1 unless rows are given. Without them the pass saves copies, and cannot be repeated.
   */
  backward(lossGradient?: FloatArray): void {
    const { evaluation, loss, weights } = this
    if (!loss || !evaluation.settings.retain || !evaluation.values.has(loss) || evaluation.finalLoss) {
      throw logicError(
        'Each backward pass needs a forward pass of its own that computed and retained the loss.',
      )
    }
    const { kernels } = weights.device
    evaluation.gradients.clear()
    const start = evaluation.startGradient(loss)
    if (lossGradient) start.write(lossGradient)
    else {
      if (loss.axis !== null) throw logicError('A loss with a dynamic axis needs its gradient to be given.')
      kernels.fill(start, 1)
      evaluation.finalLoss = loss
    }
    for (const block of this.program.blocks.toReversed()) runBackwards(evaluation, block)
    for (const { variable } of weights.parameters) {
      const node = this.program.nodes.get(variable)
      if (!node || !evaluation.gradients.has(node)) kernels.fill(weights.gradientOf(variable), 0)
    }
  }

  /** After `backward`: of a parameter, or of an input made with `needsGradient`. */
  gradientOf(leaf: Variable): Tensor {
    return this.evaluation.gradientOf(this.nodeOf(leaf))
  }

  /** Leaves the weights alone. */
  dispose(): void {
    this.latest = null
    this.resources.arena.dispose()
    this.carried.dispose()
  }

  private get evaluation(): Evaluation {
    if (!this.latest) throw logicError('The plan has no finished forward pass.')
    return this.latest
  }

  private nodeOf(variable: Variable): Node {
    const node = this.program.nodes.get(variable)
    if (!node) throw invalidArgument(`The ${variable.toString()} is not part of this graph.`)
    return node
  }

  private blocksFor(variables: readonly Variable[]): Block<Node>[] {
    const roots = variables.map((variable) => this.nodeOf(variable))
    const needed = new Set(postOrder(roots, ({ operands }) => operands))
    return this.program.blocks.filter(({ members }) => needed.has(members[0]))
  }

  private storageFor(evaluation: Evaluation, node: Node, feeds: ReadonlyMap<Variable, Feed>): Tensor {
    const { variable } = node
    if (variable.is('parameter') || variable.is('constant')) return this.weights.tensorOf(variable)
    if (!variable.is('input')) return evaluation.tensorFor(node)
    const feed = feeds.get(variable)
    if (!feed) throw invalidArgument(`The ${variable.toString()} was given no value.`)
    return placeInput(evaluation, node, feed.rows)
  }
}

export function reportIn<Out>(reports: ReadonlyMap<object, unknown>, channel: SideChannel<never, Out>): Out {
  if (!reports.has(channel)) throw invalidArgument(`Nothing was reported on "${channel.name}" in this pass.`)
  return reports.get(channel) as Out
}

function findLayouts(
  evaluation: Evaluation,
  nodes: readonly Node[],
  feeds: ReadonlyMap<Variable, Feed>,
): void {
  const { layouts } = evaluation
  for (const { variable, axis } of nodes) {
    if (!variable.is('input') || axis === null) continue
    const layout = feeds.get(variable)?.layout
    if (!layout) throw invalidArgument(`The ${variable.toString()} was given no value.`)
    if (!sameLayout(layouts.get(axis) ?? layout, layout)) {
      throw invalidArgument(
        `The ${variable.toString()} has other sequence lengths than another input on the dynamic axis "${axis}".`,
      )
    }
    layouts.set(axis, layout)
  }
  for (const { operation, operands, axis } of nodes) {
    if (operation?.time.kind !== 'window' || axis === null || layouts.has(axis)) continue
    const source = evaluation.layoutOf(operands[0])
    if (source) layouts.set(axis, subsampledLayout(source, operation.time.stride))
  }
}

function placeInput(evaluation: Evaluation, node: Node, given: Tensor | FloatArray): Tensor {
  const { precision, device } = evaluation.resources.weights
  const layout = evaluation.layoutOf(node)
  const rows = layout ? rowCount(layout) : 1
  const fits =
    given instanceof Tensor
      ? given.rows === rows && given.cols === node.size
      : given.length === rows * node.size
  if (!fits) {
    const size = given instanceof Tensor ? `${given.rows} x ${given.cols}` : given.length
    throw invalidArgument(
      `The ${node.variable.toString()} needs ${rows} x ${node.size} elements, but got ${size}.`,
    )
  }
  if (!(given instanceof Tensor)) {
    const converted = dataTypeOf(given) === precision ? given : new hostArrayTypes[precision](given)
    return evaluation.tensorFor(node).write(converted)
  }
  if (given.stride === given.cols) return given
  const compact = evaluation.tensorFor(node)
  device.kernels.scale(given, 1, compact, false)
  return compact
}

/** The steps of a loop in the order that it runs, or one null for a block that runs at once. */
function stepsOf(evaluation: Evaluation, { members, loop }: Block<Node>): (number | null)[] {
  if (!loop) return [null]
  const steps = [...Array<number>(evaluation.layoutOf(members[0])?.steps ?? 0).keys()]
  return loop === 'forwards' ? steps : steps.reverse()
}

/** Leaves are not computed, and a process's share of a minibatch may have no rows. */
function hasWork(evaluation: Evaluation, { members: [first] }: Block<Node>): boolean {
  return first.operation !== null && evaluation.valueOf(first).rows > 0
}

function runForwards(evaluation: Evaluation, block: Block<Node>): void {
  if (!hasWork(evaluation, block)) return
  for (const node of block.members) evaluation.saved.set(node, [])
  for (const step of stepsOf(evaluation, block)) {
    for (const node of block.members) {
      const saved = node.operation?.forward(new NodePass(evaluation, node, step))
      evaluation.saved.get(node)?.push(saved)
    }
  }
}

function runBackwards(evaluation: Evaluation, block: Block<Node>): void {
  if (!block.members[0].needsGradient || !hasWork(evaluation, block)) return
  const steps = stepsOf(evaluation, block)
  const members = block.members.toReversed()
  for (let turn = steps.length - 1; turn >= 0; turn--) {
    for (const node of members) {
      const { operation } = node
      if (!operation || !evaluation.gradients.has(node)) continue
      if (!operation.backward) throw logicError(`${operation.name} cannot be differentiated.`)
      operation.backward(new NodePass(evaluation, node, steps[turn]), evaluation.saved.get(node)?.[turn])
    }
  }
}
