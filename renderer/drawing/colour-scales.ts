import { interpolateMagma, interpolateViridis } from 'd3-scale-chromatic'
import type { Palette } from '../platform/theme.ts'

export type ScaleName = 'energy' | 'feature' | 'probability' | 'signed'

/** Colours from the scale's low end to its high end, as red, green, blue, alpha bytes. */
export type ColourScale = Uint8ClampedArray

/** Odd, so that a signed scale has a step for zero itself. */
const steps = 255

function channelsOf(hex: string): number[] {
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16))
}

function blend(stops: readonly string[], fraction: number): number[] {
  const position = fraction * (stops.length - 1)
  const stop = Math.min(Math.floor(position), stops.length - 2)
  const high = channelsOf(stops[stop + 1])
  return channelsOf(stops[stop]).map((low, channel) => low + (position - stop) * (high[channel] - low))
}

/** Each scale changes steadily in lightness, or is blue against orange, and so reads without full colour vision. */
export function colourScale(name: ScaleName, palette: Palette): ColourScale {
  const colourAt = {
    energy: (fraction: number) => channelsOf(interpolateMagma(fraction)),
    feature: (fraction: number) => channelsOf(interpolateViridis(fraction)),
    probability: (fraction: number) =>
      blend([palette.surface, palette.point, palette.accent, palette.peak], fraction),
    signed: (fraction: number) => blend([palette.warning, palette.surface, palette.accent], fraction),
  }[name]
  const scale = new Uint8ClampedArray(4 * steps)
  for (let step = 0; step < steps; step++) scale.set([...colourAt(step / (steps - 1)), 255], 4 * step)
  return scale
}

export function cssGradient(scale: ColourScale): string {
  const stops = Array.from({ length: 11 }, (_, stop) => {
    const first = 4 * Math.round((stop / 10) * (steps - 1))
    return `rgb(${scale.subarray(first, first + 3).join(' ')})`
  })
  return `linear-gradient(to right, ${stops.join(', ')})`
}
