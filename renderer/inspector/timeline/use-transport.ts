import { useEffect, useMemo, useState } from 'react'
import type { AudioSource } from '../../../electron/protocol/index.ts'
import { type AxisLimits, clamp, fractionOf, panned, type Viewport, zoomed } from '../../drawing/viewport.ts'
import { useCommand } from '../../platform/commands.ts'
import { attempt } from '../../platform/toasts.ts'
import { playSound, stopSound, usePlayer } from './player.ts'

/** Where the user is in an utterance: what is in view, and what is selected. */
export interface Transport {
  /** Names what is on the time axis. */
  readonly key: string
  readonly view: Viewport
  readonly limits: AxisLimits
  /** An empty one is the cursor. */
  readonly selection?: Viewport
  readonly canPlay: boolean
  readonly changeView: (update: (view: Viewport) => Viewport) => void
  readonly select: (stretch: Viewport) => void
  readonly hear: (stretch: Viewport) => void
}

interface Timed {
  readonly key: string
  readonly seconds: number
  readonly audio?: AudioSource
}

interface Place {
  readonly key: string
  readonly zoom?: Viewport
  readonly selection?: Viewport
}

const narrowestSeconds = 0.02

/** Also answers the commands that play, zoom and scroll. The place is kept until another utterance is shown. */
export function useTransport({ key, seconds, audio }: Timed): Transport {
  const [stored, setPlace] = useState<Place>({ key })
  const { zoom, selection } = stored.key === key ? stored : ({} as Place)
  const change = (update: (place: Place) => Partial<Place>): void =>
    setPlace((old) => {
      const place = old.key === key ? old : { key }
      return { ...place, ...update(place) }
    })

  const length = Math.max(seconds, narrowestSeconds)
  const whole = useMemo(() => ({ start: 0, end: length }), [length])
  const limits = { length, narrowest: narrowestSeconds }
  const view = zoom ?? whole
  const changeView = (update: (view: Viewport) => Viewport): void =>
    change(({ zoom }) => ({ zoom: update(zoom ?? whole) }))
  const select = (selection: Viewport): void => change(() => ({ selection }))

  useEffect(() => stopSound, [key])
  const anchor = selection ? clamp(fractionOf((selection.start + selection.end) / 2, view), 0, 1) : 0.5
  useCommand('zoom-in', () => changeView((view) => zoomed(view, 2, anchor, limits)))
  useCommand('zoom-out', () => changeView((view) => zoomed(view, 0.5, anchor, limits)))
  useCommand('zoom-all', () => change(() => ({ zoom: undefined, selection: undefined })))
  useCommand('earlier', () => changeView((view) => panned(view, -0.25, limits)))
  useCommand('later', () => changeView((view) => panned(view, 0.25, limits)))
  useCommand('play', () => {
    if (usePlayer.getState().playing || !audio) return stopSound()
    const isStretch = selection && selection.end > selection.start
    attempt(playSound(audio, isStretch ? selection : { start: selection?.start ?? view.start, end: length }))
  })

  function hear({ start, end }: Viewport): void {
    select({ start, end })
    if (audio) attempt(playSound(audio, { start, end }))
  }
  return { key, view, limits, selection, canPlay: audio !== undefined, changeView, select, hear }
}
