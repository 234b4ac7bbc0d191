import { type ReactNode, useMemo } from 'react'
import type { Annotation, Segment } from '../../electron/protocol/index.ts'
import { formatTime } from '../drawing/format.ts'
import type { ReadoutLines } from '../drawing/readout.tsx'
import { fractionOf, type Viewport } from '../drawing/viewport.ts'
import { placeOf, useTimeAxis } from '../inspector/timeline/time-axis.ts'
import { TrackRow } from '../inspector/timeline/track-row.tsx'
import { BoundaryHandle, hasRoomForHandle } from '../inspector/tracks/boundary-handle.tsx'
import { describeSegment, SegmentBoxes } from '../inspector/tracks/segment-boxes.tsx'
import { hasText, indexAt, pairOf, roomOf } from './edits.ts'

/** A place in an annotation: an interval or a point of one tier. */
export interface Spot {
  readonly tier: number
  readonly index: number
}

export interface BoundaryActions {
  readonly onDrag: (spot: Spot, seconds: number) => void
  readonly onPlace: (spot: Spot, seconds: number, isPinned: boolean) => void
  readonly onRemove: (spot: Spot) => void
}

interface Props extends BoundaryActions {
  readonly id: string
  readonly annotation: Annotation
  readonly tier: number
  /** The index of the chosen interval, if this is the chosen tier. */
  readonly chosen?: number
  readonly onChoose: (seconds: number) => void
}

const height = 34
/** A boundary that is moved by hand lies on a whole millisecond. */
const stepSeconds = 0.001
const snap = (seconds: number): number => Number(seconds.toFixed(3))
/** With more than this in view, handles would be too many to draw and too close to take hold of. */
const mostHandles = 400

/** A tier whose intervals or points can be chosen and moved. */
export function IntervalTrack({
  id,
  annotation,
  tier,
  chosen,
  onChoose,
  onDrag,
  onPlace,
  onRemove,
}: Props): ReactNode {
  const { view, width } = useTimeAxis()
  const own = annotation.tiers[tier]
  const { name, points, intervals } = own
  const segments = useMemo(
    () =>
      intervals
        .filter((interval) => points || hasText(interval))
        .map(({ text, start, end, confidence }): Segment => ({ label: text, start, end, confidence })),
    [intervals, points],
  )
  const [first, last] = [Math.max(points ? 0 : 1, indexAt(own, view.start)), indexAt(own, view.end)]
  const isSparse = last - first < mostHandles
  const inView = isSparse ? Array.from({ length: Math.max(0, last - first + 1) }, (_, at) => first + at) : []
  const isPaired = pairOf(annotation, tier) !== undefined

  function renderHandle(index: number): ReactNode {
    const [spot, { start, text, pinned = false }] = [{ tier, index }, intervals[index]]
    const beside = {
      start: intervals[index - 1]?.start ?? view.start,
      end: intervals[index + 1]?.start ?? view.end,
    }
    if (!hasRoomForHandle(start, beside, view, width)) return null
    return (
      <BoundaryHandle
        key={index}
        label={
          points
            ? `Point ${text}`
            : `Boundary between ${intervals[index - 1].text || 'a pause'} and ${text || 'a pause'}`
        }
        seconds={start}
        between={roomOf(annotation, tier, index)}
        step={stepSeconds}
        snap={snap}
        isPinned={pinned}
        onDrag={(seconds) => onDrag(spot, seconds)}
        onMove={(seconds) => onPlace(spot, seconds, true)}
        onClick={() => (isPaired ? onPlace(spot, start, !pinned) : onChoose(start))}
        onDelete={() => onRemove(spot)}
      />
    )
  }

  function describe(seconds: number): ReadoutLines | undefined {
    const interval = intervals.at(indexAt(own, seconds))
    if (interval && points) return [interval.text || 'No label', `${formatTime(interval.start, 3)} s`]
    return interval && describeSegment({ ...interval, label: interval.text || 'No label' })
  }

  /** A click on a label plays it. A click in a pause, or among points, places the cursor. */
  function stretchAt(seconds: number): Viewport | undefined {
    onChoose(seconds)
    const interval = intervals.at(indexAt(own, seconds))
    return interval && !points && hasText(interval) ? interval : undefined
  }

  const chosenInterval = chosen === undefined ? undefined : intervals.at(chosen)
  return (
    <div className="editable" data-chosen={chosen !== undefined || undefined}>
      <TrackRow id={id} title={name} height={height} describe={describe} stretchAt={stretchAt}>
        {points && isSparse ? (
          inView.map((index) => (
            <span
              key={index}
              className="point"
              style={{ left: width * fractionOf(intervals[index].start, view) }}
            >
              {intervals[index].text}
            </span>
          ))
        ) : (
          <SegmentBoxes segments={segments} level={/phones?$/i.test(name) ? 'phones' : 'words'} />
        )}
        {chosenInterval && <i className="chosen-interval" style={placeOf(chosenInterval, view, width)} />}
        {inView.map(renderHandle)}
      </TrackRow>
    </div>
  )
}
