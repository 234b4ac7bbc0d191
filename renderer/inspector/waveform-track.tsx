import { type ReactNode, useCallback } from 'react'
import { formatTime } from '../drawing/format.ts'
import { fractionOf } from '../drawing/viewport.ts'
import { useRequest } from '../shell/requests.ts'
import { usePalette } from '../shell/theme.ts'
import { useTimeAxis, windowOf } from './timeline-context.ts'
import { type Paint, Track, TrackCanvas } from './track.tsx'

const height = 46

export function WaveformTrack(): ReactNode {
  const axis = useTimeAxis()
  const { view } = axis
  const { accent } = usePalette()
  const tile = useRequest('utterance/waveform', { subject: axis.subject, window: windowOf(axis) }).value

  const paint = useCallback<Paint>(
    (context, width) => {
      if (!tile) return
      const left = width * fractionOf(tile.start, view)
      const step = (width * fractionOf(tile.end, view) - left) / tile.low.length
      const y = (sample: number): number => height / 2 - sample * (height / 2 - 3)
      context.fillStyle = accent
      tile.high.forEach((high, column) => {
        context.fillRect(left + column * step, y(high) - 0.4, step, y(tile.low[column]) - y(high) + 0.8)
      })
    },
    [tile, view, accent],
  )
  return (
    <Track
      name="waveform"
      title="Waveform"
      height={height}
      describe={(seconds) => [`${formatTime(seconds, 3)} s`]}
    >
      <TrackCanvas height={height} paint={paint} />
    </Track>
  )
}
