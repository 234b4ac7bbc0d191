import { createContext, type CSSProperties, useContext } from 'react'
import type { TimeWindow } from '../../../electron/protocol/index.ts'
import type { Hover } from '../../drawing/readout.tsx'
import { clamp, fractionOf, type Viewport } from '../../drawing/viewport.ts'

/** What all the tracks of a timeline share. */
export interface TimeAxis {
  /** In seconds. */
  readonly view: Viewport
  /** The view with margins. It changes only now and then while the view scrolls. */
  readonly nearby: Viewport
  /** The width of the tracks, in CSS pixels. */
  readonly width: number
  readonly setHover: (hover: Hover | undefined) => void
  /** Selects a stretch, and plays it if there is sound. */
  readonly hear: (stretch: Viewport) => void
  /** Selects a stretch or, if it is empty, places the cursor. */
  readonly select: (stretch: Viewport) => void
}

export const TimeAxisContext = createContext<TimeAxis | undefined>(undefined)

export function useTimeAxis(): TimeAxis {
  const axis = useContext(TimeAxisContext)
  if (!axis) throw new Error('A track must be inside a timeline.')
  return axis
}

/** Where a stretch lies across tracks that are `width` pixels wide. */
export function placeOf({ start, end }: Viewport, view: Viewport, width: number): CSSProperties {
  const [left, right] = [Math.max(-0.01, fractionOf(start, view)), Math.min(1.01, fractionOf(end, view))]
  return { left: width * left, width: width * (right - left), display: right < left ? 'none' : undefined }
}

const mostPixels = 6000

/** Asks for `stretch` at the scale of the view. */
export function windowOver({ start, end }: Viewport, { view, width }: TimeAxis): TimeWindow {
  const pixels = Math.round((width * devicePixelRatio * (end - start)) / (view.end - view.start))
  return { start, end, pixels: clamp(pixels, 1, mostPixels) }
}
