import { latticeFigure, latticeFigureCount, type LatticeUtterance } from '../../backend/sequence-kernels.ts'
import type { HmmData } from '../../corpus/corpus-types.ts'
import { criterionFacts, type LatticeCriterionConfig } from '../../schema/job/criterion.ts'
import { InputError } from '../../schema/errors.ts'
import { encodePath, type Outcome, skipped } from '../../schema/outcome.ts'
import {
  countDifferences,
  lossOf,
  required,
  type SequenceCriterion,
  unusableScores,
  type UtteranceDetail,
  wholeUtterances,
} from '../sequence-criterion.ts'

const noUnitMarks = skipped({ kind: 'noUnitMarks' })

function outcomeOf(
  { frames, labels, bestPath }: LatticeUtterance,
  figures: Float64Array,
  config: LatticeCriterionConfig,
): Outcome {
  const logTotal = figures[latticeFigure.logTotal]
  const referenceScore = figures[latticeFigure.referenceScore]
  if (Number.isNaN(logTotal) || logTotal === Infinity) return unusableScores
  if (logTotal === -Infinity) return skipped({ kind: 'noLatticePath' })
  if (!Number.isFinite(referenceScore)) {
    return skipped({ kind: config.realign ? 'phoneCannotLast' : 'referenceBlocked' })
  }
  const best = { frameErrors: countDifferences(bestPath, labels), path: encodePath(bestPath) }
  if (config.kind === 'smbr') {
    const objective = figures[latticeFigure.expectedCorrect]
    return { status: 'scored', objective, dengamma: objective / frames, ...best }
  }
  const objective = referenceScore / config.amf - logTotal
  return {
    status: 'scored',
    objective,
    dengamma: logTotal / frames,
    droppedFrames: figures[latticeFigure.droppedFrames],
    ...best,
  }
}

/**
 * MMI, boosted MMI or sMBR over denominator lattices, by the conventions of the HMM's family. Acoustic scores are
 * the logits less `logPriors`. docs/reference/criteria.md has the formulas.
 */
export function latticeCriterion(
  config: LatticeCriterionConfig,
  hmm: HmmData,
  logPriors?: Float64Array,
): SequenceCriterion {
  const name = criterionFacts[config.kind].title
  const isKaldi = hmm.convention === 'kaldi'
  if (isKaldi && config.realign)
    throw new InputError(
      'Kaldi alignments fix every frame’s state, so they cannot be realigned. Turn realign off.',
    )
  const settings = {
    logPriors: logPriors ?? null,
    units: hmm.units,
    convention: hmm.convention,
    smbr: config.kind === 'smbr',
    acousticScale: 1 / config.amf,
    graphScale: isKaldi ? 1 : config.lmf / config.amf,
    arcPenalty: isKaldi ? 0 : config.wp / config.amf,
    boost: config.kind === 'mmi' ? 0 : config.boost,
    smoothing: config.smoothing,
    frameDropThreshold: config.kind === 'smbr' ? 0 : config.frameDropThreshold,
  }
  return {
    name,
    compute({ logits, layout, gradient, kernels, scratch }, input) {
      if (logits.cols !== hmm.senoneCount) {
        throw new InputError(
          `The scores have ${logits.cols} classes, but the HMMs have ${hmm.senoneCount} senones. Use the files of one model.`,
        )
      }
      const all = wholeUtterances(name, layout, input.utterances.length).map((span, id) => {
        const { lattice, reference, referenceUnits = null, referencePhones } = input.utterances[id]
        // The kernel treats the rows of an utterance that it is not given as gaps.
        if (config.realign && !referencePhones) return undefined
        return {
          ...span,
          lattice: required(lattice, name, 'a lattice'),
          reference: required(reference, name, 'a reference alignment'),
          referenceUnits,
          realignPhones: config.realign && referencePhones ? referencePhones : null,
          labels: new Int32Array(span.frames),
          bestPath: new Int32Array(span.frames),
          arcPosteriors: input.detailed && lattice ? new Float32Array(lattice.arcFrom.length) : null,
        }
      })
      const utterances = all.filter((utterance) => utterance !== undefined)
      const gamma = scratch(logits.rows, logits.cols)
      const figures = new Float64Array(utterances.length * latticeFigureCount)
      kernels.lattice({ ...settings, logits, utterances, gamma, gradient, figures })

      const details: UtteranceDetail[] = []
      let scored = 0
      const outcomes = all.map((utterance, id) => {
        details[id] = {}
        if (!utterance) return noUnitMarks
        const own = figures.subarray(scored++ * latticeFigureCount)
        details[id] = {
          labels: utterance.labels,
          arcPosteriors: utterance.arcPosteriors ?? undefined,
          logTotal: own[latticeFigure.logTotal],
        }
        return outcomeOf(utterance, own, config)
      })
      // CNTK's error signal is by the scores themselves, and Kaldi's by the scaled scores.
      if (input.detailed && settings.smbr && !isKaldi)
        kernels.scale(gamma, settings.acousticScale, gamma, false)
      return {
        loss: lossOf(outcomes),
        report: { outcomes, details, gamma: input.detailed ? gamma : undefined },
      }
    },
  }
}
