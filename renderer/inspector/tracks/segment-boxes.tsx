import { type ReactNode, useMemo } from 'react'
import type { Segment, TierTrack } from '../../../electron/protocol/index.ts'
import { formatPercent, formatTime } from '../../drawing/format.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { fractionOf } from '../../drawing/viewport.ts'
import { usePalette } from '../../platform/theme.ts'
import { useTimeAxis } from '../timeline/time-axis.ts'
import { type Box, boxesIn } from './boxes.ts'
import { fitLabel } from './fit-label.ts'

const sizes = { words: '500 12.5px', phones: '11.5px', letters: '11.5px', states: '9px' }

export function describeSegment({ label, start, end, confidence }: Segment): ReadoutLines {
  return [
    label,
    `${formatTime(start, 3)} to ${formatTime(end, 3)} s, ${Math.round(1000 * (end - start))} ms`,
    ...(confidence === undefined ? [] : [`Confidence ${formatPercent(confidence)}`]),
  ]
}

/** The segments in view, as labelled boxes. */
export function SegmentBoxes({ segments, level }: Pick<TierTrack, 'segments' | 'level'>): ReactNode {
  const { view, nearby, width } = useTimeAxis()
  const { start, end } = nearby
  const nearbyWidth = Math.round((width * (end - start)) / (view.end - view.start))
  const boxes = useMemo(
    () => boxesIn(segments, { start, end }, nearbyWidth),
    [segments, start, end, nearbyWidth],
  )
  const font = `${sizes[level]} ${usePalette().font}`
  const xOf = (seconds: number): number => width * fractionOf(seconds, view)

  function renderBox({ label, start, end, confidence, disputed, count }: Box): ReactNode {
    const left = Math.max(xOf(start), -2)
    const boxWidth = Math.min(xOf(end), width + 2) - left
    return (
      <span
        key={start}
        className={count > 1 ? 'segment crowd' : 'segment'}
        data-disputed={disputed || undefined}
        style={{ left, width: Math.max(1, boxWidth - 1), font }}
      >
        <span style={fitLabel(label, font, boxWidth - 2)}>{label}</span>
        {confidence !== undefined && count === 1 && <i style={{ width: formatPercent(confidence) }} />}
      </span>
    )
  }
  return boxes.filter(({ start, end }) => end > view.start && start < view.end).map(renderBox)
}
