// Each criterion as a plain function on one utterance's scores, and as a node of the graph.
import type { z } from 'zod'
import type { BeamCost } from '../backend/beam-kernels.ts'
import { type Device, openDevice } from '../backend/device.ts'
import type { KaldiLattice } from '../formats/kaldi/lattice.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { WordLattice } from '../formats/word-lattice.ts'
import type { GraphFunction } from '../graph/function.ts'
import type { Operand } from '../graph/operand.ts'
import { applyCriterion, type Criterion } from '../graph/operations/criterion.ts'
import { SideChannel } from '../graph/execution/side-channel.ts'
import type { CtcTarget, GraphPair, NamedSegment, Supervision } from '../corpus/corpus-types.ts'
import { compileWordLattice, referencePhonesOf } from '../corpus/lattices/cntk-family.ts'
import type { Hmm } from '../corpus/lattices/hmm.ts'
import { compileKaldiLattice, referenceOfAlignment } from '../corpus/lattices/kaldi-family.ts'
import { requireHmm } from '../corpus/lattices/source.ts'
import { parseSettings } from '../schema/parse-settings.ts'
import {
  CriterionConfig,
  type CriterionOfKind,
  type LatticeCriterionConfig,
} from '../schema/job/criterion.ts'
import { InputError } from '../schema/errors.ts'
import { beamExpansionsCriterion, type ExpansionLayout } from './beam/expansions.ts'
import { ctcCriterion, type CtcOptions } from './ctc/operation.ts'
import { hmmBeamCriterion } from './beam/hmm-search.ts'
import { latticeCriterion } from './lattice/operation.ts'
import { lfMmiCriterion } from './lf-mmi/operation.ts'
import { scoreAlone, type UtteranceScore } from './score-alone.ts'
import type { CriterionInput, CriterionReport, SequenceCriterion } from './sequence-criterion.ts'

type Settings<Kind> = Extract<z.input<typeof CriterionConfig>, { kind: Kind }>
interface WithPriors {
  /** One a class, subtracted from the scores. */
  readonly logPriors?: Float64Array
}
interface OnDevice {
  /** Default: one CPU thread. */
  readonly device?: Device
}
/** The keys of a job's criterion, with the same defaults. */
export type LatticeOptions = Settings<'mmi' | 'boosted-mmi' | 'smbr'> & WithPriors
export type HmmBeamOptions = Omit<Settings<'beam'>, 'kind'> & WithPriors

const latticeOf = (hmm: Hmm, { logPriors, ...settings }: LatticeOptions): SequenceCriterion =>
  latticeCriterion(
    parseSettings('criterion', CriterionConfig, settings) as LatticeCriterionConfig,
    hmm,
    logPriors,
  )

const hmmBeamOf = (hmm: Hmm, { logPriors, ...settings }: HmmBeamOptions): SequenceCriterion =>
  hmmBeamCriterion(
    parseSettings('criterion', CriterionConfig, { ...settings, kind: 'beam' }) as CriterionOfKind<'beam'>,
    hmm.senoneGraph(),
    logPriors,
  )

function scoreOn(
  given: Device | undefined,
  criterion: SequenceCriterion,
  scores: Matrix,
  supervision: Supervision,
): UtteranceScore {
  const device = given ?? openDevice({ device: 'cpu', threads: 1 })
  try {
    return scoreAlone(device, criterion, scores, supervision)
  } finally {
    if (!given) device.close()
  }
}

/** Reads HMMs from CNTK's three files, or from a Kaldi model. The family decides the conventions of scoring. */
export function readHmm(
  files:
    | { readonly states: string; readonly tying: string; readonly transitions: string }
    | { readonly kaldiModel: string; readonly silencePhones?: readonly number[] },
): Hmm {
  return requireHmm(files)
}

/** The target in frame labels whose boundaries are marked: a frame whose largest value is exactly 2 starts a label. */
export function ctcTargetOfFrameLabels({
  rows,
  cols,
  data,
}: Matrix): Required<Pick<CtcTarget, 'labels' | 'starts'>> {
  const [labels, starts]: number[][] = [[], []]
  for (let frame = 0; frame < rows; frame++) {
    const row = data.subarray(frame * cols, (frame + 1) * cols)
    if (!row.includes(2) || row.some((value) => value > 2)) continue
    labels.push(row.indexOf(2))
    starts.push(frame)
  }
  return { labels: Int32Array.from(labels), starts: Int32Array.from(starts) }
}

/**
 * One utterance's lattice and reference, for `scoreLattice` and `latticeLoss`. The reference has a senone for each frame
 * or, with Kaldi's HMMs, a transition-id. Realignment needs `phones`, named by their units.
 */
export function latticeTarget(
  hmm: Hmm,
  lattice: WordLattice | KaldiLattice,
  reference: Int32Array,
  phones?: readonly NamedSegment[],
): Supervision {
  if (hmm.convention === 'kaldi' && 'transitionIds' in lattice)
    return { lattice: compileKaldiLattice(lattice, hmm), ...referenceOfAlignment(reference, hmm) }
  if (hmm.convention === 'cntk' && 'units' in lattice) {
    return {
      lattice: compileWordLattice(lattice, hmm).lattice,
      reference,
      referencePhones: phones && referencePhonesOf(phones, hmm),
    }
  }
  throw new InputError('A Kaldi lattice needs a Kaldi model, and an SLF or CNTK lattice a CNTK one.')
}

/** CTC on logits, [frames, classes]. The loss is minus the outcome's objective. */
export function scoreCtc(
  logits: Matrix,
  target: { readonly labels: ArrayLike<number>; readonly starts?: ArrayLike<number> },
  { device, ...options }: CtcOptions & OnDevice = {},
): UtteranceScore {
  const { labels, starts } = target
  return scoreOn(device, ctcCriterion(options), logits, {
    target: { labels: Int32Array.from(labels), starts: starts && Int32Array.from(starts) },
  })
}

/** MMI, boosted MMI or sMBR on log-likelihoods, [frames, senones]. */
export function scoreLattice(
  scores: Matrix,
  target: Supervision,
  hmm: Hmm,
  { device, ...options }: LatticeOptions & OnDevice = { kind: 'mmi' },
): UtteranceScore {
  return scoreOn(device, latticeOf(hmm, options), scores, target)
}

/** Lattice-free MMI on log scores, [frames, classes]. `gamma` is the denominator's occupancy. */
export function scoreLfMmi(scores: Matrix, graphs: GraphPair, { device }: OnDevice = {}): UtteranceScore {
  return scoreOn(device, lfMmiCriterion(), scores, { graphs })
}

/** Cross entropy over a beam search through the HMMs, with a senone for each frame as gold. */
export function scoreHmmBeam(
  scores: Matrix,
  reference: Int32Array,
  hmm: Hmm,
  { device, ...options }: HmmBeamOptions & OnDevice = {},
): UtteranceScore {
  return scoreOn(device, hmmBeamOf(hmm, options), scores, { reference })
}

/** A scalar loss. Each forward pass takes `channel.with(input)` as a side input, and reports through `channel`. */
export interface CriterionNode<In = CriterionInput, Out = CriterionReport> {
  readonly loss: GraphFunction
  readonly channel: SideChannel<In, Out>
}

function nodeOf<In, Out>(criterion: Criterion<In, Out>, scores: readonly Operand[]): CriterionNode<In, Out> {
  const channel = new SideChannel<In, Out>(criterion.name)
  return { loss: applyCriterion(criterion, scores, channel), channel }
}

export function ctcLoss(logits: Operand, options?: CtcOptions): CriterionNode {
  return nodeOf(ctcCriterion(options), [logits])
}

export function latticeLoss(
  logits: Operand,
  hmm: Hmm,
  options: LatticeOptions = { kind: 'mmi' },
): CriterionNode {
  return nodeOf(latticeOf(hmm, options), [logits])
}

/** Each utterance of the input has `graphs`. */
export function lfMmiLoss(scores: Operand): CriterionNode {
  return nodeOf(lfMmiCriterion(), [scores])
}

export function hmmBeamLoss(logits: Operand, hmm: Hmm, options: HmmBeamOptions = {}): CriterionNode {
  return nodeOf(hmmBeamOf(hmm, options), [logits])
}

/** `scores` has an operand of shape [1] for each expansion, on a dynamic axis of its own; a sequence holds its rows end to end. */
export function crossEntropyOverBeamLoss(
  scores: readonly Operand[],
  beamSize: number,
): CriterionNode<readonly (readonly ExpansionLayout[])[], BeamCost[]> {
  return nodeOf(beamExpansionsCriterion(beamSize), scores)
}
