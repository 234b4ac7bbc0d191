import { type Command, InvalidArgumentError, Option } from 'commander'
import {
  type ScoredFile,
  scoreFiles,
  type ScoreReport,
  type ScoreRequest,
} from '../../../engine/diagnosis/scores/score-files.ts'
import type { Scored } from '../../../engine/schema/outcome.ts'
import { withDevice } from '../../device.ts'
import { addComputeCommand, type ComputeOptions, type OutputOptions, positiveNumber } from '../../options.ts'
import { formatTable, printResult, warn } from '../../output.ts'
import { scoreValues, type StoredScores } from '../../../engine/schema/run/stored-scores.ts'

export interface ScoreOptions extends ComputeOptions, Partial<Pick<StoredScores, 'values' | 'frameSeconds'>> {
  readonly scores: string
  readonly audio?: string
  readonly out?: string
}

export function addScoresCommand(
  parent: Command,
  name: string,
  description: string,
  scores: string,
): Command {
  return addComputeCommand(parent, name, description)
    .requiredOption(
      '--scores <file>',
      `${scores}: an npy, HTK or Kaldi matrix, a list or archive of them, an npz, or a folder of npy files`,
    )
    .addOption(
      new Option(
        '--values <kind>',
        'what the scores are (default: probabilities if each frame sums to 1)',
      ).choices(scoreValues),
    )
    .option(
      '--out <folder>',
      'write <key>.gamma.npy and <key>.path.npy there, as a folder that the window can open',
    )
    .option('--audio <path>', 'the recording, or a corpus, for the window to play')
    .option(
      '--frame-seconds <seconds>',
      'from one row of scores to the next (default: what the recordings’ lengths give)',
      positiveNumber,
    )
}

/** Whole numbers, apart by spaces, commas or colons. */
export function integerList(text: string): number[] {
  return text
    .split(/[\s,:]+/)
    .filter(Boolean)
    .map((field) => {
      if (!/^-?\d{1,9}$/.test(field))
        throw new InvalidArgumentError(`Expected whole numbers, but found "${field}".`)
      return Number(field)
    })
}

/** The fields to show for a scored utterance. */
type FiguresOf = (scored: ScoredFile & Scored) => Record<string, number | undefined>

export async function scoreAndPrint(
  options: ScoreOptions,
  request: ScoreRequest,
  figuresOf: FiguresOf,
): Promise<void> {
  const report = await withDevice(options, (device) =>
    scoreFiles(device, {
      ...request,
      audio: options.audio,
      out: options.out,
      values: options.values,
      frameSeconds: options.frameSeconds,
    }),
  )
  printScores(options, report, figuresOf)
}

export function printScores(
  options: OutputOptions,
  { results, notes }: ScoreReport,
  figuresOf: FiguresOf,
): void {
  for (const note of notes) warn(note)
  const figures = results.map((result) => (result.status === 'scored' ? figuresOf(result) : {}))
  const utterances = results.map((result, index) => {
    const { key, frames, status } = result
    return {
      key,
      frames,
      status,
      reason: result.status === 'skipped' ? result.reason : undefined,
      ...figures[index],
    }
  })
  printResult(options, { utterances, notes }, () => {
    const names = [
      ...new Set(figures.flatMap((each) => Object.keys(each).filter((name) => each[name] !== undefined))),
    ]
    const cell = (value?: number): string => (value === undefined ? '' : String(Number(value.toFixed(6))))
    const rows = utterances.map(({ key, frames, reason }, index) => [
      key,
      String(frames),
      ...names.map((name) => cell(figures[index][name])),
      reason ? `skipped: ${reason}` : '',
    ])
    return formatTable(['key', 'frames', ...names, ''], rows)
  })
}
