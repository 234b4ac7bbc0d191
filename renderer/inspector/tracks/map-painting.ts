import { useCallback, useMemo } from 'react'
import type { MapTile } from '../../../electron/protocol/index.ts'
import { type ColourScale, colourScale, type ScaleName } from '../../drawing/colour-scales.ts'
import { formatFigure } from '../../drawing/format.ts'
import { clamp, fractionOf, type Viewport } from '../../drawing/viewport.ts'
import { usePalette } from '../../platform/theme.ts'
import type { Paint } from '../timeline/track-row.tsx'

/** A tile as a picture with a pixel for each cell. */
function pictureOf(
  { columns, rowLabels, values, range }: MapTile,
  scale: ColourScale,
): OffscreenCanvas | undefined {
  const rows = rowLabels.length
  if (columns === 0 || rows === 0) return undefined
  const image = new ImageData(columns, rows)
  const pixels = new Uint32Array(image.data.buffer)
  const colours = new Uint32Array(scale.buffer)
  const [low, high] = range
  const stepsPerUnit = (colours.length - 1) / (high - low || 1)
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      const step = clamp(
        Math.round((values[column * rows + row] - low) * stepsPerUnit),
        0,
        colours.length - 1,
      )
      pixels[(rows - 1 - row) * columns + column] = colours[step]
    }
  }
  const picture = new OffscreenCanvas(columns, rows)
  picture.getContext('2d')?.putImageData(image, 0, 0)
  return picture
}

/** A tile's colours, and the way to paint it. Frames and classes are discrete and stay crisp; only a spectrum is smooth. */
export function useTilePaint(
  tile: MapTile | undefined,
  name: ScaleName,
  view: Viewport,
): { scale: ColourScale; paintTile: Paint } {
  const palette = usePalette()
  const scale = useMemo(() => colourScale(name, palette), [name, palette])
  const picture = useMemo(() => tile && pictureOf(tile, scale), [tile, scale])
  const paintTile = useCallback<Paint>(
    (context, width, height) => {
      if (!tile || !picture) return
      const [left, right] = [tile.start, tile.end].map((seconds) => width * fractionOf(seconds, view))
      context.imageSmoothingEnabled = name === 'energy'
      context.drawImage(picture, left, 0, right - left, height)
    },
    [tile, picture, view, name],
  )
  return { scale, paintTile }
}

/** The row's name and the value under the pointer, which is `down` of the way from the top. */
export function cellAt(tile: MapTile, seconds: number, down: number): string | undefined {
  const { columns, rowLabels, values } = tile
  const column = Math.floor(columns * fractionOf(seconds, tile))
  const row = Math.min(rowLabels.length - 1, Math.floor((1 - down) * rowLabels.length))
  if (column < 0 || column >= columns) return undefined
  return `${rowLabels[row]}: ${formatFigure(values[column * rowLabels.length + row])}`
}
