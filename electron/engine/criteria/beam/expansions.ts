// Cross entropy over a beam whose choices were made elsewhere, as in PaddlePaddle's layer of that name.
import { type BeamCost, beamKernels, type PackedExpansion } from '../../backend/beam-kernels.ts'
import { hostArrayTypes } from '../../backend/tensor.ts'
import type { Criterion } from '../../graph/operations/criterion.ts'
import { InputError, messageOf } from '../../schema/errors.ts'
import { wholeUtterances } from '../sequence-criterion.ts'

/** What a search chose in one step. Row n continues the nth live slot of the expansion before. */
export interface ExpansionChoices {
  /** For each row, `beamSize` indices into it; -1 is an empty slot. */
  readonly candidates: readonly (readonly number[])[]
  /** The right continuation, as an index into the row that the gold prefix owns. */
  readonly gold: number
}

export interface BeamExpansion extends ExpansionChoices {
  /** For each row, the raw score of each continuation. */
  readonly scores: readonly (readonly number[])[]
}

export interface BeamResult extends BeamCost {
  /** Of the cost; shaped like each expansion's scores. */
  readonly gradients: number[][][]
}

function pack(
  { candidates, gold }: ExpansionChoices,
  scores: Float64Array,
  rowLengths: readonly number[],
  beamSize: number,
): PackedExpansion {
  const rowStarts = new Int32Array(rowLengths.length + 1)
  rowLengths.forEach((length, row) => (rowStarts[row + 1] = rowStarts[row] + length))
  // An ill-formed table is passed on empty: the kernel refuses it only if gold gets that far.
  const isTable = candidates.every(
    (row) => row.length === beamSize && row.every((index) => index === (index | 0)),
  )
  return {
    scores,
    rowStarts,
    candidates: Int32Array.from(isTable ? candidates.flat() : []),
    gold,
    gradient: new Float64Array(scores.length),
  }
}

function costOf(expansions: readonly PackedExpansion[], beamSize: number, sequence: number): BeamCost {
  const kernels = beamKernels()
  try {
    return kernels.beamCost({ beamSize, expansions })
  } catch (error) {
    throw new InputError(
      `In sequence ${sequence}, ${messageOf(error).replace(/^beamCost: /, '')} Sequences, expansions and rows count from 0.`,
    )
  }
}

/** The cost, in nats, of each sequence of a batch. A sequence is its expansions in order. */
export function crossEntropyOverBeam(
  sequences: readonly (readonly BeamExpansion[])[],
  beamSize: number,
): BeamResult[] {
  return sequences.map((expansions, sequence) => {
    if (expansions.length !== sequences[0].length) {
      throw new InputError(
        `Sequence ${sequence} has ${expansions.length} expansions, but sequence 0 has ${sequences[0].length}. Give every sequence the same number.`,
      )
    }
    const packed = expansions.map((each) =>
      pack(
        each,
        Float64Array.from(each.scores.flat()),
        each.scores.map((row) => row.length),
        beamSize,
      ),
    )
    const cost = costOf(packed, beamSize, sequence)
    const gradients = packed.map(({ gradient, rowStarts }, index) =>
      expansions[index].scores.map((_, row) => [...gradient.subarray(rowStarts[row], rowStarts[row + 1])]),
    )
    return { ...cost, gradients }
  })
}

export interface ExpansionLayout extends ExpansionChoices {
  /** How the sequence's scores in this expansion divide into rows. */
  readonly rowLengths: readonly number[]
}

/**
 * The same as a graph operation. It has an operand for each expansion, with one score a step and each sequence's
 * rows end to end. Its input holds each sequence's expansions.
 */
export function beamExpansionsCriterion(
  beamSize: number,
): Criterion<readonly (readonly ExpansionLayout[])[], BeamCost[]> {
  const name = 'Cross entropy over beam'
  return {
    name,
    compute({ operands }, sequences) {
      const onHost = operands.map(({ logits, layout }, index) => {
        if (logits.cols !== 1)
          throw new InputError(`The scores of expansion ${index} must have width 1, not ${logits.cols}.`)
        return {
          scores: logits.read(),
          gradient: new hostArrayTypes[logits.dataType](logits.size),
          spans: wholeUtterances(name, layout, sequences.length),
        }
      })
      const report = sequences.map((expansions, sequence) => {
        if (expansions.length !== operands.length) {
          throw new InputError(
            `Sequence ${sequence} has ${expansions.length} expansions, but there are scores for ${operands.length}.`,
          )
        }
        const rowOf = (index: number, at: number): number =>
          onHost[index].spans[sequence].firstRow + at * onHost[index].spans[sequence].rowStep
        const packed = onHost.map(({ scores, spans }, index) => {
          const own = Float64Array.from(
            { length: spans[sequence].frames },
            (_, at) => scores[rowOf(index, at)],
          )
          return pack(expansions[index], own, expansions[index].rowLengths, beamSize)
        })
        const cost = costOf(packed, beamSize, sequence)
        packed.forEach(({ gradient }, index) =>
          gradient.forEach((value, at) => (onHost[index].gradient[rowOf(index, at)] = value)),
        )
        return cost
      })
      operands.forEach(({ gradient }, index) => gradient?.write(onHost[index].gradient))
      return { loss: report.reduce((sum, { cost }) => sum + cost, 0), report }
    },
  }
}
