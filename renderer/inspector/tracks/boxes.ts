import type { Segment } from '../../../electron/protocol/index.ts'
import type { Viewport } from '../../drawing/viewport.ts'

/** A box to draw: one segment or, where they are too small to tell apart, a crowd of them. */
export interface Box extends Segment {
  readonly count: number
}

const narrowestPixels = 2

/** The boxes in view. However long the tier, there are at most a few for each `narrowestPixels` of the width. */
export function boxesIn(segments: readonly Segment[], view: Viewport, width: number): Box[] {
  const narrowest = (narrowestPixels * (view.end - view.start)) / width
  const boxes: Box[] = []
  let crowd: { label: string; start: number; end: number; count: number; disputed?: boolean } | undefined
  for (const segment of segments) {
    if (segment.end <= view.start) continue
    if (segment.start >= view.end) break
    if (segment.end - segment.start >= narrowest) {
      crowd = undefined
      boxes.push({ ...segment, count: 1 })
    } else if (crowd && segment.start - crowd.start < 24 * narrowest) {
      crowd.label = ''
      crowd.end = segment.end
      crowd.count++
      crowd.disputed ||= segment.disputed
    } else boxes.push((crowd = { ...segment, count: 1 }))
  }
  return boxes
}
