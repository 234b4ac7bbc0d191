import { InputError } from '../../schema/errors.ts'
import { type ByteSource, fileIdentity } from '../io/bytes.ts'

export interface AudioInfo {
  readonly format: 'wav' | 'aiff' | 'sphere' | 'flac' | 'mp3' | 'opus' | 'vorbis'
  readonly sampleRate: number
  readonly channels: number
  /** In each channel. */
  readonly samples: number
}

/** An audio file whose header has been read. */
export interface Recording extends AudioInfo {
  /** Fills `target` from sample `first` with one channel, or else their mean, on the 16-bit scale. The range must exist. */
  readInto(target: Float32Array, first: number, channel?: number): void
}

/** Decoded samples, a plane a channel, of which the first is sample `position` of the recording. */
export interface Block {
  readonly planes: readonly (Float32Array | Float64Array)[]
  readonly position: number
}

/** Copies the part of `block` that `target`, which starts at sample `first`, covers. `scale` gives the 16-bit scale. */
export function mixInto(
  target: Float32Array,
  first: number,
  { planes, position }: Block,
  scale: number,
  channel?: number,
): void {
  const [head, ...others] = channel === undefined ? planes : [planes[channel]]
  const share = scale / (1 + others.length)
  const shift = position - first
  const end = Math.min(head.length, target.length - shift)
  for (let index = Math.max(0, -shift); index < end; index++) {
    let sum = head[index]
    for (let other = 0; other < others.length; other++) sum += others[other][index]
    target[index + shift] = sum * share
  }
}

export function damaged({ file }: ByteSource, kind: string, offset: number): InputError {
  return new InputError(`the ${kind} data is truncated or damaged here. Copy or make the file again.`, {
    file,
    offset,
  })
}

/** Keeps the index of the last file, since a long recording is read a segment or a screenful at a time. */
export function keepingLast<Index>(
  scan: (source: ByteSource, start: number) => Index,
): (source: ByteSource, start: number) => Index {
  let last: { identity: string; index: Index } | undefined
  return (source, start) => {
    const identity = fileIdentity(source.file)
    if (last?.identity !== identity) last = { identity, index: scan(source, start) }
    return last.index
  }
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
