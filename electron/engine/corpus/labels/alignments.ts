// A stored alignment is a run of segments, four integers each: class (Kaldi: transition-id), frames, and the
// vocabulary numbers of the unit and the word that begin there, or -1.
import type { NamedSegment } from '../corpus-types.ts'

export const segmentWidth = 4
export const segmentField = { value: 0, frames: 1, unit: 2, word: 3 } as const
export const unmarked = -1

/** The segments of the first `frames` frames. */
export function trimAlignment(record: Int32Array, frames: number): Int32Array {
  let end = 0
  let left = frames
  for (; left > 0 && end < record.length; end += segmentWidth) left -= record[end + segmentField.frames]
  if (left >= 0) return record.subarray(0, end)
  const trimmed = record.slice(0, end)
  trimmed[end - segmentWidth + segmentField.frames] += left
  return trimmed
}

export function columnOf(record: Int32Array, field: number): Int32Array {
  const column = new Int32Array(record.length / segmentWidth)
  for (let segment = 0; segment < column.length; segment++)
    column[segment] = record[segment * segmentWidth + field]
  return column
}

/** Each segment's first frame, and then the total. */
export function boundariesOf(record: Int32Array): Int32Array {
  const boundaries = new Int32Array(record.length / segmentWidth + 1)
  for (let segment = 1; segment < boundaries.length; segment++) {
    boundaries[segment] = boundaries[segment - 1] + record[(segment - 1) * segmentWidth + segmentField.frames]
  }
  return boundaries
}

/** Gives each frame its segment's value. `frames` may be left out if `starts` ends with the total. */
export function spreadOverFrames(
  values: ArrayLike<number>,
  starts: ArrayLike<number>,
  frames = starts[values.length],
): Int32Array {
  const spread = new Int32Array(frames)
  for (let segment = 0, frame = 0; segment < values.length; segment++) {
    const end = segment + 1 < values.length ? starts[segment + 1] : frames
    while (frame < end) spread[frame++] = values[segment]
  }
  return spread
}

/** The phones or words: each lasts from its mark to the next. */
export function markedSegments(record: Int32Array, field: number, names: readonly string[]): NamedSegment[] {
  const boundaries = boundariesOf(record)
  const marks = Array.from(columnOf(record, field), (name, segment) => ({
    name,
    firstFrame: boundaries[segment],
  })).filter(({ name }) => name !== unmarked)
  return marks.map(({ name, firstFrame }, mark) => ({
    name: names[name],
    firstFrame,
    frames: (marks.at(mark + 1)?.firstFrame ?? boundaries[boundaries.length - 1]) - firstFrame,
  }))
}

/**
 * The class and first frame of each label. In an MLF every line is one, even beside an equal one. In a Kaldi
 * alignment, which `classOfValue` translates, a label is a run of one class.
 */
export function labelSegmentsOf(
  record: Int32Array,
  classOfValue: Int32Array | null,
): { labels: Int32Array; starts: Int32Array } {
  const values = columnOf(record, segmentField.value)
  const starts = boundariesOf(record).slice(0, -1)
  if (!classOfValue) return { labels: values, starts }
  const classes = values.map((value) => classOfValue[value])
  const opensRun = (_: number, segment: number): boolean => classes[segment] !== classes[segment - 1]
  return { labels: classes.filter(opensRun), starts: starts.filter(opensRun) }
}
