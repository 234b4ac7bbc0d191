import { type CSSProperties, Fragment, type ReactNode, useState } from 'react'
import type { Inspection, Subject } from '../../electron/protocol/index.ts'
import { spotOf, useAxisWheel, useSize } from '../drawing/pointer.ts'
import { type Hover, Readout } from '../drawing/readout.tsx'
import { around, fractionOf, panned, type Viewport } from '../drawing/viewport.ts'
import { usePlayer } from './player.ts'
import { Playhead } from './playhead.tsx'
import { Ruler } from './ruler.tsx'
import { boxesIn } from './segments.ts'
import { TimeAxisContext } from './timeline-context.ts'
import './timeline.css'
import type { TrackEntry } from './track-list.tsx'
import type { Transport } from './use-transport.ts'

interface Props {
  readonly subject: Subject
  readonly inspection: Inspection
  readonly transport: Transport
  readonly tracks: readonly TrackEntry[]
}

/** Tracks on one time axis, with the ruler, selection and playhead that cross them all. */
export function Timeline({ subject, inspection, transport, tracks }: Props): ReactNode {
  const { view, limits, selection, changeView, select, hear } = transport
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null)
  const [overlay, setOverlay] = useState<HTMLDivElement | null>(null)
  const [hover, setHover] = useState<Hover>()
  const { width } = useSize(overlay)
  const playing = usePlayer((state) => state.playing)
  useAxisWheel(scroller, overlay, limits, changeView)

  const placeOf = ({ start, end }: Viewport): CSSProperties => {
    const [left, right] = [Math.max(-0.01, fractionOf(start, view)), Math.min(1.01, fractionOf(end, view))]
    return { left: width * left, width: width * (right - left), display: right < left ? 'none' : undefined }
  }
  return (
    <TimeAxisContext
      value={{
        subject,
        inspection,
        view,
        nearby: around(view, limits.length),
        width,
        setHover,
        select,
        hear,
      }}
    >
      <div
        ref={setScroller}
        className="timeline"
        role="group"
        aria-label={`Tracks of ${inspection.key}`}
        tabIndex={0}
        data-testid="alignment-view"
        data-key={inspection.key}
        data-segments={width > 0 ? tracks.reduce((count, { segments = 0 }) => count + segments, 0) : 0}
        onWheel={() => setHover(undefined)}
      >
        <div className="tracks">
          <div className="track ruler-row">
            <span className="track-head">seconds</span>
            <Ruler view={view} limits={limits} width={width} onChange={(view) => changeView(() => view)} />
          </div>
          {width > 0 && tracks.map(({ id, content }) => <Fragment key={id}>{content}</Fragment>)}
          <div ref={setOverlay} className="track-overlay">
            {boxesIn(inspection.marks, view, width).map((mark) => (
              <i key={mark.start} className="mark" data-testid="mark" style={placeOf(mark)} />
            ))}
            {selection && <i className="selection" data-testid="selection" style={placeOf(selection)} />}
            {hover && overlay && (
              <i className="crosshair" style={{ left: width * spotOf(hover, overlay).x }} />
            )}
            {playing && (
              <Playhead now={playing.now} onLeave={() => changeView((view) => panned(view, 1, limits))} />
            )}
          </div>
        </div>
      </div>
      {hover && <Readout hover={hover} />}
    </TimeAxisContext>
  )
}
