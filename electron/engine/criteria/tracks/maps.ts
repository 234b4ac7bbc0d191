// Matrices as heat maps. Only the part in view is sent to the window, at no more than a column a pixel.
import type { Matrix } from '../../formats/matrix.ts'
import { frameAt, type FrameClock, secondsAt } from '../../schema/frame-clock.ts'
import type { MapTile, TimeWindow } from '../../schema/view/tracks.ts'
import type { OpenTrack, ScoredUtterance } from './scored-utterance.ts'

/** A map of classes shows those that somewhere reach this share of its peak, and at most this many. */
const leastActivity = 0.03
const mostClassRows = 95

interface Frames {
  readonly first: number
  readonly count: number
  readonly columns: number
}

interface Peaks {
  readonly sizes: Float32Array
  readonly frames: Int32Array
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

/** For each class, its greatest size in `count` frames from `first`, and where that is. */
function peaksOf({ cols, data }: Matrix, first: number, count: number): Peaks {
  const sizes = new Float32Array(cols)
  const frames = new Int32Array(cols)
  for (let frame = first; frame < first + count; frame++) {
    for (let column = 0; column < cols; column++) {
      const size = Math.abs(data[frame * cols + column])
      if (size <= sizes[column]) continue
      sizes[column] = size
      frames[column] = frame
    }
  }
  return { sizes, frames }
}

/** The classes that reach `least`, or else the strongest, in the order of their peaks, so that speech runs up a diagonal. */
function activeClasses({ sizes, frames }: Peaks, least: number, blank: number | undefined): number[] {
  const order = (column: number): number => (column === blank ? -1 : frames[column])
  return [...sizes.keys()]
    .sort((a, b) => sizes[b] - sizes[a])
    .filter((column, rank) => rank === 0 || (rank < mostClassRows && sizes[column] >= least))
    .sort((a, b) => order(a) - order(b))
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
  const whole = peaksOf(matrix, 0, matrix.rows)
  const peak = whole.sizes.reduce((most, size) => Math.max(most, size), 0)
  const least = leastActivity * peak
  // A sentence has more tied states than a map has rows, so then the rows are those of the part in view.
  const isCrowded = whole.sizes.filter((size) => size >= least).length > mostClassRows
  const tileOf = (window: TimeWindow): MapTile => {
    const frames = framesUnder(window, matrix.rows, clock)
    const peaks = isCrowded ? peaksOf(matrix, frames.first, frames.count) : whole
    const classes = activeClasses(peaks, least, tokens?.blank)
    return {
      ...cutTile(matrix, classes, frames, clock),
      rowLabels: classes.map((column) => (column === tokens?.blank ? 'blank' : names[column])),
      range: scale === 'signed' ? [-(peak || 1), peak || 1] : [0, 1],
      rowsInAll: classes.length < matrix.cols ? matrix.cols : undefined,
    }
  }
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
