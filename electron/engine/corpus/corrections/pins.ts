// Boundaries that the user has pinned, as frames and as changes to an utterance's frame labels.
import { atSpeed, clockOf, type FrameClock, nearestFrame } from '../../schema/frame-clock.ts'
import type { ReaderConfig } from '../../schema/job/reader.ts'
import { type Skipped, skipped } from '../../schema/outcome.ts'
import type { AnyPin } from '../../schema/run/corrections.ts'
import type { UtteranceId } from '../../schema/utterance-id.ts'
import {
  boundariesOf,
  columnOf,
  segmentField,
  segmentWidth,
  spreadOverFrames,
  unmarked,
} from '../labels/alignments.ts'
import { phoneOfUnitName } from '../lattices/cntk-family.ts'

/** Of an utterance's features and labels, on the time axis of its recording. */
export function labelClockOf({ frameShiftMs }: ReaderConfig, { speed }: UtteranceId): FrameClock {
  return atSpeed(clockOf(frameShiftMs / 1000), speed)
}

/** The pins as an aligner takes them. One that is known only by its time says nothing about a new alignment. */
export function framePinsOf(
  pins: readonly AnyPin[],
  clock: FrameClock,
): { frame: number; before: string; after: string }[] {
  return pins
    .flatMap((pin) =>
      'from' in pin ? [] : { frame: nearestFrame(clock, pin.seconds), before: pin.before, after: pin.after },
    )
    .sort((a, b) => a.frame - b.frame)
}

export interface PhoneStart {
  readonly name: string
  readonly firstFrame: number
}

/** The phone that starts where and as the pin wants; -1 if there is none. */
export function phoneHeldBy(pin: AnyPin, phones: readonly PhoneStart[], clock: FrameClock): number {
  const frame = nearestFrame(clock, pin.seconds)
  const index = phones.findIndex(({ firstFrame }) => firstFrame === frame)
  const fits =
    index > 0 &&
    ('from' in pin || (phones[index - 1].name === pin.before && phones[index].name === pin.after))
  return fits ? index : -1
}

/** The phone whose start the pin is about; -1 if there is none. */
function phoneMeantBy(pin: AnyPin, phones: readonly PhoneStart[], clock: FrameClock): number {
  if ('from' in pin) return phoneHeldBy({ ...pin, seconds: pin.from }, phones, clock)
  const meetings = [...phones.keys()].filter(
    (at) => phones[at - 1]?.name === pin.before && phones[at].name === pin.after,
  )
  return meetings[pin.occurrence] ?? -1
}

/** Each phone's first frame and then the total, with the pins in place. Other boundaries give way as far as they must. */
function pinnedStarts(
  phones: readonly PhoneStart[],
  frames: number,
  pins: readonly AnyPin[],
  clock: FrameClock,
): number[] | Skipped {
  const starts = [...phones.map(({ firstFrame }) => firstFrame), frames]
  const fixed = new Set([0, phones.length])
  for (const pin of pins) {
    const phone = phoneMeantBy(pin, phones, clock)
    if (phone >= 0) {
      starts[phone] = nearestFrame(clock, pin.seconds)
      fixed.add(phone)
    } else if (!('from' in pin))
      return skipped({ kind: 'pinWithoutPhones', before: pin.before, after: pin.after })
  }
  for (let phone = 1; phone < phones.length; phone++)
    if (!fixed.has(phone)) starts[phone] = Math.max(starts[phone], starts[phone - 1] + 1)
  for (let phone = phones.length - 1; phone > 0; phone--)
    if (!fixed.has(phone)) starts[phone] = Math.min(starts[phone], starts[phone + 1] - 1)
  return phones.every((_, phone) => starts[phone + 1] > starts[phone])
    ? starts
    : skipped({ kind: 'squeezedPhone' })
}

export interface LabelNames {
  /** Of the units that a record marks. */
  readonly vocabulary: readonly string[]
  readonly classNames: readonly string[]
}

/**
 * A stored alignment with its boundaries pinned. Each phone's states are stretched evenly over its new extent.
 * Without unit marks, each run of one class counts as a phone.
 */
export function pinnedRecord(
  record: Int32Array,
  pins: readonly AnyPin[],
  clock: FrameClock,
  names: LabelNames,
): Int32Array | Skipped {
  const boundaries = boundariesOf(record)
  const [values, units] = [columnOf(record, segmentField.value), columnOf(record, segmentField.unit)]
  const hasMarks = units.some((unit) => unit !== unmarked)
  const segments = [...units.keys()]
  const openers = segments.filter(
    (at) => at === 0 || (hasMarks ? units[at] !== unmarked : values[at] !== values[at - 1]),
  )
  const phones = openers.map((at) => ({
    name: hasMarks ? phoneOfUnitName(names.vocabulary[units[at]] ?? '') : names.classNames[values[at]],
    firstFrame: boundaries[at],
  }))
  // Labels that were aligned under these pins may have other pauses, and so count the occurrences otherwise.
  if (pins.every((pin) => !('from' in pin) && phoneHeldBy(pin, phones, clock) >= 0)) return record
  const total = boundaries[segments.length]
  const starts = pinnedStarts(phones, total, pins, clock)
  if ('reason' in starts) return starts

  const segmentOfFrame = spreadOverFrames(segments, boundaries)
  const result: number[] = []
  phones.forEach(({ firstFrame }, phone) => {
    const frames = starts[phone + 1] - starts[phone]
    const stretch = ((phones.at(phone + 1)?.firstFrame ?? total) - firstFrame) / frames
    // A squeezed phone may lose its first state, so the marks follow the phone and not the segment.
    const marks = [segmentField.unit, segmentField.word].map(
      (field) => record[openers[phone] * segmentWidth + field],
    )
    for (let frame = 0, last = -1; frame < frames; frame++) {
      const segment = segmentOfFrame[firstFrame + Math.floor((frame + 0.5) * stretch)]
      if (segment === last) result[result.length - segmentWidth + segmentField.frames]++
      else result.push(values[segment], 1, ...(frame === 0 ? marks : [unmarked, unmarked]))
      last = segment
    }
  })
  return Int32Array.from(result)
}
