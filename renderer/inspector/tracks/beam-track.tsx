import { type ReactNode, useCallback } from 'react'
import { type BeamTrack, frameAt, secondsAt } from '../../../electron/protocol/index.ts'
import { formatTime } from '../../drawing/format.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { clamp, fractionOf } from '../../drawing/viewport.ts'
import { usePalette } from '../../platform/theme.ts'
import { useTimeAxis } from '../timeline/time-axis.ts'
import { type Paint, TrackRow, TrackCanvas } from '../timeline/track-row.tsx'

/** With less room than this for a frame, only the reference's rank is drawn. */
const leastFramePixels = 1.5

/** The beam's tree: each frame's prefixes, best at the top, joined to those that they continue. */
export function BeamView({ track }: { track: BeamTrack }): ReactNode {
  const { view } = useTimeAxis()
  const palette = usePalette()
  const { id, title, clock, size, names, state, parent, goldSlot } = track
  const height = clamp(9 * size, 84, 190)

  const paint = useCallback<Paint>(
    (context, width) => {
      const xOf = (frame: number): number => width * fractionOf(secondsAt(clock, frame + 0.5), view)
      const yOf = (slot: number): number => (height * (slot + 0.5)) / size
      const [first, end] = [
        Math.max(0, frameAt(clock, view.start)),
        Math.min(goldSlot.length, frameAt(clock, view.end) + 2),
      ]
      const strokeBranches = (
        colour: string,
        lineWidth: number,
        slotsAt: (frame: number) => number[],
      ): void => {
        context.beginPath()
        for (let frame = first; frame < end; frame++) {
          for (const slot of slotsAt(frame)) {
            if (slot < 0 || state[frame * size + slot] < 0) continue
            const from = parent[frame * size + slot]
            context.moveTo(xOf(frame - (from < 0 ? 0.3 : 1)), yOf(from < 0 ? slot : from))
            context.lineTo(xOf(frame), yOf(slot))
          }
        }
        Object.assign(context, { strokeStyle: colour, lineWidth, lineCap: 'round' })
        context.stroke()
      }
      const everySlot = [...Array<number>(size).keys()]
      if (xOf(1) - xOf(0) >= leastFramePixels) strokeBranches(`${palette.muted}55`, 1, () => everySlot)
      strokeBranches(palette.accent, 2, (frame) => [goldSlot[frame]])
    },
    [view, clock, height, size, state, parent, goldSlot, palette],
  )

  function describe(seconds: number, down: number): ReadoutLines | undefined {
    const [frame, slot] = [frameAt(clock, seconds), Math.min(size - 1, Math.floor(down * size))]
    if (!(state[frame * size + slot] >= 0)) return undefined
    const gold =
      goldSlot[frame] < 0 ? 'The reference fell off here' : `The reference is at rank ${goldSlot[frame] + 1}`
    return [names[state[frame * size + slot]], `Rank ${slot + 1} at ${formatTime(seconds, 2)} s`, gold]
  }

  const rowLabels = [0, size - 1]
    .slice(0, size)
    .map((slot) => ({ label: `rank ${slot + 1}`, at: (slot + 0.5) / size }))
  return (
    <TrackRow
      id={id}
      title={title}
      height={height}
      aside={<small className="gold-key">Reference</small>}
      rowLabels={rowLabels}
      describe={describe}
    >
      <TrackCanvas height={height} paint={paint} />
    </TrackRow>
  )
}
