import { type PointerEvent, type ReactNode, useMemo, useState } from 'react'
import { Chart, chartMargins } from '../../drawing/chart.tsx'
import { followDrag, type Spot, spotOf, useAxisWheel, useSize } from '../../drawing/pointer.ts'
import { type Hover, Readout, type ReadoutLines } from '../../drawing/readout.tsx'
import { around, type AxisLimits, fractionOf, type Viewport } from '../../drawing/viewport.ts'
import { usePalette } from '../../platform/theme.ts'
import { layOutPlot, type PlotContent, plotOption } from './plot-option.ts'

interface Props {
  readonly content: PlotContent
  readonly label: string
  readonly view: Viewport
  readonly limits: AxisLimits
  readonly onViewChange: (update: (view: Viewport) => Viewport) => void
  readonly describe: (record: number) => ReadoutLines
  readonly onOpen: (record: number) => void
  readonly onBrush: (records: readonly number[]) => void
}

const reachPixels = 12

function boxOf(a: Spot, b: Spot): { left: number; top: number; width: number; height: number } {
  return {
    left: Math.min(a.x, b.x),
    top: Math.min(a.y, b.y),
    width: Math.abs(a.x - b.x),
    height: Math.abs(a.y - b.y),
  }
}

/** The chart, and over it the area that takes clicks, drags and the wheel. */
export function PlotSurface({
  content,
  label,
  view,
  limits,
  onViewChange,
  describe,
  onOpen,
  onBrush,
}: Props): ReactNode {
  const palette = usePalette()
  const [area, setArea] = useState<HTMLDivElement | null>(null)
  const [hover, setHover] = useState<Hover & { record: number }>()
  const [brush, setBrush] = useState<ReturnType<typeof boxOf>>()
  const size = useSize(area)
  const { start, end } = around(view, limits.length)
  const nearbyWidth = Math.round((size.width * (end - start)) / (view.end - view.start))
  const layout = useMemo(
    () => layOutPlot(content, { start, end }, { width: nearbyWidth, height: size.height }, palette),
    [content, start, end, nearbyWidth, size.height, palette],
  )
  const option = useMemo(
    () => plotOption(layout, view, size.width, palette, content.firstEpoch),
    [layout, view, size.width, palette, content.firstEpoch],
  )
  useAxisWheel(area, area, limits, onViewChange)

  const { x, y } = content.utterances
  const spotOfRecord = (record: number): Spot => ({
    x: fractionOf(x[record], view),
    y: 1 - fractionOf(y[record], layout.heights.range),
  })

  function nearest(to: Spot): number | undefined {
    let [best, bestDistance] = [-1, reachPixels]
    for (const record of layout.drawn) {
      const spot = spotOfRecord(record)
      const distance = Math.hypot((spot.x - to.x) * size.width, (spot.y - to.y) * size.height)
      if (distance < bestDistance) [best, bestDistance] = [record, distance]
    }
    return best < 0 ? undefined : best
  }

  function recordsIn({ left, top, width, height }: ReturnType<typeof boxOf>): number[] {
    const inside: number[] = []
    for (let record = 0; record < x.length; record++) {
      const spot = spotOfRecord(record)
      if (spot.x >= left && spot.x <= left + width && spot.y >= top && spot.y <= top + height)
        inside.push(record)
    }
    return inside
  }

  function onPointerMove({ clientX, clientY, buttons, currentTarget }: PointerEvent): void {
    const record = buttons === 0 ? nearest(spotOf({ clientX, clientY }, currentTarget)) : undefined
    setHover(record === undefined ? undefined : { clientX, clientY, record, lines: describe(record) })
  }

  function onPointerDown(press: PointerEvent): void {
    followDrag(press, press.currentTarget, {
      onMove: (from, to) => setBrush(boxOf(from, to)),
      onDrop(from, to) {
        setBrush(undefined)
        onBrush(recordsIn(boxOf(from, to)))
      },
      onClick(at) {
        // A live plot moves under a still pointer; the point that the readout names is the one meant.
        const record = hover?.record ?? nearest(at)
        if (record === undefined) onBrush([])
        else onOpen(record)
      },
    })
  }

  const percent = (fraction: number): string => `${100 * fraction}%`
  const hovered = hover && spotOfRecord(hover.record)
  return (
    <>
      <Chart option={option} label={label} />
      <div
        ref={setArea}
        className="plot-area"
        data-testid="plot-area"
        data-view={`${view.start} ${view.end}`}
        style={{ ...chartMargins, cursor: hover ? 'pointer' : 'crosshair' }}
        onPointerMove={onPointerMove}
        onPointerDown={onPointerDown}
        onPointerLeave={() => setHover(undefined)}
        onWheel={() => setHover(undefined)}
      >
        {hovered && (
          <i className="hover-ring" style={{ left: percent(hovered.x), top: percent(hovered.y) }} />
        )}
        {brush && (
          <i
            className="brush"
            style={{
              left: percent(brush.left),
              top: percent(brush.top),
              width: percent(brush.width),
              height: percent(brush.height),
            }}
          />
        )}
      </div>
      {hover && <Readout hover={hover} />}
    </>
  )
}
