import { formatCount } from '../../electron/protocol/index.ts'

export { countOf, formatCount, formatDuration } from '../../electron/protocol/index.ts'

/** With a true minus sign, which is as wide as a digit. */
export function formatFigure(value: number, digits = 4): string {
  if (!Number.isFinite(value)) return '–'
  const size = Math.abs(value)
  const text =
    size === 0
      ? '0'
      : size < 1e-4
        ? size.toExponential(1)
        : size >= 10 ** (digits - 1)
          ? formatCount(size)
          : size.toPrecision(digits)
  return value < 0 ? `−${text}` : text
}

/** A round number on an axis, without trailing zeros or rounding noise. */
export function formatTick(value: number): string {
  return String(Number(value.toPrecision(6))).replace('-', '−')
}

export function formatPercent(fraction: number): string {
  return `${Math.round(100 * fraction)}%`
}

/** A time within a recording: `1.25`, or `12:03.5` past a minute. */
export function formatTime(seconds: number, decimals: number): string {
  const rounded = Number(seconds.toFixed(decimals))
  if (rounded < 60) return rounded.toFixed(decimals)
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals > 0 ? decimals + 3 : 2, '0')}`
}

export function formatDate(iso: string): string {
  return new Date(iso).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  })
}

export function sentenceCase(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}

export function lastPart(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}
