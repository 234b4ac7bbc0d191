import { type PointerEvent, type ReactNode, useLayoutEffect, useRef } from 'react'
import { type ColourScale, cssGradient } from '../../drawing/colour-scales.ts'
import { formatFigure, formatTick } from '../../drawing/format.ts'
import { followDrag, type Spot, spotOf } from '../../drawing/pointer.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { positionAt, type Viewport } from '../../drawing/viewport.ts'
import { useTimeAxis } from './time-axis.ts'

interface Props {
  readonly id: string
  readonly title: string
  readonly height: number
  /** What it shows is on its way. */
  readonly isBusy?: boolean
  /** Under the title: a legend or a control. */
  readonly aside?: ReactNode
  /** Names of rows, placed by their fraction of the height from the top. */
  readonly rowLabels?: readonly { readonly label: string; readonly at: number }[]
  /** `down` is the pointer's fraction of the height from the top. */
  readonly describe?: (seconds: number, down: number) => ReadoutLines | undefined
  /** What a click there plays. Without it, a click places the cursor. */
  readonly stretchAt?: (seconds: number, down: number) => Viewport | undefined
  readonly children: ReactNode
}

/** A row of the timeline: a heading, and a body on the time axis. */
export function TrackRow({
  id,
  title,
  height,
  isBusy,
  aside,
  rowLabels,
  describe,
  stretchAt,
  children,
}: Props): ReactNode {
  const { view, setHover, select, hear } = useTimeAxis()
  const secondsAt = (spot: Spot): number => positionAt(spot.x, view)

  function onPointerMove(event: PointerEvent): void {
    const spot = spotOf(event, event.currentTarget)
    const lines = event.buttons === 0 ? describe?.(secondsAt(spot), spot.y) : undefined
    setHover(lines && { clientX: event.clientX, clientY: event.clientY, lines })
  }

  function onPointerDown(press: PointerEvent): void {
    followDrag(press, press.currentTarget, {
      onMove(from, to) {
        const [start, end] = [secondsAt(from), secondsAt(to)].sort((a, b) => a - b)
        select({ start, end })
      },
      onClick(at) {
        const stretch = stretchAt?.(secondsAt(at), at.y)
        if (stretch) hear(stretch)
        else select({ start: secondsAt(at), end: secondsAt(at) })
      },
    })
  }

  return (
    <div className="track" role="group" aria-label={title} aria-busy={isBusy} data-track={id}>
      <div className="track-head">
        <span className="track-title" title={title}>
          {title}
        </span>
        {aside}
        {rowLabels?.map(({ label, at }) => (
          <span key={at} className="row-label clipped" style={{ top: at * height }} aria-hidden>
            {label}
          </span>
        ))}
      </div>
      <div
        className="track-body"
        style={{ height }}
        onPointerMove={onPointerMove}
        onPointerDown={onPointerDown}
        onPointerLeave={() => setHover(undefined)}
      >
        {children}
      </div>
    </div>
  )
}

/** Draws in CSS pixels, with the origin at the top left. */
export type Paint = (context: CanvasRenderingContext2D, width: number, height: number) => void

/** Repaints whenever `paint` is a new function. */
export function TrackCanvas({ height, paint }: { height: number; paint: Paint }): ReactNode {
  const { width } = useTimeAxis()
  const canvas = useRef<HTMLCanvasElement>(null)
  useLayoutEffect(() => {
    const context = canvas.current?.getContext('2d')
    if (!context) return
    context.reset()
    context.scale(devicePixelRatio, devicePixelRatio)
    paint(context, width, height)
  }, [paint, width, height])
  return (
    <canvas
      ref={canvas}
      width={width * devicePixelRatio}
      height={height * devicePixelRatio}
      style={{ width, height }}
    />
  )
}

export function ScaleLegend({
  scale,
  range,
}: {
  scale: ColourScale
  range: readonly [number, number]
}): ReactNode {
  const [low, high] = range.map((end) => (Number.isInteger(end) ? formatTick(end) : formatFigure(end, 2)))
  return (
    <span className="scale-legend" role="img" aria-label={`Colours from ${low} to ${high}`}>
      <i style={{ background: cssGradient(scale) }} />
      <span>{low}</span>
      <span>{high}</span>
    </span>
  )
}
