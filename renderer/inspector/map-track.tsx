import { type ReactNode, useCallback, useMemo } from 'react'
import { type Inspection, type MapKind, usesLattices } from '../../electron/protocol/index.ts'
import { colourScale, type ScaleName } from '../drawing/colour-scales.ts'
import { formatFigure, formatTime } from '../drawing/format.ts'
import type { ReadoutLines } from '../drawing/readout.tsx'
import { fractionOf } from '../drawing/viewport.ts'
import { useRequest } from '../platform/requests.ts'
import { usePalette } from '../platform/theme.ts'
import { paintTrellis, pictureOf } from './map-painting.ts'
import { useTimeAxis, windowOver } from './timeline-context.ts'
import { type Paint, ScaleLegend, Track, TrackCanvas } from './track.tsx'

const looks: Record<MapKind, { title: string; scale: ScaleName; height?: number }> = {
  spectrogram: { title: 'Spectrogram', scale: 'energy', height: 84 },
  features: { title: 'Features', scale: 'feature', height: 56 },
  posteriors: { title: 'Posteriors', scale: 'probability' },
  occupancy: { title: 'Occupancy', scale: 'probability' },
  error: { title: 'Error signal', scale: 'signed' },
  trellis: { title: 'Trellis', scale: 'probability' },
}

/** Maps of classes grow with their rows, between these heights. */
const classMap = { rowHeight: 10, lowest: 70, highest: 190 }

export function mapTitle(kind: MapKind, { criterion }: Inspection): string {
  return kind === 'occupancy' && criterion && usesLattices(criterion) ? 'Gammas' : looks[kind].title
}

export function MapTrack({ kind }: { kind: MapKind }): ReactNode {
  const axis = useTimeAxis()
  const { subject, view, inspection } = axis
  const palette = usePalette()
  // The trellis's rows are the targets that are in view, so it can have no margins.
  const window = windowOver(kind === 'trellis' ? view : axis.nearby, axis)
  const { value: tile, error, pending } = useRequest('utterance/map', { subject, kind, window })
  const scale = useMemo(() => colourScale(looks[kind].scale, palette), [kind, palette])
  const picture = useMemo(() => tile && pictureOf(tile, scale), [tile, scale])
  const labels = tile?.rowLabels ?? []
  const { rowHeight, lowest, highest } = classMap
  const fitted = kind === 'trellis' ? highest : Math.max(lowest, Math.min(highest, labels.length * rowHeight))
  const height = looks[kind].height ?? fitted

  const paint = useCallback<Paint>(
    (context, width, height) => {
      if (!tile || !picture) return
      const xOf = (seconds: number): number => width * fractionOf(seconds, view)
      // Frames and classes are discrete, and stay crisp; only a spectrum is smooth.
      context.imageSmoothingEnabled = kind === 'spectrogram'
      context.drawImage(picture, xOf(tile.start), 0, xOf(tile.end) - xOf(tile.start), height)
      if (kind === 'trellis') paintTrellis(context, tile, xOf, height, palette.warning)
    },
    [tile, picture, view, kind, palette],
  )

  function describe(seconds: number, down: number): ReadoutLines | undefined {
    if (!tile) return undefined
    const column = Math.floor(tile.columns * fractionOf(seconds, tile))
    const row = Math.min(labels.length - 1, Math.floor((1 - down) * labels.length))
    if (column < 0 || column >= tile.columns) return undefined
    const value = `${formatFigure(tile.values[column * labels.length + row])}${kind === 'spectrogram' ? ' dB' : ''}`
    const place = `${mapTitle(kind, inspection)} at ${formatTime(seconds, 3)} s`
    return [`${labels[row]}: ${value}`, tile.exact ? place : `${place}; the peak of several cells`]
  }

  // A scale of frequencies or dimensions needs only a few names, at round rows; classes get all that fit.
  const isScale = looks[kind].height !== undefined
  const rowsApart = ((isScale ? 17 : 9) * labels.length) / height
  const every = isScale ? 2 ** Math.max(0, Math.ceil(Math.log2(rowsApart))) : Math.ceil(rowsApart)
  const rowLabels = labels.flatMap((label, row) =>
    row % every === 0 && (!isScale || (row > 0 && row < 0.92 * labels.length))
      ? [{ label, at: 1 - (row + 0.5) / labels.length }]
      : [],
  )
  const aside = tile && (
    <>
      <ScaleLegend scale={scale} range={tile.range} />
      {tile.rowsInAll && <small>{`${labels.length} of ${tile.rowsInAll}`}</small>}
    </>
  )
  return (
    <Track
      name={kind}
      title={mapTitle(kind, inspection)}
      height={height}
      isBusy={pending}
      aside={aside}
      rowLabels={rowLabels}
      describe={describe}
    >
      {error ? <p className="track-problem">{error}</p> : <TrackCanvas height={height} paint={paint} />}
    </Track>
  )
}
