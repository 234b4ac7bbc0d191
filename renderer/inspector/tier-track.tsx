import { type KeyboardEvent, type PointerEvent, type ReactNode, useMemo, useState } from 'react'
import {
  type BoundaryMove,
  isSameTime,
  movedTime,
  type Segment,
  type Tier,
} from '../../electron/protocol/index.ts'
import { formatPercent, formatTime } from '../drawing/format.ts'
import { followDrag } from '../drawing/pointer.ts'
import type { ReadoutLines } from '../drawing/readout.tsx'
import { clamp, fractionOf, positionAt } from '../drawing/viewport.ts'
import { type Box, boxesIn, tierName, tierTitle } from './segments.ts'
import { useTimeAxis } from './timeline-context.ts'
import { Track } from './track.tsx'

export interface BoundaryEditing {
  readonly moves?: readonly BoundaryMove[]
  readonly onChange: (moves: BoundaryMove[]) => void
}

const heights = { words: 28, phones: 24, letters: 24, states: 22 }
/** Handles are offered only where there is room to take hold of one. */
const handleRoomPixels = 8

const noMoves: readonly BoundaryMove[] = []

function withMove(moves: readonly BoundaryMove[], move: BoundaryMove): BoundaryMove[] {
  const others = moves.filter(({ from }) => !isSameTime(from, move.from))
  return isSameTime(move.from, move.to) ? others : [...others, move]
}

function describeSegment({ label, start, end, confidence, disputed }: Segment, tier: Tier): ReadoutLines {
  const other = tier.source === 'recognised' ? 'the reference' : 'the model’s own choice'
  return [
    label,
    `${formatTime(start, 2)} to ${formatTime(end, 2)} s, ${Math.round(1000 * (end - start))} ms`,
    ...(confidence === undefined ? [] : [`Confidence ${formatPercent(confidence)}`]),
    ...(disputed ? [`Differs from ${other}`] : []),
  ]
}

export function TierTrack({ tier, editing }: { tier: Tier; editing?: BoundaryEditing }): ReactNode {
  const { view, nearby, width, inspection } = useTimeAxis()
  const [dragged, setDragged] = useState<BoundaryMove>()
  const isMovable = tier.source === 'reference' && tier.level !== 'states'
  const saved = (isMovable ? editing?.moves : undefined) ?? noMoves
  const segments = useMemo(() => {
    const moves = dragged ? withMove(saved, dragged) : saved
    const moved = (segment: Segment): Segment => ({
      ...segment,
      start: movedTime(segment.start, moves),
      end: movedTime(segment.end, moves),
    })
    return moves.length === 0 ? tier.segments : tier.segments.map(moved)
  }, [tier, saved, dragged])
  const { start, end } = nearby
  const nearbyWidth = Math.round((width * (end - start)) / (view.end - view.start))
  const boxes = useMemo(
    () => boxesIn(segments, { start, end }, nearbyWidth),
    [segments, start, end, nearbyWidth],
  )
  const xOf = (seconds: number): number => width * fractionOf(seconds, view)
  const segmentAt = (seconds: number): Segment | undefined =>
    segments.find(({ start, end }) => start <= seconds && seconds < end)

  function renderBox({ label, start, end, confidence, disputed, count }: Box): ReactNode {
    const left = Math.max(xOf(start), -2)
    const boxWidth = Math.min(xOf(end), width + 2) - left
    return (
      <span
        key={start}
        className={`segment ${tier.level}${count > 1 ? ' crowd' : ''}`}
        data-disputed={disputed || undefined}
        style={{ left, width: Math.max(1, boxWidth - 1) }}
      >
        <span
          className={
            boxWidth < 7 || (tier.level === 'states' && boxWidth < 5 * label.length) ? 'unseen' : undefined
          }
        >
          {label}
        </span>
        {confidence !== undefined && count === 1 && <i style={{ width: formatPercent(confidence) }} />}
      </span>
    )
  }

  /** The handle of the boundary before a segment. It moves by whole frames, and leaves both neighbours at least one. */
  function renderHandle(index: number, { onChange }: BoundaryEditing): ReactNode {
    const [before, after] = [segments[index - 1], segments[index]]
    const x = xOf(after.start)
    if (x < 0 || x > width || xOf(after.end) - xOf(before.start) < 2 * handleRoomPixels) return null
    const { frameSeconds } = inspection
    const moveTo = (seconds: number): BoundaryMove => {
      const inside = clamp(seconds, before.start + frameSeconds, after.end - frameSeconds)
      const [from, to] = [tier.segments[index].start, Math.round(inside / frameSeconds) * frameSeconds]
      return { from: Number(from.toFixed(6)), to: Number(to.toFixed(6)) }
    }
    const onPointerDown = (press: PointerEvent): void => {
      press.stopPropagation()
      followDrag(press, press.currentTarget.parentElement!, {
        onMove: (_from, to) => setDragged(moveTo(positionAt(to.x, view))),
        onDrop(_from, to) {
          setDragged(undefined)
          onChange(withMove(saved, moveTo(positionAt(to.x, view))))
        },
      })
    }
    const onKeyDown = ({ key }: KeyboardEvent): void => {
      const frames = { ArrowLeft: -1, ArrowRight: 1 }[key]
      if (frames) onChange(withMove(saved, moveTo(after.start + frames * frameSeconds)))
    }
    return (
      <span
        key={index}
        className={isSameTime(after.start, tier.segments[index].start) ? 'boundary' : 'boundary moved'}
        role="slider"
        tabIndex={0}
        aria-label={`Boundary between ${before.label} and ${after.label}`}
        aria-valuenow={after.start}
        aria-valuemin={before.start}
        aria-valuemax={after.end}
        style={{ left: x }}
        onPointerDown={onPointerDown}
        onKeyDown={onKeyDown}
      />
    )
  }

  const describe = (seconds: number): ReadoutLines | undefined => {
    const segment = segmentAt(seconds)
    return segment && describeSegment(segment, tier)
  }
  return (
    <Track
      name={tierName(tier)}
      title={tierTitle(tier)}
      height={heights[tier.level]}
      describe={describe}
      stretchAt={segmentAt}
    >
      {boxes.filter(({ start, end }) => end > view.start && start < view.end).map(renderBox)}
      {editing &&
        isMovable &&
        tier.level === 'phones' &&
        segments.map((_, index) => index > 0 && renderHandle(index, editing))}
    </Track>
  )
}
