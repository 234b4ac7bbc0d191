import type { ReactNode } from 'react'
import type { MarksTrack } from '../../../electron/protocol/index.ts'
import { placeOf, useTimeAxis } from '../timeline/time-axis.ts'
import { boxesIn } from './boxes.ts'

/** Has no row of its own, and lies over the others. */
export function MarksView({ track }: { track: MarksTrack }): ReactNode {
  const { view, width } = useTimeAxis()
  return (
    <div className="track-overlay">
      {boxesIn(track.spans, view, width).map((mark) => (
        <i key={mark.start} className="mark" data-testid="mark" style={placeOf(mark, view, width)} />
      ))}
    </div>
  )
}
