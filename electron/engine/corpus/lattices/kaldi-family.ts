// Kaldi's transition models, lattices and alignments, made ready for the lattice kernel.
import type { SenoneGraph } from '../../backend/beam-kernels.ts'
import { maxUnitStates, type SegmentLattice, topologySize } from '../../backend/sequence-kernels.ts'
import type { KaldiLattice } from '../../formats/kaldi/lattice.ts'
import type { TransitionModel } from '../../formats/kaldi/transition-model.ts'
import { InputError, type Place } from '../../schema/errors.ts'
import type { KaldiHmm } from './hmm.ts'
import { type LatticeLabels, SegmentCollector } from './segment-lattice.ts'
import { SenoneGraphBuilder } from './senone-graph.ts'

/** One state that may be entered, kept and left at no cost: the lattice's graph costs hold the transitions. */
function freeTopology(): Float64Array {
  const logs = new Float64Array(topologySize).fill(-Infinity)
  const side = maxUnitStates + 1
  for (const index of [0, side, side + maxUnitStates]) logs[index] = 0
  return logs
}

function senoneGraphOf({
  pdfs,
  pdfOf,
  phoneOf,
  hmmStateOf,
  targetStateOf,
  isSelfLoop,
  isFinal,
  logProbs,
}: TransitionModel): SenoneGraph {
  const ids = [...pdfOf.keys()].slice(1)
  const pdfsOfState = new Map<string, Set<number>>()
  for (const id of ids) {
    const state = `${phoneOf[id]} ${hmmStateOf[id]}`
    pdfsOfState.set(state, (pdfsOfState.get(state) ?? new Set<number>()).add(pdfOf[id]))
  }
  const graph = new SenoneGraphBuilder(pdfs)
  for (const id of ids) {
    if (hmmStateOf[id] === 0) graph.enter(pdfOf[id], 0)
    if (isFinal[id]) graph.leave(pdfOf[id], logProbs[id])
    const targets = isSelfLoop[id]
      ? [pdfOf[id]]
      : (pdfsOfState.get(`${phoneOf[id]} ${targetStateOf[id]}`) ?? [])
    for (const target of targets) graph.move(pdfOf[id], target, logProbs[id])
  }
  return graph.finish()
}

/** A phone's forms for each place in a word share their pdfs, and so their name. */
export function kaldiPhoneName(phone: number, names: readonly string[] = []): string {
  return names.at(phone)?.replace(/_[BIES]$/, '') ?? `phone${phone}`
}

/** `phoneNames` are by id. */
export function kaldiHmm(
  model: TransitionModel,
  silencePhones: readonly number[] = [],
  phoneNames: readonly string[] = [],
): KaldiHmm {
  const nameOf = (phone: number): string => kaldiPhoneName(phone, phoneNames)
  const units: { phone: number; pdf: number }[] = []
  const unitIds = new Map<number, number>()
  const unitOfTransition = model.pdfOf.map((pdf, id) => {
    if (id === 0) return -1
    const identity = model.phoneOf[id] * model.pdfs + pdf
    const unit = unitIds.get(identity) ?? units.push({ phone: model.phoneOf[id], pdf }) - 1
    unitIds.set(identity, unit)
    return unit
  })
  const senones = new Int32Array(units.length * maxUnitStates).fill(-1)
  units.forEach(({ pdf }, unit) => (senones[unit * maxUnitStates] = pdf))
  const senoneNames = Array.from({ length: model.pdfs }, (_, pdf) => `pdf${pdf}`)
  const phoneOfSenone = [...senoneNames]
  for (const { phone, pdf } of units.toReversed()) phoneOfSenone[pdf] = nameOf(phone)
  return {
    convention: 'kaldi',
    units: {
      senones,
      topologyOfUnit: new Int32Array(units.length),
      topologies: freeTopology(),
      phoneOfUnit: Int32Array.from(units, ({ phone }) => phone),
      isSilence: Int32Array.from(units, ({ phone }) => Number(silencePhones.includes(phone))),
    },
    unitNames: units.map(({ phone }) => nameOf(phone)),
    unitOfTransition,
    senoneCount: model.pdfs,
    senoneNames,
    phoneOfSenone,
    senoneGraph: () => senoneGraphOf(model),
  }
}

export function unitsOfTransitions(
  transitionIds: Int32Array,
  { unitOfTransition }: KaldiHmm,
  place?: Place,
): Int32Array {
  const units = new Int32Array(transitionIds.length)
  for (let at = 0; at < units.length; at++) {
    const id = transitionIds[at]
    if (id < 1 || id >= unitOfTransition.length) {
      throw new InputError(
        `transition-id ${id} is not in the model, which has 1 to ${unitOfTransition.length - 1}. Use the model that made this file.`,
        place,
      )
    }
    units[at] = unitOfTransition[id]
  }
  return units
}

export function referenceOfAlignment(
  transitionIds: Int32Array,
  hmm: KaldiHmm,
  place?: Place,
): { reference: Int32Array; referenceUnits: Int32Array } {
  const referenceUnits = unitsOfTransitions(transitionIds, hmm, place)
  return { reference: referenceUnits.map((unit) => hmm.units.senones[unit * maxUnitStates]), referenceUnits }
}

/** The lattice's own acoustic costs are dropped: the kernel scores every frame anew. */
export function compileKaldiLattice(kaldi: KaldiLattice, hmm: KaldiHmm, place?: Place): SegmentLattice {
  const { nodeFrames, arcFrom, arcTo, arcIdStart } = kaldi
  if (arcFrom.length === 0)
    throw new InputError(
      'the lattice is empty or has no complete path. Make it again with a wider beam.',
      place,
    )
  const units = unitsOfTransitions(kaldi.transitionIds, hmm, place)
  let mostRuns = arcFrom.length
  for (let at = 1; at < units.length; at++) if (units[at] !== units[at - 1]) mostRuns++
  const collector = new SegmentCollector(arcFrom.length, mostRuns)
  for (let arc = 0; arc < arcFrom.length; arc++) {
    const [first, end] = [arcIdStart[arc], arcIdStart[arc + 1]]
    for (let runStart = first, at = first + 1; at <= end; at++) {
      if (at < end && units[at] === units[runStart]) continue
      collector.add(units[runStart], nodeFrames[arcFrom[arc]] + runStart - first, at - runStart)
      runStart = at
    }
    collector.endArc()
  }
  return {
    frames: nodeFrames[nodeFrames.length - 1],
    nodes: nodeFrames.length,
    arcFrom,
    arcTo,
    arcScore: kaldi.arcGraphCost.map((cost) => -cost),
    ...collector.finish(),
  }
}

/** `wordNames` are by id. */
export function labelsOfKaldiLattice(
  { nodeFrames, arcWord }: KaldiLattice,
  wordNames: readonly string[],
): LatticeLabels {
  const words = [...new Set(arcWord)].filter((word) => word !== 0)
  const indexOfWord = new Map(words.map((word, index) => [word, index]))
  return {
    nodeFrames,
    arcWord: arcWord.map((word) => indexOfWord.get(word) ?? -1),
    wordNames: words.map((word) => wordNames.at(word) ?? `word${word}`),
  }
}
