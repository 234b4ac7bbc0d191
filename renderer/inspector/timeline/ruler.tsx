import type { PointerEvent, ReactNode } from 'react'
import { formatPercent, formatTime } from '../../drawing/format.ts'
import { followDrag } from '../../drawing/pointer.ts'
import {
  type AxisLimits,
  fractionOf,
  panned,
  roundStep,
  ticksIn,
  type Viewport,
} from '../../drawing/viewport.ts'

interface Props {
  readonly view: Viewport
  readonly limits: AxisLimits
  readonly width: number
  readonly onChange: (view: Viewport) => void
}

const pixelsPerTick = 70
/** At least the width of a digit. A time is left out where its end would be cut off, as 0.45 would read as 0.4. */
const pixelsPerDigit = 7

/** Times along the tracks, under a bar that shows which part is in view. Dragging either scrolls. */
export function Ruler({ view, limits, width, onChange }: Props): ReactNode {
  const span = view.end - view.start
  const least = (span * pixelsPerTick) / Math.max(width, pixelsPerTick)
  const step = least > 20 ? 60 * roundStep(Math.max(0.5, least / 60)) : roundStep(least)
  const decimals = Math.max(0, -Math.floor(Math.log10(step)))
  const scrollBy = (widths: number) => (press: PointerEvent) =>
    followDrag(press, press.currentTarget, {
      onMove: (from, to) => onChange(panned(view, widths * (to.x - from.x), limits)),
    })

  return (
    <div className="ruler" data-testid="ruler" data-view={`${view.start} ${view.end}`} aria-hidden>
      {span < limits.length && (
        <div className="overview" onPointerDown={scrollBy(limits.length / span)}>
          <i
            style={{
              left: `${(100 * view.start) / limits.length}%`,
              width: formatPercent(span / limits.length),
            }}
          />
        </div>
      )}
      <div className="ticks" onPointerDown={scrollBy(-1)}>
        {ticksIn(view, step).map((seconds) => {
          const [left, time] = [width * fractionOf(seconds, view), formatTime(seconds, decimals)]
          return (
            left + pixelsPerDigit * (time.length + 1) <= width && (
              <span key={seconds} style={{ left }}>
                {time}
              </span>
            )
          )
        })}
      </div>
    </div>
  )
}
