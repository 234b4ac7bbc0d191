import { type PointerEvent as ReactPointerEvent, useEffect, useEffectEvent, useState } from 'react'
import { type AxisLimits, clamp, panned, type Viewport, zoomed } from './viewport.ts'

/** A place in an element, as fractions of its width and height from the top left. */
export interface Spot {
  readonly x: number
  readonly y: number
}

export function spotOf(event: { clientX: number; clientY: number }, element: Element): Spot {
  const { left, top, width, height } = element.getBoundingClientRect()
  return { x: clamp((event.clientX - left) / width, 0, 1), y: clamp((event.clientY - top) / height, 0, 1) }
}

interface DragActions {
  readonly onMove: (from: Spot, to: Spot) => void
  readonly onDrop?: (from: Spot, to: Spot) => void
  /** The pointer was released about where it was pressed. */
  readonly onClick?: (at: Spot) => void
}

const slackPixels = 4

/** Follows a press until its release. Spots are within `frame`. */
export function followDrag(
  press: ReactPointerEvent,
  frame: Element,
  { onMove, onDrop, onClick }: DragActions,
): void {
  if (press.button !== 0) return
  const from = spotOf(press, frame)
  const listening = new AbortController()
  let hasMoved = false
  const move = (event: PointerEvent): void => {
    hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > slackPixels
    if (hasMoved) onMove(from, spotOf(event, frame))
  }
  const release = (event: PointerEvent): void => {
    listening.abort()
    if (hasMoved) onDrop?.(from, spotOf(event, frame))
    else onClick?.(from)
  }
  window.addEventListener('pointermove', move, listening)
  window.addEventListener('pointerup', release, listening)
}

/** Ctrl+wheel and pinching zoom; Shift+wheel and sideways scrolling pan. `frame` spans the axis, inside `target`. */
export function useAxisWheel(
  target: HTMLElement | null,
  frame: HTMLElement | null,
  limits: AxisLimits,
  change: (update: (view: Viewport) => Viewport) => void,
): void {
  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (!frame) return
    if (event.ctrlKey || event.metaKey) {
      const anchor = spotOf(event, frame).x
      change((view) => zoomed(view, Math.exp(-clamp(event.deltaY, -50, 50) / 150), anchor, limits))
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      change((view) => panned(view, (event.deltaX || event.deltaY) / frame.clientWidth, limits))
    } else return
    event.preventDefault()
  })
  useEffect(() => {
    const listener = (event: WheelEvent): void => onWheel(event)
    // React's own wheel listener is passive, and so could not stop the page from scrolling too.
    target?.addEventListener('wheel', listener, { passive: false })
    return () => target?.removeEventListener('wheel', listener)
  }, [target])
}

export interface Size {
  readonly width: number
  readonly height: number
}

export function useSize(element: HTMLElement | null): Size {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 })
  useEffect(() => {
    if (!element) return
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.clientHeight }),
    )
    observer.observe(element)
    return () => observer.disconnect()
  }, [element])
  return size
}
