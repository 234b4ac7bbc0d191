import { Fragment, type ReactNode, useState } from 'react'
import { spotOf, useAxisWheel, useSize } from '../../drawing/pointer.ts'
import { type Hover, Readout } from '../../drawing/readout.tsx'
import { around, panned } from '../../drawing/viewport.ts'
import { usePlayer } from './player.ts'
import { Playhead } from './playhead.tsx'
import { Ruler } from './ruler.tsx'
import { placeOf, TimeAxisContext } from './time-axis.ts'
import './timeline.css'
import type { Transport } from './use-transport.ts'

/** A track, ready to be placed on a timeline. */
export interface DrawnTrack {
  readonly id: string
  readonly label: string
  readonly content: ReactNode
  /** How many labelled segments it holds. */
  readonly segments?: number
}

interface Props {
  readonly transport: Transport
  readonly tracks: readonly DrawnTrack[]
}

/** Tracks on one time axis, with the ruler, selection and playhead that cross them all. */
export function Timeline({ transport, tracks }: Props): ReactNode {
  const { key, view, limits, selection, changeView, select, hear } = transport
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null)
  const [overlay, setOverlay] = useState<HTMLDivElement | null>(null)
  const [hover, setHover] = useState<Hover>()
  const { width } = useSize(overlay)
  const playing = usePlayer((state) => state.playing)
  useAxisWheel(scroller, overlay, limits, changeView)

  return (
    <TimeAxisContext
      value={{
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
        aria-label={`Tracks of ${key}`}
        tabIndex={0}
        data-testid="alignment-view"
        data-key={key}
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
            {selection && (
              <i className="selection" data-testid="selection" style={placeOf(selection, view, width)} />
            )}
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
