import type { MapTile } from '../../electron/protocol/index.ts'
import type { ColourScale } from '../drawing/colour-scales.ts'
import { clamp } from '../drawing/viewport.ts'

/** A tile as a picture with a pixel for each cell. */
export function pictureOf(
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

/** The trellis's best path as a staircase, and a veil over the cells that the delay constraint forbids. */
export function paintTrellis(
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
