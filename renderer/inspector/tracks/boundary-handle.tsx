import type { KeyboardEvent, PointerEvent, ReactNode } from 'react'
import { followDrag } from '../../drawing/pointer.ts'
import { clamp, fractionOf, positionAt, type Viewport } from '../../drawing/viewport.ts'
import { useTimeAxis } from '../timeline/time-axis.ts'

/** A handle is offered only where its neighbours leave room to take hold of it. */
const roomPixels = 16

export function hasRoomForHandle(seconds: number, between: Viewport, view: Viewport, width: number): boolean {
  const room = (width * (between.end - between.start)) / (view.end - view.start)
  return seconds >= view.start && seconds <= view.end && room >= roomPixels
}

interface Props {
  readonly label: string
  readonly seconds: number
  /** The boundaries before and after it. It stays at least `step` from both. */
  readonly between: Viewport
  /** Seconds that an arrow key moves it by. */
  readonly step: number
  /** The nearest time at which it may lie. */
  readonly snap: (seconds: number) => number
  readonly isPinned: boolean
  readonly onDrag: (seconds: number) => void
  readonly onMove: (seconds: number) => void
  readonly onClick?: () => void
  readonly onDelete: () => void
}

/** A boundary that is moved by dragging it, or with the arrow keys. */
export function BoundaryHandle({
  label,
  seconds,
  between,
  step,
  snap,
  isPinned,
  onDrag,
  onMove,
  onClick,
  onDelete,
}: Props): ReactNode {
  const { view, width } = useTimeAxis()
  const margin = Math.min(step, (between.end - between.start) / 2)
  const allowed = (wanted: number): number =>
    snap(clamp(wanted, between.start + margin, between.end - margin))

  function onPointerDown(press: PointerEvent): void {
    press.stopPropagation()
    followDrag(press, press.currentTarget.parentElement!, {
      onMove: (_from, to) => onDrag(allowed(positionAt(to.x, view))),
      onDrop: (_from, to) => onMove(allowed(positionAt(to.x, view))),
      onClick,
    })
  }
  function onKeyDown({ key }: KeyboardEvent): void {
    const steps = { ArrowLeft: -1, ArrowRight: 1 }[key]
    if (steps) onMove(allowed(seconds + steps * step))
    if (key === 'Delete' || key === 'Backspace') onDelete()
  }
  return (
    <span
      className={isPinned ? 'boundary pinned' : 'boundary'}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuenow={seconds}
      aria-valuemin={between.start}
      aria-valuemax={between.end}
      style={{ left: width * fractionOf(seconds, view) }}
      onPointerDown={onPointerDown}
      onKeyDown={onKeyDown}
    />
  )
}
