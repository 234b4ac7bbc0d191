// Matrices as heat maps. Only the part in view is sent to the window, at no more than a column a pixel.
import type { Evidence, FrameMatrix } from '../../schema/view/evidence.ts'
import type { MapKind, MapTile, TimeWindow } from '../../schema/view/inspection.ts'
import { runsOf } from './spans.ts'

export type TileMaker = (window: TimeWindow) => MapTile

/** A map of classes shows those that somewhere reach this share of its peak, and at most this many. */
const leastActivity = 0.03
const mostClassRows = 48
const mostTrellisRows = 400

interface Frames {
  readonly first: number
  readonly count: number
  readonly columns: number
}

function framesIn({ start, end, pixels }: TimeWindow, frames: number, frameSeconds: number): Frames {
  const first = Math.min(frames, Math.floor(start / frameSeconds))
  const count = Math.max(0, Math.min(frames, Math.ceil(end / frameSeconds)) - first)
  return { first, count, columns: Math.min(count, pixels) }
}

/** [columns, classes.length]: of the frames under each column, the value furthest from `centre`. */
function pooled(
  { cols, data }: FrameMatrix,
  classes: readonly number[],
  { first, count, columns }: Frames,
  centre: number,
): Float32Array {
  const values = new Float32Array(columns * classes.length).fill(centre)
  for (let frame = 0; frame < count; frame++) {
    const [from, to] = [(first + frame) * cols, Math.floor((frame * columns) / count) * classes.length]
    for (let row = 0; row < classes.length; row++) {
      const value = data[from + classes[row]]
      if (Math.abs(value - centre) > Math.abs(values[to + row] - centre)) values[to + row] = value
    }
  }
  return values
}

function tileOf(
  matrix: FrameMatrix,
  classes: readonly number[],
  frames: Frames,
  frameSeconds: number,
  centre = 0,
): Omit<MapTile, 'rowLabels' | 'range'> {
  return {
    start: frames.first * frameSeconds,
    end: (frames.first + frames.count) * frameSeconds,
    columns: frames.columns,
    values: pooled(matrix, classes, frames, centre),
    exact: frames.columns === frames.count,
  }
}

function featureMap(features: FrameMatrix, frameSeconds: number): TileMaker {
  // The scale leaves out the extreme 1% at each end, found in an even sample.
  const samples = Math.min(features.data.length, 20_011)
  const sorted = Float32Array.from(
    { length: samples },
    (_, index) => features.data[Math.floor((index * features.data.length) / samples)],
  )
    .filter(Number.isFinite)
    .sort()
  const [low, middle, high] = [0.01, 0.5, 0.99].map((share) => sorted[Math.floor(share * sorted.length)] ?? 0)
  const dimensions = Array.from({ length: features.cols }, (_, dimension) => dimension)
  const rowLabels = dimensions.map((dimension) => `dim ${dimension}`)
  return (window) => ({
    ...tileOf(features, dimensions, framesIn(window, features.rows, frameSeconds), frameSeconds, middle),
    rowLabels,
    range: [low, high],
  })
}

/** The classes that matter in this utterance, in the order of their peaks, so that speech runs up a diagonal. */
function activeClasses(
  { rows, cols, data }: FrameMatrix,
  blank: number | undefined,
): { classes: number[]; peak: number } {
  const peaks = new Float32Array(cols)
  const peakFrames = new Int32Array(cols)
  for (let frame = 0; frame < rows; frame++) {
    for (let column = 0; column < cols; column++) {
      const size = Math.abs(data[frame * cols + column])
      if (size <= peaks[column]) continue
      peaks[column] = size
      peakFrames[column] = frame
    }
  }
  const strongest = [...peaks.keys()].sort((a, b) => peaks[b] - peaks[a])
  const peak = peaks[strongest[0]]
  const active = strongest.filter((column) => peaks[column] >= leastActivity * peak).slice(0, mostClassRows)
  const order = (column: number): number => (column === blank ? -1 : peakFrames[column])
  return { classes: active.sort((a, b) => order(a) - order(b)), peak }
}

function classMap(
  matrix: FrameMatrix,
  { classes: { names, blank }, frameSeconds }: Evidence,
  isSigned: boolean,
): TileMaker {
  const { classes, peak } = activeClasses(matrix, blank)
  const rowLabels = classes.map((column) => (column === blank ? 'blank' : names[column]))
  return (window) => ({
    ...tileOf(matrix, classes, framesIn(window, matrix.rows, frameSeconds), frameSeconds),
    rowLabels,
    range: isSigned ? [-(peak || 1), peak || 1] : [0, 1],
    rowsInAll: classes.length < matrix.cols ? matrix.cols : undefined,
  })
}

/** A row for each target in turn, holding its posteriors, with the best path climbing through them. */
function trellisMap(
  posteriors: FrameMatrix,
  targets: Int32Array,
  path: Int32Array,
  evidence: Evidence,
): TileMaker {
  const { classes, frameSeconds, reference } = evidence
  const reached = new Int32Array(path.length)
  let target = -1
  for (const { value, start, end } of runsOf(path))
    reached.fill(value === classes.blank ? target : ++target, start, end)

  return (window) => {
    const frames = framesIn(window, path.length, frameSeconds)
    const lowest = Math.max(0, (reached[frames.first] ?? 0) - 1)
    const highest = Math.min(targets.length - 1, (reached[frames.first + frames.count - 1] ?? 0) + 1)
    // Far out, a row stands for several targets; the path still shows, which is all that can be seen from there.
    const every = Math.ceil((highest - lowest + 1) / mostTrellisRows)
    const shown = Array.from(
      { length: Math.floor((highest - lowest) / every) + 1 },
      (_, row) => lowest + row * every,
    )
    const reachedAt = (column: number): number =>
      reached[frames.first + Math.floor((column * frames.count) / frames.columns)]
    const deadlines = reference.lastAllowedFrames
    return {
      ...tileOf(
        posteriors,
        shown.map((target) => targets[target]),
        frames,
        frameSeconds,
      ),
      rowLabels: shown.map((target) => classes.names[targets[target]]),
      range: [0, 1],
      pathRows: new Int32Array(frames.columns).map((_, column) =>
        Math.floor((reachedAt(column) - lowest) / every),
      ),
      rowDeadlines: deadlines && Float32Array.from(shown, (target) => (deadlines[target] + 1) * frameSeconds),
    }
  }
}

/** The maps that the evidence has. `path` is the alignment on show. */
export function heatMapsOf(
  evidence: Evidence,
  path: Int32Array | undefined,
): Partial<Record<MapKind, TileMaker>> {
  const { features, posteriors, occupancy, errorSignal, reference, criterion } = evidence
  const maps: Partial<Record<MapKind, TileMaker>> = {}
  if (features) maps.features = featureMap(features, evidence.featureSeconds)
  if (posteriors) maps.posteriors = classMap(posteriors, evidence, false)
  if (occupancy) maps.occupancy = classMap(occupancy, evidence, false)
  if (errorSignal) maps.error = classMap(errorSignal, evidence, true)
  if (criterion.kind === 'ctc' && posteriors && reference.targets?.length && path) {
    maps.trellis = trellisMap(posteriors, reference.targets, path, evidence)
  }
  return maps
}
