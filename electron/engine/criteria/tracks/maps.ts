// Matrices as heat maps. Only the part in view is sent to the window, at no more than a column a pixel.
import type { Matrix } from '../../formats/matrix.ts'
import { frameAt, type FrameClock, secondsAt } from '../../schema/frame-clock.ts'
import type { MapTile, TimeWindow } from '../../schema/view/tracks.ts'
import type { OpenTrack, ScoredUtterance } from './scored-utterance.ts'

/** A map of classes shows those that somewhere reach this share of its peak, and at most this many. */
const leastActivity = 0.03
const mostClassRows = 48

interface Frames {
  readonly first: number
  readonly count: number
  readonly columns: number
}

/** The frames that a window touches, out of `frames` in all. */
export function framesUnder({ start, end, pixels }: TimeWindow, frames: number, clock: FrameClock): Frames {
  const within = (frame: number): number => Math.max(0, Math.min(frames, frame))
  const first = within(frameAt(clock, start))
  const count = Math.max(0, within(frameAt(clock, end) + 1) - first)
  return { first, count, columns: Math.min(count, pixels) }
}

/** [columns, classes.length]: of the frames under each column, the value furthest from `centre`. */
function pooled(
  { cols, data }: Matrix,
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

/** `classes` are the columns of `matrix` that become the rows of the tile. */
export function cutTile(
  matrix: Matrix,
  classes: readonly number[],
  frames: Frames,
  clock: FrameClock,
  centre = 0,
): Omit<MapTile, 'rowLabels' | 'range'> {
  return {
    start: secondsAt(clock, frames.first),
    end: secondsAt(clock, frames.first + frames.count),
    columns: frames.columns,
    values: pooled(matrix, classes, frames, centre),
    exact: frames.columns === frames.count,
  }
}

export function featureMap(features: Matrix, clock: FrameClock): OpenTrack {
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
  return {
    kind: 'map',
    id: 'features',
    title: 'Features',
    scale: 'feature',
    tileOf: (window) => ({
      ...cutTile(features, dimensions, framesUnder(window, features.rows, clock), clock, middle),
      rowLabels,
      range: [low, high],
    }),
  }
}

/** The classes that matter in this utterance, in the order of their peaks, so that speech runs up a diagonal. */
function activeClasses(
  { rows, cols, data }: Matrix,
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

type Scale = 'probability' | 'signed'

/** Any [frames, classes] matrix as a track. Without the matrix there is none. */
export function classMap(
  { classes: { names, tokens }, clock }: ScoredUtterance,
  {
    id,
    title,
    scale = 'probability',
  }: { readonly id: string; readonly title: string; readonly scale?: Scale },
  matrix: Matrix | undefined,
): OpenTrack | undefined {
  if (!matrix) return undefined
  const { classes, peak } = activeClasses(matrix, tokens?.blank)
  const rowLabels = classes.map((column) => (column === tokens?.blank ? 'blank' : names[column]))
  const tileOf = (window: TimeWindow): MapTile => ({
    ...cutTile(matrix, classes, framesUnder(window, matrix.rows, clock), clock),
    rowLabels,
    range: scale === 'signed' ? [-(peak || 1), peak || 1] : [0, 1],
    rowsInAll: classes.length < matrix.cols ? matrix.cols : undefined,
  })
  return { kind: 'map', id, title, scale, tileOf }
}

export function posteriorsMap(utterance: ScoredUtterance): OpenTrack | undefined {
  return classMap(utterance, { id: 'posteriors', title: 'Posteriors' }, utterance.posteriors)
}

/** The objective's gradient by the scores: a positive value pushes its class up. */
export function errorMap(utterance: ScoredUtterance): OpenTrack | undefined {
  const ofLoss = utterance.score?.gradient
  const signal = ofLoss && { ...ofLoss, data: Float32Array.from(ofLoss.data, (value) => -value) }
  return classMap(utterance, { id: 'error', title: 'Error signal', scale: 'signed' }, signal)
}
