import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react'
import { fractionOf } from '../../drawing/viewport.ts'
import { useTimeAxis } from './time-axis.ts'

interface Props {
  readonly now: () => number
  /** The sound has run past the right edge. */
  readonly onLeave: () => void
}

/** Moves outside React, so that playing does not redraw the tracks. */
export function Playhead({ now, onLeave }: Props): ReactNode {
  const { view, width } = useTimeAxis()
  const line = useRef<HTMLElement>(null)
  const wasInView = useRef(false)
  const move = useEffectEvent(() => {
    const fraction = fractionOf(now(), view)
    line.current?.style.setProperty('translate', `${width * fraction}px`)
    if (fraction > 1.001 && wasInView.current) onLeave()
    wasInView.current = fraction >= 0 && fraction <= 1.001
  })
  useEffect(() => {
    let frame = requestAnimationFrame(function step() {
      move()
      frame = requestAnimationFrame(step)
    })
    return () => cancelAnimationFrame(frame)
  }, [])
  return <i ref={line} className="playhead" data-testid="playhead" />
}
