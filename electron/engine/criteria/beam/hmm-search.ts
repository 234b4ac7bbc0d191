import { beamKernels, type SenoneGraph } from '../../backend/beam-kernels.ts'
import { hostMirror } from '../../backend/host-mirror.ts'
import { type CriterionOfKind, criterionFacts } from '../../schema/job/criterion.ts'
import { encodePath, type Outcome, skipped } from '../../schema/outcome.ts'
import { labelsOfReferences } from '../cross-entropy/operation.ts'
import {
  countDifferences,
  lossOf,
  required,
  type SequenceCriterion,
  unusableScores,
  type UtteranceDetail,
  wholeUtterances,
} from '../sequence-criterion.ts'

const name = criterionFacts.beam.title

/**
 * Cross entropy over a beam search through the HMM, in short windows: each frame is an expansion, and the reference
 * alignment is gold. Acoustic scores are the logits less `logPriors`.
 */
export function hmmBeamCriterion(
  config: CriterionOfKind<'beam'>,
  graph: SenoneGraph,
  logPriors?: Float64Array,
): SequenceCriterion {
  const { beamSize, window, transitionScale, smoothing } = config
  const [logitsOnHost, gradientOnHost] = [hostMirror(), hostMirror()]
  return {
    name,
    compute({ logits, layout, gradient, kernels, scratch }, { utterances, detailed }) {
      const senones = logits.cols
      const shared = {
        logits: logits.read(logitsOnHost(logits)),
        gradient: gradientOnHost(logits).fill(0),
        logPriors: logPriors ?? new Float64Array(senones),
        ...{ senones, graph, beamSize, window, transitionScale },
      }
      const labels = labelsOfReferences(name, layout, utterances)
      const details: UtteranceDetail[] = []
      const outcomes = wholeUtterances(name, layout, utterances.length).map((span, id): Outcome => {
        const reference = required(utterances[id].reference, name, 'a reference alignment')
        const [bestPath, fellOff] = [new Int32Array(span.frames), new Uint8Array(span.frames)]
        const kept = detailed ? new Int32Array(span.frames * beamSize * 2) : null
        const { cost, forbiddenFrame } = beamKernels().searchHmmBeam({
          ...shared,
          ...span,
          reference,
          bestPath,
          fellOff,
          kept,
        })
        details.push({ beam: kept ?? undefined })
        if (Number.isFinite(cost)) {
          const goldFellOff = [...fellOff.keys()].filter((frame) => fellOff[frame])
          return {
            status: 'scored',
            objective: -cost,
            frameErrors: countDifferences(bestPath, reference),
            goldFellOff,
            path: encodePath(bestPath),
          }
        }
        for (let frame = 0; frame < span.frames; frame++) labels[span.firstRow + frame * span.rowStep] = -1
        return Number.isNaN(cost)
          ? unusableScores
          : skipped({ kind: 'forbiddenState', frame: forbiddenFrame })
      })

      if (gradient) {
        kernels.crossEntropy(
          logits,
          labels,
          gradient,
          new Float64Array(logits.rows),
          new Int32Array(logits.rows),
        )
        kernels.scale(gradient, 1 - smoothing, gradient, false)
        kernels.scale(scratch(logits.rows, senones).write(shared.gradient), smoothing, gradient, true)
      }
      return { loss: lossOf(outcomes), report: { outcomes, details } }
    },
  }
}
