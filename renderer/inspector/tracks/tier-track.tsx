import { type ReactNode, useMemo, useState } from 'react'
import {
  type FrameClock,
  nearestFrame,
  secondsAt,
  secondsPerFrame,
  type Segment,
  type TierTrack,
} from '../../../electron/protocol/index.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { useTimeAxis } from '../timeline/time-axis.ts'
import { TrackRow } from '../timeline/track-row.tsx'
import { BoundaryHandle, hasRoomForHandle } from './boundary-handle.tsx'
import { describeSegment, SegmentBoxes } from './segment-boxes.tsx'

/** Lets the user pin a tier's boundaries to frames of `clock`. */
export interface Pinning {
  readonly clock: FrameClock
  /** Of the boundary before `segments[index]`. Without `seconds`, its pin is taken out. */
  readonly onPin: (segments: readonly Segment[], index: number, seconds?: number) => void
}

const heights = { words: 28, phones: 24, letters: 24, states: 22 }

export function TierView({ track, pinning }: { track: TierTrack; pinning?: Pinning }): ReactNode {
  const { view, width } = useTimeAxis()
  // A moved boundary is drawn where the hand left it, until the engine answers with a new track.
  const [moved, setMoved] = useState<{ of: TierTrack; index: number; seconds: number }>()
  const segments = useMemo(() => {
    if (moved?.of !== track) return track.segments
    const { index, seconds } = moved
    return track.segments
      .with(index - 1, { ...track.segments[index - 1], end: seconds })
      .with(index, { ...track.segments[index], start: seconds })
  }, [track, moved])
  const segmentAt = (seconds: number): Segment | undefined =>
    segments.find(({ start, end }) => start <= seconds && seconds < end)

  function renderHandle(index: number, { clock, onPin }: Pinning): ReactNode {
    const [before, after] = [segments[index - 1], segments[index]]
    const between = { start: before.start, end: after.end }
    if (!hasRoomForHandle(after.start, between, view, width)) return null
    const onDrag = (seconds: number): void => setMoved({ of: track, index, seconds })
    return (
      <BoundaryHandle
        key={index}
        label={`Boundary between ${before.label} and ${after.label}`}
        seconds={after.start}
        between={between}
        step={secondsPerFrame(clock)}
        snap={(seconds) => secondsAt(clock, nearestFrame(clock, seconds))}
        isPinned={after.pin !== undefined}
        onDrag={onDrag}
        onMove={(seconds) => {
          onDrag(seconds)
          onPin(track.segments, index, seconds)
        }}
        onDelete={() => after.pin && onPin(track.segments, index)}
      />
    )
  }

  function describe(seconds: number): ReadoutLines | undefined {
    const segment = segmentAt(seconds)
    const other = track.source === 'recognised' ? 'the reference' : 'the model’s own choice'
    return segment && [...describeSegment(segment), ...(segment.disputed ? [`Differs from ${other}`] : [])]
  }
  return (
    <TrackRow
      id={track.id}
      title={track.title}
      height={heights[track.level]}
      describe={describe}
      stretchAt={segmentAt}
    >
      <SegmentBoxes segments={segments} level={track.level} />
      {pinning && segments.map((_, index) => index > 0 && renderHandle(index, pinning))}
    </TrackRow>
  )
}
