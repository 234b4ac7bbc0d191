import { type ReactNode, useCallback } from 'react'
import type { SoundTrack } from '../../../electron/protocol/index.ts'
import { formatTime } from '../../drawing/format.ts'
import { fractionOf } from '../../drawing/viewport.ts'
import { useRequest } from '../../platform/requests.ts'
import { usePalette } from '../../platform/theme.ts'
import { useTimeAxis, windowOver } from '../timeline/time-axis.ts'
import { type Paint, TrackRow, TrackCanvas } from '../timeline/track-row.tsx'

const snap = (pixels: number): number => Math.round(pixels * devicePixelRatio) / devicePixelRatio

export function WaveformView({
  track: { id, title, audio },
  height = 46,
}: {
  track: SoundTrack
  height?: number
}): ReactNode {
  const axis = useTimeAxis()
  const { view } = axis
  const { accent } = usePalette()
  const tile = useRequest('sound/waveform', {
    audio,
    window: windowOver(axis.nearby, axis),
  }).value

  const paint = useCallback<Paint>(
    (context, width) => {
      if (!tile) return
      const left = width * fractionOf(tile.start, view)
      const step = (width * fractionOf(tile.end, view) - left) / tile.low.length
      const y = (sample: number): number => height / 2 - sample * (height / 2 - 3)
      context.fillStyle = accent
      const end = Math.min(tile.low.length, Math.ceil((width - left) / step))
      for (let column = Math.max(0, Math.floor(-left / step)); column < end; column++) {
        const top = y(tile.high[column])
        // On whole device pixels, which is both crisper and several times quicker to fill.
        const [x, nextX] = [column, column + 1].map((edge) => snap(left + edge * step))
        context.fillRect(x, snap(top), nextX - x, Math.max(1, snap(y(tile.low[column]) - top)))
      }
    },
    [tile, view, accent, height],
  )
  return (
    <TrackRow id={id} title={title} height={height} describe={(seconds) => [`${formatTime(seconds, 3)} s`]}>
      <TrackCanvas height={height} paint={paint} />
    </TrackRow>
  )
}
