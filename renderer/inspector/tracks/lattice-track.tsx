import { type ReactNode, useCallback, useMemo, useState } from 'react'
import { type LatticeTrack, secondsAt } from '../../../electron/protocol/index.ts'
import { Slider } from '../../controls/slider.tsx'
import { formatCount, formatFigure, formatTime } from '../../drawing/format.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { fractionOf, type Viewport } from '../../drawing/viewport.ts'
import { usePalette } from '../../platform/theme.ts'
import { packLanes } from './lattice-lanes.ts'
import { useTimeAxis } from '../timeline/time-axis.ts'
import { type Paint, TrackRow, TrackCanvas } from '../timeline/track-row.tsx'

const laneHeight = 19
const fewestLanes = 6
/** The slider's range, in powers of ten. At its low end nothing is pruned. */
const pruning = { none: -20, usual: -2, most: -1 }

function extentOf({ clock, startFrame, endFrame }: LatticeTrack, arc: number): Viewport {
  return { start: secondsAt(clock, startFrame[arc]), end: secondsAt(clock, endFrame[arc]) }
}

export function LatticeView({ track: lattice }: { track: LatticeTrack }): ReactNode {
  const { view } = useTimeAxis()
  const palette = usePalette()
  const [exponent, setExponent] = useState<number>(pruning.usual)
  const least = exponent === pruning.none ? 0 : 10 ** exponent
  const { lanes, overflow } = useMemo(() => packLanes(lattice, least), [lattice, least])
  const rows = Math.max(fewestLanes, lanes.length)
  const height = rows * laneHeight + 2

  const paint = useCallback<Paint>(
    (context, width) => {
      context.font = `11px ${palette.font}`
      context.textAlign = 'center'
      context.textBaseline = 'middle'
      lanes.forEach((arcs, lane) => {
        for (const arc of arcs) {
          const { start, end } = extentOf(lattice, arc)
          const left = Math.max(-4, width * fractionOf(start, view))
          const arcWidth = Math.min(width + 4, width * fractionOf(end, view)) - left
          if (arcWidth <= 0) continue
          const top = lane * laneHeight + 2
          const posterior = lattice.posterior[arc]
          const strength = 0.1 + 0.9 * posterior ** 0.4
          context.beginPath()
          context.roundRect(left + 1, top, Math.max(1, arcWidth - 2), laneHeight - 3, 8)
          context.globalAlpha = strength
          context.fillStyle = palette.accent
          context.fill()
          context.globalAlpha = 1
          if (lattice.onReference[arc]) {
            context.strokeStyle = palette.text
            context.lineWidth = 1.5
            context.stroke()
          }
          const word = lattice.labels[lattice.label[arc]]
          const text = [`${word}  ${formatFigure(posterior, 2)}`, word].find(
            (text) => context.measureText(text).width < arcWidth - 8,
          )
          context.fillStyle = strength > 0.65 ? palette.surface : palette.text
          context.fillText(text ?? '', left + arcWidth / 2, top + laneHeight / 2 - 1)
        }
      })
    },
    [lattice, lanes, view, palette],
  )

  const arcAt = (seconds: number, down: number): number | undefined =>
    lanes[Math.floor(down * rows)]?.find((arc) => {
      const { start, end } = extentOf(lattice, arc)
      return start <= seconds && seconds < end
    })

  function describe(seconds: number, down: number): ReadoutLines | undefined {
    const arc = arcAt(seconds, down)
    if (arc === undefined) return undefined
    const { start, end } = extentOf(lattice, arc)
    return [
      lattice.labels[lattice.label[arc]],
      `Posterior ${formatFigure(lattice.posterior[arc])}`,
      `${formatTime(start, 2)} to ${formatTime(end, 2)} s`,
      ...(lattice.onReference[arc] ? ['On the reference path'] : []),
    ]
  }

  function stretchAt(seconds: number, down: number): Viewport | undefined {
    const arc = arcAt(seconds, down)
    return arc === undefined ? undefined : extentOf(lattice, arc)
  }

  const shown = lanes.reduce((count, arcs) => count + arcs.length, 0)
  const aside = (
    <div className="lattice-tools">
      <Slider
        label={least === 0 ? 'Prune nothing' : `Prune below 1e${exponent}`}
        minValue={pruning.none}
        maxValue={pruning.most}
        value={exponent}
        onChange={setExponent}
      />
      <small
        data-testid="lattice-count"
        data-arcs={shown}
        title="Arcs with the same label and times are drawn as one"
      >
        {formatCount(shown)} of {formatCount(lattice.arcCount)} arcs
        {overflow > 0 && `; no room for ${formatCount(overflow)}`}
      </small>
      <small className="reference-key">Reference path</small>
    </div>
  )
  return (
    <TrackRow
      id={lattice.id}
      title={lattice.title}
      height={height}
      aside={aside}
      describe={describe}
      stretchAt={stretchAt}
    >
      <TrackCanvas height={height} paint={paint} />
    </TrackRow>
  )
}
