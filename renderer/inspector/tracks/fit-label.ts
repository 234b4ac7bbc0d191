import type { CSSProperties } from 'react'

const leastSqueeze = 0.6
/** In pixels: about three letters and an ellipsis. */
const leastRoomToShorten = 32

const ruler = new OffscreenCanvas(1, 1).getContext('2d')

/** A label is squeezed, shortened or hidden, but never clipped: "haven't" would read as "have". */
export function fitLabel(label: string, font: string, room: number): CSSProperties | undefined {
  if (!ruler) return undefined
  ruler.font = font
  const squeeze = room / ruler.measureText(label).width
  if (squeeze >= 1) return undefined
  if (squeeze >= leastSqueeze) return { scale: `${squeeze} 1` }
  if (room >= leastRoomToShorten) return { maxWidth: room, overflow: 'hidden', textOverflow: 'ellipsis' }
  return { visibility: 'hidden' }
}
