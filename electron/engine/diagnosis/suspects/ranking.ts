import { readStageSetup } from '../../runs/stage-setup.ts'
import type { Reading } from '../../runs/view/run-follower.ts'
import type { RunIndex } from '../../runs/view/run-index.ts'
import { isUserError } from '../../schema/errors.ts'
import { framesPerSecond } from '../../schema/features.ts'
import type { StageConfig } from '../../schema/stage.ts'
import type { Suspect } from '../../schema/view.ts'
import { costFindings } from './cost-signals.ts'
import { durationFindings } from './duration-signal.ts'
import { centreAndSpread } from './robust.ts'

/** One thing that speaks against an utterance. */
interface Clue {
  readonly key: number
  readonly signal: keyof typeof weights
  readonly deviations: number
  readonly reason: () => string
}

const weights = { loss: 1, errors: 0.5, durations: 0.25, dropped: 0.25 }
/** A clue weaker than this is not given as a reason, unless it is the strongest. */
const leastToMention = 2
/** From this score up, the window flags an utterance. */
export const leastSuspectScore = 3

/** The scored rows of each finished epoch. The first is left out once there are others: it ranks mostly by luck. */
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
  return [...epochs.values()].slice(epochs.size > 2 ? 1 : 0)
}

function* costClues(
  index: RunIndex,
  { criterion }: StageConfig,
  epochs: readonly number[][],
): Generator<Clue> {
  const records = index.records.view()
  const over = epochs.length > 1 ? ` over ${epochs.length} epochs` : ''
  const signals = [
    {
      signal: 'loss',
      // sMBR's objective counts right frames; the others' are minus a loss.
      costOf: (row: number) => (criterion.kind === 'smbr' ? records.frames[row] : 0) - records.objective[row],
      words: (cost: string, usual: string) =>
        `Fits its ${criterion.kind === 'ctc' ? 'transcript' : 'labels'} badly: a ${over && 'mean '}loss of ${cost}${over}, where ${usual} is usual for its length`,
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
    for (const [key, { deviations, cost, usualCost }] of costFindings(records, epochs, costOf)) {
      yield { key, signal, deviations, reason: () => words(rounded(cost), rounded(usualCost)) }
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
  const seconds = new Map(rows.map((row) => [records.key[row], records.frames[row] / framesPerSecond]))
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
      `From ${(at * (seconds.get(key) ?? 0)).toFixed(1)} s, labels are ${change} their usual length`
    yield { key, signal: 'durations', deviations: (deviations - centre) / spread, reason }
  }
}

function suspectOf(key: string, clues: readonly Clue[]): Suspect {
  const weightOf = ({ signal }: Clue): number => weights[signal]
  const sum = (term: (clue: Clue) => number): number => clues.reduce((total, clue) => total + term(clue), 0)
  const strongest = clues.toSorted((a, b) => weightOf(b) * b.deviations - weightOf(a) * a.deviations)
  // Several stages can give the same kind of reason; the strongest speaks for them.
  const mentioned = strongest.filter(
    (clue, rank) =>
      rank === 0 ||
      (clue.deviations >= leastToMention &&
        strongest.findIndex(({ signal }) => signal === clue.signal) === rank),
  )
  const score = sum((clue) => weightOf(clue) * clue.deviations) / sum(weightOf)
  return {
    key,
    score,
    reasons: strongest[0].deviations > 1 ? mentioned.map(({ reason }) => reason()) : ['Nothing stands out'],
  }
}

/** Every utterance that a finished epoch scored, the one whose transcript or alignment is most likely wrong first. */
export function rankUtterances({ job, index }: Pick<Reading, 'job' | 'index'>): Suspect[] {
  const cluesByKey: Clue[][] = []
  for (const stage of job.stages) {
    const epochs = rowsByEpoch(index, stage.name)
    if (epochs.length === 0) continue
    const durations =
      stage.criterion.kind === 'ctc' ? durationClues(index, stage.name, epochs[epochs.length >> 1]) : []
    for (const clues of [costClues(index, stage, epochs), durations])
      for (const clue of clues) (cluesByKey[clue.key] ??= []).push(clue)
  }
  return cluesByKey
    .flatMap((clues, key) => suspectOf(index.names[key], clues))
    .sort((a, b) => b.score - a.score)
}
