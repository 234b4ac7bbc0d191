import type { Kernels } from '../../backend/kernels.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { frameCount, type Layout, layoutOfOne, rowCount } from '../../backend/layout.ts'
import type { Node } from './compile.ts'
import { invalidArgument } from '../errors.ts'
import type { Evaluation } from './evaluation.ts'
import { beganEarlier, forEachFrame, goesOnLater } from '../layouts.ts'
import type { BackwardPass, ForwardPass, GradientTarget } from '../operation.ts'
import { randomFor } from '../seeds.ts'
import type { Shape } from '../shape.ts'
import type { SideChannel } from './side-channel.ts'
import type { Variable } from '../variable.ts'

const oneFrame = layoutOfOne(1)

/** An operation's view of one node, over the whole minibatch or at one `step` of a loop. See `ForwardPass`. */
export class NodePass implements ForwardPass, BackwardPass {
  readonly kernels: Kernels
  readonly layouts: readonly (Layout | null)[]
  readonly layout: Layout
  readonly firstRow: number
  readonly inputs: readonly Tensor[]
  readonly output: Tensor

  constructor(
    private readonly evaluation: Evaluation,
    private readonly node: Node,
    private readonly step: number | null,
  ) {
    this.kernels = evaluation.resources.weights.device.kernels
    this.layouts = node.operands.map((operand) => evaluation.layoutOf(operand))
    this.layout = evaluation.layoutOf(node) ?? this.layouts.find((layout) => layout !== null) ?? oneFrame
    this.firstRow = (step ?? 0) * this.layout.channels
    this.inputs = node.operands.map((operand) => this.operandRows(operand, evaluation.valueOf(operand)))
    this.output = this.ownRows(evaluation.valueOf(node))
  }

  get operands(): readonly Variable[] {
    return this.node.operands.map(({ variable }) => variable)
  }

  get shapes(): readonly Shape[] {
    return this.node.operands.map(({ shape }) => shape)
  }

  get training(): boolean {
    return this.evaluation.settings.training
  }

  get seed(): number {
    const { seed, firstFrameIds } = this.evaluation.settings
    return randomFor(this.node.name, seed, firstFrameIds ? 0 : this.firstRow)(2 ** 32)
  }

  get rowIds(): Tensor | null {
    const { layout } = this
    const { firstFrameIds } = this.evaluation.settings
    if (!firstFrameIds || this.node.axis === null) return null
    const ids = this.indices('frame ids', rowCount(layout), (ofRow) => {
      const firsts = firstFrameIds()
      forEachFrame(
        layout,
        (row, step, { id, begin }) => (ofRow[row] = firsts[id] + step - Math.max(begin, 0)),
      )
    })
    return this.ownRows(ids)
  }

  get outputGradient(): Tensor {
    return this.ownRows(this.evaluation.gradientOf(this.node))
  }

  get isFinalLoss(): boolean {
    return this.evaluation.finalLoss === this.node
  }

  needsGradient(operand: number): boolean {
    const { node } = this
    return this.evaluation.settings.retain && node.needsGradient && node.operands[operand].needsGradient
  }

  scratch(rows: number, cols: number): Tensor {
    return this.evaluation.scratch(rows, cols)
  }

  indices(key: string, length: number, build: (index: Int32Array) => void): Tensor {
    return this.evaluation.indices(this.layout, key, length, build)
  }

  withoutGaps(x: Tensor): Tensor {
    const { layout } = this
    const rows = this.step === null ? rowCount(layout) : layout.channels
    if (x.rows === rows && frameCount(layout) === rowCount(layout)) return x
    const index = this.indices(`frames of ${x.rows} rows`, rowCount(layout), (sources) =>
      forEachFrame(layout, (row) => (sources[row] = row % x.rows)),
    )
    const out = this.scratch(rows, x.cols)
    this.kernels.gatherRows(x, this.ownRows(index), 0, out)
    return out
  }

  history(slot: string, x: Tensor, depth: number): Tensor | null {
    const { handovers, resources } = this.evaluation
    const name = `${this.node.name}.${slot}`
    const known = handovers.get(name)
    if (known) return known.earlier
    const rows = depth * this.layout.channels
    const earlier = beganEarlier(this.layout)
      ? resources.carried.copyInto(name, this.scratch(rows, x.cols))
      : null
    handovers.set(name, { rows, earlier, current: x, isNeeded: goesOnLater(this.layout) })
    return earlier
  }

  receive<In>(channel: SideChannel<In, unknown>): In {
    const { sideInputs } = this.evaluation
    if (!sideInputs.has(channel)) throw invalidArgument(`The side input "${channel.name}" was not given.`)
    return sideInputs.get(channel) as In
  }

  report<Out>(channel: SideChannel<never, Out>, value: Out): void {
    this.evaluation.reports.set(channel, value)
  }

  gradient(operand: number): GradientTarget | null {
    const node = this.node.operands[operand]
    if (this.isFirstWrite(node)) return { tensor: this.evaluation.startGradient(node), accumulate: false }
    const tensor = this.gradientToAddTo(operand)
    return tensor && { tensor, accumulate: true }
  }

  gradientToAddTo(operand: number): Tensor | null {
    const node = this.node.operands[operand]
    return node.needsGradient ? this.operandRows(node, this.evaluation.gradientOf(node)) : null
  }

  handOver(operand: number, gradient: Tensor): void {
    const node = this.node.operands[operand]
    const { rows, cols } = this.inputs[operand]
    const fits = gradient.rows === rows && gradient.cols === cols
    if (fits && this.isFirstWrite(node) && !node.variable.is('parameter')) {
      this.evaluation.gradients.set(node, gradient)
      return
    }
    const target = this.gradient(operand)
    if (!target) return
    if (fits) this.kernels.scale(gradient, 1, target.tensor, target.accumulate)
    else this.kernels.sumInto(gradient, target.tensor, target.accumulate)
  }

  /** A step of a loop writes only part of a gradient, so it can never overwrite. */
  private isFirstWrite(operand: Node): boolean {
    return operand.needsGradient && this.step === null && !this.evaluation.gradients.has(operand)
  }

  private ownRows(whole: Tensor): Tensor {
    return this.step === null ? whole : whole.rowRange(this.firstRow, this.layout.channels)
  }

  private operandRows(operand: Node, whole: Tensor): Tensor {
    return operand.axis === null || this.node.operation?.time.kind === 'delay' ? whole : this.ownRows(whole)
  }
}
