import type { CtcUtterance } from '../../backend/sequence-kernels.ts'
import type { CtcTarget } from '../../corpus/corpus-types.ts'
import { whyTargetCannotFit } from '../../corpus/labels/ctc-targets.ts'
import { InputError } from '../../schema/errors.ts'
import { encodePath, type Outcome, skipped } from '../../schema/outcome.ts'
import {
  countDifferences,
  lossOf,
  required,
  type SequenceCriterion,
  unusableScores,
  wholeUtterances,
} from '../sequence-criterion.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'

export interface CtcOptions {
  /** Default: the last class. */
  readonly blank?: number
  /** Frames by which a label may trail its reference segment. Targets then need `starts`. Default: no limit. */
  readonly delay?: number
  /** One a class, subtracted from the log-softmax; scale them first. Read anew in each pass. */
  readonly logPriors?: Float64Array
  /** Input frames to an output frame, since `starts` count input frames. Default: 1. */
  readonly subsampling?: number
}

const name = 'CTC'
const mostFrames = 2 ** 30

function checkLabels(labels: Int32Array, blank: number, classes: number): void {
  labels.forEach((label, index) => {
    if (label === blank)
      throw new InputError(
        `Label ${index + 1} is ${label}, the blank. Leave blanks out of the target, or name another blank.`,
      )
    if (label < 0 || label >= classes)
      throw new InputError(`Label ${index + 1} is ${label}, but the scores have classes 0 to ${classes - 1}.`)
  })
}

/** The last frame allowed to each label: `delay` after the first frame that follows its reference segment. */
function deadlinesOf(
  { labels, starts }: CtcTarget,
  frames: number,
  delay: number,
  subsampling: number,
): Int32Array {
  if (starts?.length !== labels.length) {
    throw new InputError(
      `The delay constraint needs a start frame for each of the ${labels.length} labels, but has ${starts?.length ?? 0}. Give the starts, or take the targets from frame labels.`,
    )
  }
  const deadlines = new Int32Array(labels.length)
  starts.forEach((start, index) => {
    if (start < (index > 0 ? starts[index - 1] + 1 : 0) || start >= frames * subsampling) {
      throw new InputError(
        `Label ${index + 1} starts at frame ${start}, but starts must rise, from 0 to at most ${frames * subsampling - 1}.`,
      )
    }
    const end = index + 1 < labels.length ? Math.ceil(starts[index + 1] / subsampling) : frames
    // Subsampling can put two segments' ends in one frame, but each label needs a frame of its own.
    deadlines[index] = Math.max(end + Math.min(delay, mostFrames), index > 0 ? deadlines[index - 1] + 1 : 0)
  })
  return deadlines
}

function whyNoPath({ labels, frames, deadlines }: CtcUtterance, blank: number): SkipCause {
  return whyTargetCannotFit(labels, frames, blank) ?? { kind: deadlines ? 'delayNotMet' : 'pathsBlocked' }
}

/** Connectionist temporal classification on logits. The objective is the log probability of the target. */
export function ctcCriterion(options: CtcOptions = {}): SequenceCriterion {
  const { delay, logPriors = null, subsampling = 1 } = options
  if (delay !== undefined && !(Number.isInteger(delay) && delay >= 0)) {
    throw new InputError(`The delay is ${delay}, but must be a whole number of frames, 0 or more.`)
  }
  return {
    name,
    compute({ logits, layout, gradient, kernels, scratch }, input) {
      const { blank = logits.cols - 1 } = options
      if (!(Number.isInteger(blank) && blank >= 0 && blank < logits.cols)) {
        throw new InputError(`The blank is ${blank}, but the scores have classes 0 to ${logits.cols - 1}.`)
      }
      const utterances = wholeUtterances(name, layout, input.utterances.length).map((span, id) => {
        const target = required(input.utterances[id].target, name, 'a target')
        checkLabels(target.labels, blank, logits.cols)
        const deadlines = delay === undefined ? null : deadlinesOf(target, span.frames, delay, subsampling)
        return { ...span, labels: target.labels, deadlines, bestStates: new Int32Array(span.frames) }
      })
      const posteriors = input.detailed ? scratch(logits.rows, logits.cols) : null
      const logTotals = new Float64Array(utterances.length)
      kernels.ctc({ logits, blank, logPriors, utterances, posteriors, gradient, logTotals })
      const freeBest = new Int32Array(logits.rows)
      kernels.argmax(logits, freeBest)

      const outcomes = utterances.map((utterance, id): Outcome => {
        if (Number.isNaN(logTotals[id])) return unusableScores
        if (logTotals[id] === -Infinity) return skipped(whyNoPath(utterance, blank))
        const path = utterance.bestStates.map((state) =>
          state % 2 === 0 ? blank : utterance.labels[state >> 1],
        )
        const frameErrors = countDifferences(
          path,
          path.map((_, frame) => freeBest[utterance.firstRow + frame * utterance.rowStep]),
        )
        return { status: 'scored', objective: logTotals[id], frameErrors, path: encodePath(path) }
      })
      const details = utterances.map(({ deadlines }) => ({ deadlines: deadlines ?? undefined }))
      return { loss: lossOf(outcomes), report: { outcomes, details, gamma: posteriors ?? undefined } }
    },
  }
}
