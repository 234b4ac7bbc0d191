import type { ReactNode } from 'react'

interface Props {
  readonly values: readonly number[]
  readonly width: number
  readonly height: number
}

const margin = 2.5

export function Sparkline({ values, width, height }: Props): ReactNode {
  const finite = values.filter(Number.isFinite)
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity)
  const high = finite.reduce((a, b) => Math.max(a, b), -Infinity)
  const points = finite.map((value, index) => [
    margin + (width - 2 * margin) * (finite.length > 1 ? index / (finite.length - 1) : 1),
    margin + (height - 2 * margin) * (high > low ? (high - value) / (high - low) : 0.5),
  ])
  const last = points.at(-1)
  return (
    <svg width={width} height={height} style={{ display: 'block' }} aria-hidden>
      <polyline
        points={points.join(' ')}
        fill="none"
        stroke="var(--point)"
        strokeWidth="1.25"
        strokeLinejoin="round"
      />
      {last && <circle cx={last[0]} cy={last[1]} r="1.75" fill="var(--accent)" />}
    </svg>
  )
}
