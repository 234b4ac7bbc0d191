import { type Command, InvalidArgumentError } from 'commander'
import {
  type ScoredFile,
  scoreFiles,
  type ScoreRequest,
} from '../../../engine/diagnosis/scores/score-files.ts'
import type { Scored } from '../../../engine/schema/outcome.ts'
import { withDevice } from '../../device.ts'
import { addComputeCommand, type ComputeOptions } from '../../options.ts'
import { formatTable, printResult } from '../../output.ts'

export interface ScoreOptions extends ComputeOptions {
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
    .requiredOption('--scores <file>', `${scores}: a matrix, list or archive in HTK, Kaldi or npy form`)
    .option(
      '--out <folder>',
      'write <key>.gamma.npy and <key>.path.npy there, as a folder that the window can open',
    )
    .option('--audio <path>', 'the recording, or a data folder, for the window to play')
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

/** Scores and prints. `figuresOf` gives the fields to show for a scored utterance. */
export async function scoreAndPrint(
  options: ScoreOptions,
  request: ScoreRequest,
  figuresOf: (scored: ScoredFile & Scored) => Record<string, number | undefined>,
): Promise<void> {
  const results = await withDevice(options, (device) =>
    scoreFiles(device, { ...request, audio: options.audio, out: options.out }),
  )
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
  printResult(options, { utterances }, () => {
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
