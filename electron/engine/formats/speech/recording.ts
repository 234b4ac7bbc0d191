import { InputError } from '../../schema/errors.ts'

export interface AudioInfo {
  readonly format: 'wav' | 'flac' | 'sphere'
  readonly sampleRate: number
  readonly channels: number
  /** In each channel. */
  readonly samples: number
}

/** An audio file whose header has been read. */
export interface Recording extends AudioInfo {
  /** Fills `target` from sample `first` with the mean of the channels, on the 16-bit scale. The range must exist. */
  readInto(target: Float32Array, first: number): void
}

const leastRate = 1000
const mostRate = 768_000
const mostChannels = 256

export function requirePlausible(file: string, sampleRate: number, channels: number): void {
  const isWithin = (value: number, least: number, most: number): boolean =>
    Number.isInteger(value) && value >= least && value <= most
  if (isWithin(sampleRate, leastRate, mostRate) && isWithin(channels, 1, mostChannels)) return
  throw new InputError(
    `the header says ${channels} channels at ${sampleRate} Hz; the limits are 1 to ${mostChannels} channels and ` +
      `${leastRate} to ${mostRate} Hz. Is the file damaged?`,
    { file },
  )
}
