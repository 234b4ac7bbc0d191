// What a run's records say against each utterance: its loss, its frame errors and its labels' durations.
import { readManifest } from '../../runs/run-folder.ts'
import { readStageSetup } from '../../runs/stage-setup.ts'
import type { Reading } from '../../runs/view/run-follower.ts'
import type { RunIndex } from '../../runs/view/run-index.ts'
import { userKeysOf } from '../../runs/user-keys.ts'
import { factsOf } from '../../schema/job/criterion.ts'
import { isUserError } from '../../schema/errors.ts'
import type { StageConfig } from '../../schema/job/stage.ts'
import { costFindings } from './cost-signals.ts'
import { durationFindings } from './duration-signal.ts'
import { groupedByKey } from './ranking.ts'
import { centreAndSpread } from './robust.ts'
import type { Finding } from './word-findings.ts'

/** One thing that speaks against an utterance. */
interface Clue {
  readonly key: string
  readonly signal: keyof typeof weights
  readonly deviations: number
  readonly reason: () => string
}

const weights = { loss: 1, errors: 0.5, durations: 0.1, dropped: 0.25 }
/** A clue weaker than this is not given as a reason. */
const leastToMention = 2
/** Hard speech has a high loss too, so it takes four deviations to stand out. */
const scorePerDeviation = 0.75

/** More would only take longer. */
const mostEpochs = 16

/** The scored rows of finished epochs, spread over the stage. The first is left out once there is another: it ranks mostly by luck. */
function rowsByEpoch(index: RunIndex, stage: string): number[][] {
  const records = index.records.view()
  const stageIndex = index.names.indexOf(stage)
  const epochs = new Map(
    index.epochs.filter((epoch) => epoch.stage === stage).map(({ epoch }) => [epoch, [] as number[]]),
  )
  for (let row = 0; row < records.stage.length; row++) {
    if (records.stage[row] === stageIndex && !Number.isNaN(records.objective[row]))
      epochs.get(records.epoch[row])?.push(row)
  }
  const every = Math.ceil(epochs.size / mostEpochs)
  return [...epochs.values()].slice(epochs.size > 1 ? 1 : 0).filter((_, index) => index % every === 0)
}

function* costClues(
  index: RunIndex,
  { criterion }: StageConfig,
  epochs: readonly number[][],
): Generator<Clue> {
  const records = index.records.view()
  const isLearning = readManifest(index.folder).kind !== 'scores'
  const mean = epochs.length > 1 ? 'mean ' : ''
  const { objective, classes } = factsOf(criterion)
  const signals = [
    {
      signal: 'loss',
      costOf: (row: number) =>
        (objective === 'right-frames' ? records.frames[row] : 0) - records.objective[row],
      words: (cost: string, usual: string) =>
        factsOf(criterion).lattices
          ? 'Its reference does unusually badly against the lattice’s other paths'
          : `Fits its ${classes === 'tokens' ? 'transcript' : 'labels'} badly: a ${mean}loss of ${cost}, where ${usual} is usual for its length`,
    },
    {
      signal: 'errors',
      costOf: (row: number) => records.frameErrors[row],
      words: (cost: string, usual: string) =>
        `Left free, the model hears something else in ${cost} frames (${usual} is usual)`,
    },
    {
      signal: 'dropped',
      costOf: (row: number) => records.droppedFrames[row],
      words: (cost: string) => `The lattice lacks the reference in ${cost} frames`,
    },
  ] as const
  const rounded = (value: number): string => value.toFixed(value < 10 ? 1 : 0)
  for (const { signal, costOf, words } of signals) {
    for (const [key, { deviations, cost, usualCost }] of costFindings(records, epochs, costOf, isLearning)) {
      yield {
        key: index.names[key],
        signal,
        deviations,
        reason: () => words(rounded(cost), rounded(usualCost)),
      }
    }
  }
}

function blankOf(folder: string, stage: string): number | undefined {
  try {
    return readStageSetup(folder, stage).outputs[0].blank
  } catch (error) {
    if (isUserError(error)) return undefined
    throw error
  }
}

/** Only CTC records hold the transcript's own alignment; the other criteria record the model's free choice. */
function* durationClues(index: RunIndex, stage: string, rows: readonly number[]): Generator<Clue> {
  const blank = blankOf(index.folder, stage)
  if (blank === undefined) return
  const records = index.records.view()
  const paths = new Map<number, readonly number[]>()
  for (const row of rows) {
    const record = index.recordAt(row)
    if (record.status === 'scored' && record.path) paths.set(records.key[row], record.path)
  }
  const findings = durationFindings(paths, blank)
  const { centre, spread } = centreAndSpread(
    Array.from(findings.values(), ({ deviations }) => deviations),
    0.5,
  )
  for (const [key, { deviations, ratio, at }] of findings) {
    const change =
      ratio > 1 ? `stretched to ${ratio.toFixed(1)} times` : `squeezed into ${Math.round(100 * ratio)}% of`
    const reason = (): string =>
      `${Math.round(100 * at)}% of the way in, labels are ${change} their usual length`
    yield { key: index.names[key], signal: 'durations', deviations: (deviations - centre) / spread, reason }
  }
}

/** A signal may speak several times: for each stage and speed. It counts once, with its mean. */
function findingOf(key: string, clues: readonly Clue[]): Finding {
  const signals = Object.entries(weights).flatMap(([signal, weight]) => {
    const own = clues.filter((clue) => clue.signal === signal).sort((a, b) => b.deviations - a.deviations)
    const mean = own.reduce((sum, { deviations }) => sum + deviations, 0) / own.length
    // The middle one words it, unless it found nothing.
    const speaker = own.slice(0, (own.length + 1) >> 1).findLast(({ deviations }) => deviations > 0)
    return own.length > 0 ? { weight, mean, speaker } : []
  })
  const total = (term: (signal: (typeof signals)[number]) => number): number =>
    signals.reduce((sum, signal) => sum + term(signal), 0)
  const reasons = signals
    .toSorted((a, b) => b.weight * b.mean - a.weight * a.mean)
    .filter(({ mean }) => mean >= leastToMention)
    .flatMap(({ speaker }) => speaker?.reason() ?? [])
  return {
    key,
    score: (scorePerDeviation * total(({ weight, mean }) => weight * mean)) / total(({ weight }) => weight),
    reasons,
  }
}

/** One for every utterance that a finished epoch scored. Copies at other speeds count towards their original. */
export function recordFindings({ job, index }: Pick<Reading, 'job' | 'index'>): Finding[] {
  const userKeys = userKeysOf(index.folder)
  const clues = job.stages.flatMap((stage) => {
    const epochs = rowsByEpoch(index, stage.name)
    if (epochs.length === 0) return []
    const hasDurations = factsOf(stage.criterion).classes === 'tokens'
    return [
      ...costClues(index, stage, epochs),
      ...(hasDurations ? durationClues(index, stage.name, epochs[epochs.length >> 1]) : []),
    ]
  })
  const byKey = groupedByKey(clues.map((clue) => ({ ...clue, key: userKeys.get(clue.key) ?? clue.key })))
  return Array.from(byKey, ([key, clues]) => findingOf(key, clues))
}
