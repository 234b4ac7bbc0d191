// What the times of a label file count. HTK says 100 ns, but CNTK also writes frames, Julius and Audacity seconds,
// and TIMIT samples. One unit holds for a whole file.
import { standardClock } from '../../schema/frame-clock.ts'
import type { TimeUnit } from '../../schema/text-forms.ts'

export const ticksPerSecond = 1e7
/** A frame in HTK's ticks of 100 ns, unless the user says otherwise. */
export const standardPeriod = standardClock.shiftSeconds * ticksPerSecond
const standardSampleRate = 16_000

export interface TimeOptions {
  /** The length of a frame in units of 100 ns. Default 100000. */
  readonly period?: number
  /** By default, told from the lengths of the segments. */
  readonly timeUnit?: TimeUnit
  /** For times in samples. Default 16000. */
  readonly sampleRate?: number
  /** Hears of a unit that was not given and is not HTK's own. */
  readonly note?: (text: string) => void
}

export type Times = readonly { readonly start: number; readonly end: number }[]

function likelyUnit(times: Times, mayBeSamples: boolean): TimeUnit {
  const lengths = times.map(({ start, end }) => end - start).filter((length) => length > 0)
  const median = lengths.toSorted((a, b) => a - b)[lengths.length >> 1]
  // In ticks, every real segment is over 1 ms, and some last a frame. In frames, none lasts 1,000 s.
  if (lengths.every((length) => length >= 10_000) || lengths.some((length) => length >= standardPeriod - 1))
    return '100ns'
  if (times.some(({ end }) => !Number.isInteger(end))) return 'seconds'
  return mayBeSamples && median >= 300 ? 'samples' : 'frames'
}

/** How many of the file's units make a frame. `kind` is `timit` for `.phn` and `.wrd` files. */
export function unitsPerFrame(
  file: string,
  kind: 'mlf' | 'lab' | 'timit',
  times: Times,
  options: TimeOptions,
): number {
  const { period = standardPeriod, sampleRate = standardSampleRate, timeUnit, note } = options
  const likely = likelyUnit(times, kind !== 'mlf')
  const unit = timeUnit ?? (kind === 'timit' && likely !== 'seconds' ? 'samples' : likely)
  if (!timeUnit && unit !== '100ns') {
    const words = {
      frames: `frames of ${period / 1e4} ms`,
      samples: `samples at ${sampleRate} Hz`,
      seconds: 'seconds',
      ms: 'ms',
    }
    note?.(`${file}: its times were taken as ${words[unit]}.`)
  }
  const perSecond = { '100ns': ticksPerSecond, seconds: 1, ms: 1000, samples: sampleRate }
  return unit === 'frames' ? 1 : (period * perSecond[unit]) / ticksPerSecond
}
