import { type ReactNode, useCallback } from 'react'
import { type Contours, longestContourSeconds, type SoundTrack } from '../../../electron/protocol/index.ts'
import { formatTick, formatTime } from '../../drawing/format.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { fractionOf, roundStep, ticksIn } from '../../drawing/viewport.ts'
import { useRequest } from '../../platform/requests.ts'
import { useTimeAxis, windowOver } from '../timeline/time-axis.ts'
import { type Paint, ScaleLegend, TrackCanvas, TrackRow } from '../timeline/track-row.tsx'
import { cellAt, useTilePaint } from './map-painting.ts'
import { useSpectrogramLook } from './spectrogram-settings.tsx'

/** The spectrogram's colours are the same in both themes, and hold no cyan or green. */
const inks = { pitch: '#4de3ff', formant: '#8dff9e', outline: '#000000b0' }
const labelRoomPixels = 20

type Scale = (value: number) => number

function paintPitch(
  context: CanvasRenderingContext2D,
  { seconds, hertz: [pitch] }: Contours,
  xOf: Scale,
  yOf: Scale,
): void {
  context.beginPath()
  pitch.forEach((hertz, frame) => {
    if (Number.isNaN(hertz)) return
    if (!(pitch[frame - 1] > 0)) context.moveTo(xOf(seconds[frame]), yOf(hertz))
    context.lineTo(xOf(seconds[frame]), yOf(hertz))
  })
  for (const [strokeStyle, lineWidth] of [
    [inks.outline, 4],
    [inks.pitch, 2],
  ] as const) {
    Object.assign(context, { strokeStyle, lineWidth, lineCap: 'round', lineJoin: 'round' })
    context.stroke()
  }
}

function paintFormants(
  context: CanvasRenderingContext2D,
  { seconds, hertz }: Contours,
  xOf: Scale,
  yOf: Scale,
): void {
  for (const [fillStyle, size] of [
    [inks.outline, 4],
    [inks.formant, 2],
  ] as const) {
    context.fillStyle = fillStyle
    for (const formant of hertz)
      formant.forEach((value, frame) =>
        context.fillRect(xOf(seconds[frame]) - size / 2, yOf(value) - size / 2, size, size),
      )
  }
}

/** Each contour's value in the frame nearest to a time, under its name. */
function readings(
  contours: Contours | undefined,
  time: number,
  nameOf: (contour: number) => string,
): string[] {
  if (!contours) return []
  const { seconds, hertz } = contours
  const frame = Math.round((time - seconds[0]) / (seconds[1] - seconds[0]))
  const known = hertz.flatMap((values, contour) =>
    values[frame] > 0 ? `${nameOf(contour)} ${Math.round(values[frame])}` : [],
  )
  return known.length > 0 ? [`${known.join(', ')} Hz`] : []
}

/** The spectrogram, with pitch (on a scale of its own) and formants over it if the user wants them. */
export function SpectrogramView({
  track: { id, title, audio },
  height = 84,
}: {
  track: SoundTrack
  height?: number
}): ReactNode {
  const axis = useTimeAxis()
  const { view, nearby } = axis
  const look = useSpectrogramLook()
  const { windowMs, rangeDb, pitchFloorHz: floorHz, pitchCeilingHz: ceilingHz } = look
  const spectra = useRequest('sound/spectrogram', {
    audio,
    window: windowOver(nearby, axis),
    settings: { topHz: look.topHz, windowMs, rangeDb },
  })
  const isClose = view.end - view.start <= longestContourSeconds
  const [showsPitch, showsFormants] = [look.showsPitch && isClose, look.showsFormants && isClose]
  const stretch = { audio, start: nearby.start, end: nearby.end }
  const answers = [
    useRequest('sound/pitch', showsPitch ? { ...stretch, settings: { floorHz, ceilingHz } } : undefined),
    useRequest(
      'sound/formants',
      showsFormants ? { ...stretch, settings: { ceilingHz: look.formantCeilingHz } } : undefined,
    ),
  ]
  const [pitch, formants] = [
    showsPitch ? answers[0].value : undefined,
    showsFormants ? answers[1].value : undefined,
  ]
  const tile = spectra.value
  const topHz = tile?.topHz ?? look.topHz
  const { scale, paintTile } = useTilePaint(tile, 'energy', view)

  const paint = useCallback<Paint>(
    (context, width) => {
      paintTile(context, width, height)
      const xOf: Scale = (seconds) => width * fractionOf(seconds, view)
      if (formants) paintFormants(context, formants, xOf, (hertz) => height * (1 - hertz / topHz))
      if (pitch)
        paintPitch(
          context,
          pitch,
          xOf,
          (hertz) => height * (1 - fractionOf(hertz, { start: floorHz, end: ceilingHz })),
        )
    },
    [paintTile, view, height, topHz, pitch, formants, floorHz, ceilingHz],
  )

  function describe(seconds: number, down: number): ReadoutLines | undefined {
    const cell = tile && cellAt(tile, seconds, down)
    if (cell === undefined) return undefined
    return [
      `${cell} dB`,
      `${title} at ${formatTime(seconds, 3)} s`,
      ...readings(pitch, seconds, () => 'Pitch'),
      ...readings(formants, seconds, (formant) => `F${formant + 1}`),
    ]
  }

  const rowLabels = ticksIn(
    { start: 0.06 * topHz, end: 0.94 * topHz },
    roundStep((topHz * labelRoomPixels) / height),
  ).map((hertz) => ({ label: `${formatTick(hertz / 1000)} kHz`, at: 1 - hertz / topHz }))
  const aside = (
    <>
      {tile && <ScaleLegend scale={scale} range={tile.range} />}
      {showsPitch && (
        <small
          className="contour-key"
          style={{ borderColor: inks.pitch }}
        >{`F0 ${floorHz}–${ceilingHz}`}</small>
      )}
      {showsFormants && (
        <small className="contour-key dotted" style={{ borderColor: inks.formant }}>
          Formants
        </small>
      )}
      {!isClose && (look.showsPitch || look.showsFormants) && (
        <small className="contour-hint">Zoom in for pitch and formants</small>
      )}
    </>
  )
  const isBusy = [spectra, ...answers].some(({ pending }) => pending)
  return (
    <TrackRow
      id={id}
      title={title}
      height={height}
      isBusy={isBusy}
      aside={aside}
      rowLabels={rowLabels}
      describe={describe}
    >
      {spectra.error ? (
        <p className="track-problem">{spectra.error}</p>
      ) : (
        <TrackCanvas height={height} paint={paint} />
      )}
    </TrackRow>
  )
}
