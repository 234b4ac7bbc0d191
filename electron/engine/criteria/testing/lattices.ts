// Small random HMMs and lattices, and their criteria worked out by listing every path.
import { cntkHmm } from '../../corpus/lattices/cntk-family.ts'
import { kaldiHmm } from '../../corpus/lattices/kaldi-family.ts'
import { allSequences, logSumExp, occupancyOf } from './checks.ts'

export const senones = 5

/** Four units of one to three states, with skips, backward moves and tees, some transitions being forbidden. */
export function randomHmmSet(random, { forbids = true } = {}) {
  const names = ['sil', 'a', 'b', 'sp']
  const topologies = names.map((name) => {
    const states = 1 + random.below(3)
    return {
      name,
      states,
      probabilities: Float64Array.from({ length: (states + 1) ** 2 }, () =>
        forbids && random.below(5) === 0 ? 0 : random.uniform(),
      ),
    }
  })
  const units = names.map((name, topology) => ({
    name,
    topology,
    senones: Array.from({ length: topologies[topology].states }, () => random.below(senones)),
  }))
  const set = {
    senones: Array.from({ length: senones }, (_, id) => `s${id}`),
    topologies,
    units,
    unitIds: new Map(names.map((name, id) => [name, id])),
  }
  return { set, hmm: cntkHmm(set) }
}

/** Three phones of two pdfs each; phone 1 is silence, and two phones share a pdf. */
export function smallKaldiHmm() {
  const model = {
    pdfs: senones,
    pdfOf: Int32Array.of(0, 0, 1, 2, 3, 3, 4),
    phoneOf: Int32Array.of(0, 1, 1, 2, 2, 3, 3),
  }
  return { model, hmm: kaldiHmm(model, [1]) }
}

function randomArcs(random, nodes) {
  const nodeFrames = new Int32Array(nodes)
  const arcs = []
  for (let to = 1; to < nodes; to++) {
    nodeFrames[to] = nodeFrames[to - 1] + 1 + random.below(2)
    for (const from of [
      to - 1,
      Math.max(0, to - 1 - random.below(3)),
      Math.max(0, to - 1 - random.below(2)),
    ]) {
      arcs.push({
        from,
        to,
        first: nodeFrames[from],
        frames: nodeFrames[to] - nodeFrames[from],
        score: Math.fround(random.below(8) === 0 ? -300 : -3 * random.uniform()),
      })
    }
  }
  const common = {
    nodeFrames,
    arcFrom: Int32Array.from(arcs, ({ from }) => from),
    arcTo: Int32Array.from(arcs, ({ to }) => to),
    arcWord: new Int32Array(arcs.length),
  }
  return { arcs, common, frames: nodeFrames[nodes - 1] }
}

function startsOf(lists) {
  let end = 0
  return Int32Array.from([[], ...lists], (list) => (end += list.length))
}

export function randomWordLattice(random, nodes = 2 + random.below(4)) {
  const { arcs, common, frames } = randomArcs(random, nodes)
  for (const arc of arcs) {
    const cut = random.below(arc.frames + 1)
    arc.units = (random.below(2) ? [arc.frames] : [cut, arc.frames - cut]).map((length) => ({
      unit: random.below(4),
      frames: length,
    }))
  }
  const units = arcs.flatMap((arc) => arc.units)
  const lattice = {
    ...common,
    arcLm: Float32Array.from(arcs, ({ score }) => score),
    arcUnitStart: startsOf(arcs.map((arc) => arc.units)),
    units: Int32Array.from(units, ({ unit }) => unit),
    unitFrames: Int32Array.from(units, (unit) => unit.frames),
    unitNames: ['sil', 'a', 'b', 'sp'],
    wordNames: ['w'],
  }
  return {
    arcs,
    lattice,
    frames,
    reference: Int32Array.from({ length: frames }, () => random.below(senones)),
  }
}

export function randomKaldiLattice(random) {
  const { arcs, common, frames } = randomArcs(random, 2 + random.below(4))
  const idsOf = (length) => Array.from({ length }, () => 1 + random.below(6))
  for (const arc of arcs) arc.ids = idsOf(arc.frames)
  const ids = arcs.map((arc) => arc.ids)
  const lattice = {
    ...common,
    arcGraphCost: Float32Array.from(arcs, ({ score }) => -score),
    arcIdStart: startsOf(ids),
    transitionIds: Int32Array.from(ids.flat()),
  }
  return { arcs, lattice, frames, reference: Int32Array.from(idsOf(frames)) }
}

/** The best of all state sequences of a unit. */
export function bestStates(set, unit, first, frames, scores) {
  const { senones: own, topology } = set.units[unit]
  const { states, probabilities } = set.topologies[topology]
  const logProb = (from, to) => Math.log(probabilities[(from + 1) * (states + 1) + to])
  const candidates = allSequences(frames, states).map((sequence) => ({
    classes: sequence.map((state) => own[state]),
    score: [...sequence, states].reduce(
      (sum, state, at) =>
        sum +
        logProb(sequence[at - 1] ?? -1, state) +
        (at < frames ? scores.data[(first + at) * senones + own[state]] : 0),
      0,
    ),
  }))
  return candidates.reduce((best, candidate) => (candidate.score > best.score ? candidate : best))
}

export function weighCntkArc(arc, set, scores, reference, { amf, lmf, wp, boost = 0 }) {
  let frame = arc.first
  const aligned = arc.units.map(({ unit, frames }) =>
    bestStates(set, unit, (frame += frames) - frames, frames, scores),
  )
  const classes = aligned.flatMap((each) => each.classes)
  const isSilence = arc.units.length === 1 && arc.units[0].unit === 0
  const right = isSilence ? 0 : classes.filter((senone, at) => senone === reference[arc.first + at]).length
  const acoustic = aligned.reduce((sum, { score }) => sum + score, 0)
  return {
    classes,
    right,
    weight: (lmf * (arc.score < -200 ? 0 : arc.score) + wp + acoustic) / amf - boost * right,
  }
}

export function weighKaldiArc(
  { ids, first, score },
  { pdfOf, phoneOf },
  scores,
  reference,
  { amf, boost = 0 },
) {
  const count = (holds) => ids.filter((id, at) => holds(id, reference[first + at])).length
  const wrongPhones = count((id, said) => phoneOf[id] !== phoneOf[said] && phoneOf[id] !== 1)
  const acoustic = ids.reduce((sum, id, at) => sum + scores.data[(first + at) * senones + pdfOf[id]], 0)
  return {
    classes: ids.map((id) => pdfOf[id]),
    right: count((id, said) => pdfOf[id] === pdfOf[said] || (phoneOf[id] === 1 && phoneOf[said] === 1)),
    weight: score + acoustic / amf + boost * wrongPhones,
  }
}

export function sumOverPaths(arcs, weigh, scores) {
  const weighed = arcs.map((arc) => ({ ...arc, ...weigh(arc) }))
  const pathsTo = (node) =>
    node === 0
      ? [{ classes: [], right: 0, weight: 0 }]
      : weighed
          .filter(({ to }) => to === node)
          .flatMap((arc) =>
            pathsTo(arc.from).map((path) => ({
              classes: [...path.classes, ...arc.classes],
              right: path.right + arc.right,
              weight: path.weight + arc.weight,
            })),
          )
  const paths = pathsTo(arcs.at(-1).to)
  const logTotal = logSumExp(paths.map(({ weight }) => weight))
  const posteriorOf = ({ weight }) => Math.exp(weight - logTotal)
  const expectedRight = paths.reduce((sum, path) => sum + posteriorOf(path) * path.right, 0)
  return {
    paths,
    logTotal,
    expectedRight,
    posteriors: occupancyOf(paths, scores, posteriorOf),
    signal: occupancyOf(paths, scores, (path) => posteriorOf(path) * (path.right - expectedRight)),
  }
}
