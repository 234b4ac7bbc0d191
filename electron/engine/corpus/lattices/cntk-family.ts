// HMM sets, lattices and references in HTK's and CNTK's form, made ready for the lattice kernel.
import { maxUnitStates, topologySize, type UnitTable } from '../../backend/sequence-kernels.ts'
import type { SenoneGraph } from '../../backend/beam-kernels.ts'
import type { HmmSet, HmmTopology } from '../../formats/cntk/hmm-set.ts'
import { quoted } from '../../formats/io/text.ts'
import { latticeFrames, type WordLattice } from '../../formats/word-lattice.ts'
import { InputError, type Place } from '../../schema/errors.ts'
import type { NamedSegment } from '../corpus-types.ts'
import type { CntkHmm } from './hmm.ts'
import { type LabelledLattice, SegmentCollector } from './segment-lattice.ts'
import { SenoneGraphBuilder } from './senone-graph.ts'

const side = maxUnitStates + 1
/** CNTK forbids a transition with a probability up to this. */
const forbiddenUpTo = 1e-10
/** Decoders mark the sentence start with a huge negative language model score; CNTK counts any below this as 0. */
const lowestLmScore = -200

function logTopology({ states, probabilities }: HmmTopology): Float64Array {
  const logs = new Float64Array(topologySize).fill(-Infinity)
  probabilities.forEach((probability, index) => {
    const [row, column] = [Math.floor(index / (states + 1)), index % (states + 1)]
    if (probability > forbiddenUpTo)
      logs[row * side + (column === states ? maxUnitStates : column)] = Math.log(probability)
  })
  return logs
}

function unitTableOf({ units, topologies, unitIds }: HmmSet): UnitTable {
  const senones = new Int32Array(units.length * maxUnitStates).fill(-1)
  units.forEach((unit, index) => senones.set(unit.senones, index * maxUnitStates))
  return {
    senones,
    topologyOfUnit: Int32Array.from(units, (unit) => unit.topology),
    topologies: Float64Array.from(topologies.flatMap((topology) => [...logTopology(topology)])),
    phoneOfUnit: new Int32Array(units.length),
    isSilence: Int32Array.from(units, (_, index) => Number(index === unitIds.get('sil'))),
  }
}

function senoneGraphOf(set: HmmSet): SenoneGraph {
  const graph = new SenoneGraphBuilder(set.senones.length)
  const topologies = set.topologies.map(logTopology)
  for (const { senones, topology } of set.units) {
    const logs = topologies[topology]
    senones.forEach((senone, state) => {
      graph.enter(senone, logs[state])
      graph.leave(senone, logs[(state + 1) * side + maxUnitStates])
      senones.forEach((next, to) => graph.move(senone, next, logs[(state + 1) * side + to]))
    })
  }
  return graph.finish()
}

/** `l-p+r` gives `p`, and a numbered variant `p_12` does too. */
export function phoneOfUnitName(name: string): string {
  return /^(?:[^-]+-)?(.+?)(?:\+.+|[_.]\d+)?$/.exec(name)?.[1] ?? name
}

export function cntkHmm(set: HmmSet): CntkHmm {
  const phoneOfSenone = [...set.senones]
  // Backwards, so that a senone takes the name of the first unit that has it.
  for (const unit of set.units.toReversed()) {
    for (const senone of unit.senones) phoneOfSenone[senone] = phoneOfUnitName(unit.name)
  }
  return {
    convention: 'cntk',
    units: unitTableOf(set),
    unitNames: set.units.map(({ name }) => name),
    unitIds: set.unitIds,
    senoneCount: set.senones.length,
    senoneNames: set.senones,
    phoneOfSenone,
    senoneGraph: () => senoneGraphOf(set),
  }
}

function unitIdOf(hmm: CntkHmm, name: string, place?: Place): number {
  const id = hmm.unitIds.get(name)
  if (id !== undefined) return id
  throw new InputError(
    `the unit ${quoted(name)} is not in the tying file. Use the files of one model.`,
    place,
  )
}

export function compileWordLattice(words: WordLattice, hmm: CntkHmm, place?: Place): LabelledLattice {
  const { nodeFrames, arcFrom, arcTo, arcUnitStart, units, unitFrames } = words
  if (arcFrom.length === 0)
    throw new InputError('the lattice is empty. Make it again with a wider beam.', place)
  if (nodeFrames[0] !== 0)
    throw new InputError(`the lattice starts at frame ${nodeFrames[0]}, not 0. Make it again.`, place)
  const modelUnits = new Int32Array(words.unitNames.length).fill(-1)
  const collector = new SegmentCollector(arcFrom.length, units.length)
  for (let arc = 0; arc < arcFrom.length; arc++) {
    let frame = nodeFrames[arcFrom[arc]]
    for (let at = arcUnitStart[arc]; at < arcUnitStart[arc + 1]; frame += unitFrames[at++]) {
      if (modelUnits[units[at]] < 0) modelUnits[units[at]] = unitIdOf(hmm, words.unitNames[units[at]], place)
      collector.add(modelUnits[units[at]], frame, unitFrames[at])
    }
    if (frame !== nodeFrames[arcTo[arc]]) {
      throw new InputError(
        'the lattice has no phone boundaries (d=). Make it with phone alignments, as HDecode.mod does.',
        place,
      )
    }
    collector.endArc()
  }
  const arcScore = words.arcLm.map((score) => (score < lowestLmScore ? 0 : score))
  return {
    lattice: {
      frames: latticeFrames(words),
      nodes: nodeFrames.length,
      arcFrom,
      arcTo,
      arcScore,
      ...collector.finish(),
    },
    nodeFrames,
    arcWord: words.arcWord,
    wordNames: words.wordNames,
  }
}

/** [phones, 3]: unit, first frame, frames. */
export function referencePhonesOf(phones: readonly NamedSegment[], hmm: CntkHmm, place?: Place): Int32Array {
  return Int32Array.from(
    phones.flatMap(({ name, firstFrame, frames }) => [unitIdOf(hmm, name, place), firstFrame, frames]),
  )
}
