import { latticeFigureCount, type RowSpan, type SegmentLattice, type UnitTable } from '../sequence-kernels.ts'
import type { Probe, Workbench } from './workbench.ts'

const classes = 12

/** Two utterances side by side, the shorter followed by a gap. */
const sideBySide = (frames: number): RowSpan[] => [
  { firstRow: 0, rowStep: 2, frames },
  { firstRow: 1, rowStep: 2, frames: frames / 2 },
]

function ctc(bench: Workbench): ReturnType<Probe['run']> {
  const frames = 120
  const utterances = sideBySide(frames).map((span, index) => {
    const labels = bench.integers(span.frames / 3, classes - 1)
    const deadlines = index === 0 ? labels.map((_, label) => 3 * label + 8) : null
    return { ...span, labels, deadlines, bestStates: new Int32Array(span.frames) }
  })
  const logits = bench.random(2 * frames, classes, 4)
  const [posteriors, gradient] = [bench.output(2 * frames, classes), bench.output(2 * frames, classes)]
  const logTotals = new Float64Array(utterances.length)
  bench.kernels.ctc({
    logits,
    blank: classes - 1,
    logPriors: null,
    utterances,
    posteriors,
    gradient,
    logTotals,
  })

  // Two paths may tie, so their scores are compared and not their states.
  const values = logits.read()
  const bestScores = utterances.map(({ firstRow, rowStep, labels, bestStates }) =>
    bestStates.reduce((sum, state, frame) => {
      const column = state % 2 === 1 ? labels[state >> 1] : classes - 1
      return sum + values[(firstRow + frame * rowStep) * classes + column]
    }, 0),
  )
  return [posteriors, gradient, logTotals, bestScores]
}

/** One utterance on a leaky graph, and one on the same graph without the leak. */
function forwardBackward(bench: Workbench): ReturnType<Probe['run']> {
  const [states, arcs, frames] = [40, 300, 16]
  const exact = {
    arcFrom: Int32Array.from({ length: arcs }, (_, arc) => arc % states),
    arcTo: bench.integers(arcs, states),
    arcClass: bench.integers(arcs, classes),
    arcLogWeight: Float64Array.from(bench.integers(arcs, 1000), (cost) => -cost / 300),
    finalLogWeight: new Float64Array(states),
  }
  const [bestPath, logTotals] = [new Int32Array(frames), new Float64Array(2)]
  const [first, second] = sideBySide(frames)
  const occupancy = bench.output(2 * frames, classes)
  bench.kernels.forwardBackward({
    scores: bench.random(2 * frames, classes, 4),
    acceptors: [exact, { ...exact, leak: new Float64Array(states).fill(0.002) }],
    utterances: [
      { ...first, acceptor: 0, bestPath },
      { ...second, acceptor: 1 },
    ],
    occupancy,
    logTotals,
  })
  return [occupancy, logTotals, bestPath]
}

/** Four units of three states, left to right; the first is silence. */
const units: UnitTable = {
  senones: Int32Array.from({ length: classes }, (_, senone) => senone),
  topologyOfUnit: new Int32Array(4),
  topologies: Float64Array.from([1, 0, 0, 0, 0.6, 0.4, 0, 0, 0, 0.7, 0.3, 0, 0, 0, 0.55, 0.45], Math.log),
  phoneOfUnit: Int32Array.of(0, 1, 2, 3),
  isSilence: Int32Array.of(1, 0, 0, 0),
}
const phoneFrames = 6

/** Between each two nodes, an arc for every unit. */
function sausage(bench: Workbench, frames: number): SegmentLattice {
  const arcs = (4 * frames) / phoneFrames
  const counting = Int32Array.from({ length: arcs + 1 }, (_, index) => index)
  const arcFrom = counting.slice(0, arcs).map((arc) => arc >> 2)
  return {
    frames,
    nodes: arcs / 4 + 1,
    arcFrom,
    arcTo: arcFrom.map((node) => node + 1),
    arcScore: Float32Array.from(arcFrom, () => -bench.below(100) / 50),
    arcSegmentStart: counting,
    arcSegments: counting.slice(0, arcs),
    segments: Int32Array.from(
      [...arcFrom].flatMap((node, arc) => [arc % 4, node * phoneFrames, phoneFrames]),
    ),
  }
}

function lattice(bench: Workbench, convention: 'cntk' | 'kaldi', smbr: boolean): ReturnType<Probe['run']> {
  const frames = 8 * phoneFrames
  const utterances = sideBySide(frames).map((span) => {
    const phones = [...bench.integers(span.frames / phoneFrames, 4)]
    const referenceUnits = Int32Array.from(
      phones.flatMap((unit) => new Array<number>(phoneFrames).fill(unit)),
    )
    return {
      ...span,
      lattice: sausage(bench, span.frames),
      reference: referenceUnits.map((unit, frame) => 3 * unit + ((frame % phoneFrames) >> 1)),
      referenceUnits,
      realignPhones: Int32Array.from(
        phones.flatMap((unit, index) => [unit, index * phoneFrames, phoneFrames]),
      ),
      labels: new Int32Array(span.frames),
      bestPath: new Int32Array(span.frames),
      arcPosteriors: null,
    }
  })
  const [gamma, gradient] = [bench.output(2 * frames, classes), bench.output(2 * frames, classes)]
  const figures = new Float64Array(utterances.length * latticeFigureCount)
  bench.kernels.lattice({
    logits: bench.random(2 * frames, classes, 4),
    logPriors: Float64Array.from(units.senones, (senone) => -Math.log(2 + senone)),
    ...{ units, utterances, convention, smbr, gamma, gradient, figures },
    ...{
      acousticScale: 0.3,
      graphScale: 1,
      arcPenalty: 0,
      boost: 0.1,
      smoothing: 0.9,
      frameDropThreshold: 0.01,
    },
  })
  return [gamma, gradient, figures, ...utterances.flatMap(({ labels, bestPath }) => [labels, bestPath])]
}

export const sequenceProbes: readonly Probe[] = [
  { kernel: 'forwardBackward', run: forwardBackward },
  { kernel: 'ctc', run: ctc },
  {
    kernel: 'ctc, known answer',
    // Two labels can be spread over five frames in 35 ways, of 3^5 equally likely sequences.
    answer: [Math.log(35 / 3 ** 5)],
    run(bench) {
      const logTotals = new Float64Array(1)
      const utterance = { firstRow: 0, rowStep: 1, frames: 5, labels: Int32Array.of(1, 2) }
      bench.kernels.ctc({
        logits: bench.tensor(new Float64Array(15), 5, 3),
        utterances: [{ ...utterance, deadlines: null, bestStates: null }],
        ...{ blank: 0, logPriors: null, posteriors: null, gradient: null, logTotals },
      })
      return [logTotals]
    },
  },
  {
    kernel: 'lattice MMI',
    run: (bench) => [...lattice(bench, 'cntk', false), ...lattice(bench, 'kaldi', false)],
  },
  {
    kernel: 'lattice sMBR',
    run: (bench) => [...lattice(bench, 'cntk', true), ...lattice(bench, 'kaldi', true)],
  },
]
