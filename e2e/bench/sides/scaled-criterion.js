// scaled-criterion.js ctc|lattice SIZE: prints a criterion's seconds on one thread, and the memory that it took.
import { latticeCriterion } from '../../../dist/electron/engine/criteria/lattice/operation.js'
import { openDevice } from '../../../dist/electron/engine/index.js'
import { CriterionConfig } from '../../../dist/electron/engine/schema/job/criterion.js'
import { criterionWork, ctcWork } from '../harness/criteria.js'
import { secondsOf } from '../harness/measure.js'

const [senones, unitFrames] = [300, 10]

/** Units of three states, which may be kept or left for the next. */
function chainHmm() {
  const units = senones / 3
  const topologies = new Float64Array(16).fill(-Infinity)
  for (const index of [0, 4, 5, 9, 10, 14, 15]) topologies[index] = index === 0 ? 0 : Math.log(0.5)
  const zeros = new Int32Array(units)
  const table = { topologies, topologyOfUnit: zeros, phoneOfUnit: zeros, isSilence: zeros }
  return {
    convention: 'cntk',
    senoneCount: senones,
    units: { ...table, senones: Int32Array.from({ length: senones }, (_, index) => index) },
  }
}

/** A row of nodes with `rivals` arcs from each to the next. No two share a segment, which is the costliest case. */
function latticeWork(device, { frames, rivals }) {
  const arcs = (frames / unitFrames) * rivals
  const counting = (length, valueOf = (index) => index) =>
    new Int32Array(length).map((_, index) => valueOf(index))
  const arcFrom = counting(arcs, (arc) => Math.floor(arc / rivals))
  const segments = new Int32Array(3 * arcs)
  arcFrom.forEach((node, arc) => segments.set([arc % (senones / 3), node * unitFrames, unitFrames], 3 * arc))
  const lattice = {
    ...{ frames, nodes: frames / unitFrames + 1, arcFrom, arcTo: arcFrom.map((node) => node + 1) },
    ...{
      arcScore: new Float32Array(arcs),
      arcSegmentStart: counting(arcs + 1),
      arcSegments: counting(arcs),
      segments,
    },
  }
  const criterion = latticeCriterion(CriterionConfig.parse({ kind: 'mmi' }), chainHmm())
  return criterionWork(device, criterion, [{ lattice, reference: new Int32Array(frames) }], {
    frames,
    classes: senones,
  })
}

const [kind, size] = process.argv.slice(2)
const device = openDevice({ device: 'cpu', threads: 1 })
const work = { ctc: ctcWork, lattice: latticeWork }[kind](device, JSON.parse(size))
// Touched now, so that its pages are not put down to the criterion.
device.kernels.fill(work.gradient, 1)
globalThis.gc()
const before = process.memoryUsage.rss()
const loss = work.run()
const bytes = process.memoryUsage.rss() - before
if (!Number.isFinite(loss) || loss === 0) throw new Error('The criterion scored nothing.')
console.log(JSON.stringify({ seconds: secondsOf(work.run), bytes }))
