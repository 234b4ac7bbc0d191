import { type ReactNode, useCallback } from 'react'
import type { MapTile, MapTrack, TrellisTrack, UtteranceAddress } from '../../../electron/protocol/index.ts'
import { formatTime } from '../../drawing/format.ts'
import type { ReadoutLines } from '../../drawing/readout.tsx'
import { clamp, fractionOf } from '../../drawing/viewport.ts'
import { type Answer, useRequest } from '../../platform/requests.ts'
import { usePalette } from '../../platform/theme.ts'
import { useTimeAxis, windowOver } from '../timeline/time-axis.ts'
import { type Paint, ScaleLegend, TrackCanvas, TrackRow } from '../timeline/track-row.tsx'
import type { ColourScale } from '../../drawing/colour-scales.ts'
import { cellAt, useTilePaint } from './map-painting.ts'

/** In pixels. Maps of classes grow with their rows. */
const heights = { features: 56, row: 10, lowest: 70, highest: 190 }

interface RowProps {
  readonly track: MapTrack | TrellisTrack
  readonly answer: Answer<'utterance/map'>
  readonly height: number
  /** The least room between two row names, in pixels. */
  readonly labelRoom: number
  readonly scale: ColourScale
  readonly paint: Paint
}

function MapRow({
  track: { id, title },
  answer: { value: tile, error, pending },
  height,
  labelRoom,
  scale,
  paint,
}: RowProps): ReactNode {
  function describe(seconds: number, down: number): ReadoutLines | undefined {
    const cell = tile && cellAt(tile, seconds, down)
    const place = `${title} at ${formatTime(seconds, 3)} s`
    return cell === undefined
      ? undefined
      : [cell, tile?.exact ? place : `${place}; the peak of several cells`]
  }

  const labels = tile?.rowLabels ?? []
  const every = Math.ceil((labelRoom * labels.length) / height)
  const rowLabels = labels
    .map((label, row) => ({ label, at: 1 - (row + 0.5) / labels.length }))
    .filter(({ at }, row) => row % every === 0 && Math.min(at, 1 - at) * height > 3)
  const aside = tile && (
    <>
      <ScaleLegend scale={scale} range={tile.range} />
      {tile.rowsInAll && <small>{`${labels.length} of ${tile.rowsInAll}`}</small>}
    </>
  )
  return (
    <TrackRow
      id={id}
      title={title}
      height={height}
      isBusy={pending}
      aside={aside}
      rowLabels={rowLabels}
      describe={describe}
    >
      {error ? <p className="track-problem">{error}</p> : <TrackCanvas height={height} paint={paint} />}
    </TrackRow>
  )
}

export function MapView({ track, address }: { track: MapTrack; address: UtteranceAddress }): ReactNode {
  const axis = useTimeAxis()
  const answer = useRequest('utterance/map', {
    address,
    track: track.id,
    window: windowOver(axis.nearby, axis),
  })
  const { scale, paintTile } = useTilePaint(answer.value, track.scale, axis.view)
  const rows = answer.value?.rowLabels.length ?? 0
  const size =
    track.scale === 'feature'
      ? { height: heights.features, labelRoom: 17 }
      : { height: clamp(rows * heights.row, heights.lowest, heights.highest), labelRoom: 9 }
  return <MapRow track={track} answer={answer} scale={scale} paint={paintTile} {...size} />
}

/** The best path as a staircase, and a veil over the cells that the delay constraint forbids. */
function paintPath(
  context: CanvasRenderingContext2D,
  { start, end, columns, rowLabels, pathRows, rowDeadlines }: MapTile,
  xOf: (seconds: number) => number,
  height: number,
  colour: string,
): void {
  const rowHeight = height / rowLabels.length
  context.fillStyle = `${colour}30`
  rowDeadlines?.forEach((deadline, row) => {
    context.fillRect(
      xOf(deadline),
      height - (row + 1) * rowHeight,
      Math.max(0, xOf(end) - xOf(deadline)),
      rowHeight,
    )
  })
  context.beginPath()
  pathRows?.forEach((row, column) => {
    const y = Math.min(height - 1, height - (row + 0.5) * rowHeight)
    context.lineTo(xOf(start + ((end - start) * column) / columns), y)
    context.lineTo(xOf(start + ((end - start) * (column + 1)) / columns), y)
  })
  context.strokeStyle = colour
  context.lineWidth = 1.25
  context.stroke()
}

export function TrellisView({
  track,
  address,
}: {
  track: TrellisTrack
  address: UtteranceAddress
}): ReactNode {
  const axis = useTimeAxis()
  const { view } = axis
  const { warning } = usePalette()
  // The rows are the targets that are in view, so the tile can have no margins.
  const answer = useRequest('utterance/map', { address, track: track.id, window: windowOver(view, axis) })
  const tile = answer.value
  const { scale, paintTile } = useTilePaint(tile, 'probability', view)
  const paint = useCallback<Paint>(
    (context, width, height) => {
      paintTile(context, width, height)
      if (tile) paintPath(context, tile, (seconds) => width * fractionOf(seconds, view), height, warning)
    },
    [paintTile, tile, view, warning],
  )
  return (
    <MapRow
      track={track}
      answer={answer}
      scale={scale}
      paint={paint}
      height={heights.highest}
      labelRoom={9}
    />
  )
}
