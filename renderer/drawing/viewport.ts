/** The visible stretch of an axis: seconds on the tracks, epochs on the plot. */
export interface Viewport {
  readonly start: number
  readonly end: number
}

/** The axis runs from 0 to `length`, and no view is narrower than `narrowest`. */
export interface AxisLimits {
  readonly length: number
  readonly narrowest: number
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value))
}

/** 0 at the left edge, 1 at the right. */
export function fractionOf(position: number, view: Viewport): number {
  return (position - view.start) / (view.end - view.start)
}

export function positionAt(fraction: number, view: Viewport): number {
  return view.start + fraction * (view.end - view.start)
}

function placed(start: number, span: number, { length }: AxisLimits): Viewport {
  const inside = clamp(start, 0, Math.max(0, length - span))
  return { start: inside, end: inside + span }
}

/** Magnifies by `factor`, keeping still what lies `anchor` (a fraction) of the way across. */
export function zoomed(view: Viewport, factor: number, anchor: number, limits: AxisLimits): Viewport {
  const span = clamp((view.end - view.start) / factor, limits.narrowest, limits.length)
  return placed(positionAt(anchor, view) - anchor * span, span, limits)
}

/** Moves right by a number of the view's own widths. */
export function panned(view: Viewport, widths: number, limits: AxisLimits): Viewport {
  return placed(positionAt(widths, view), view.end - view.start, limits)
}

/** The view and a little more, cut at fixed places, so that what is worked out for it holds while the view scrolls. */
export function around(view: Viewport, length: number): Viewport {
  const step = Number(((view.end - view.start) / 4).toPrecision(6))
  const first = Math.floor(view.start / step) - 1
  return { start: Math.max(0, first * step), end: Math.min(Math.max(length, view.end), (first + 7) * step) }
}

/** The smallest of 1, 2, 5, 10, 20, ... (and their tenths) that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least))
  return power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10)
}

export function ticksIn(view: Viewport, step: number): number[] {
  const first = Math.ceil(view.start / step)
  return Array.from({ length: Math.floor(view.end / step) - first + 1 }, (_, tick) => (first + tick) * step)
}
