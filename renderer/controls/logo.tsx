import type { ReactNode } from 'react'

const nodes = [
  [4, 16],
  [12, 7],
  [12, 25],
  [20, 7],
  [20, 25],
  [28, 16],
]

/** A small lattice with its best path. */
export function Logo({ size }: { size: number }): ReactNode {
  return (
    <svg className="logo" viewBox="0 0 32 32" style={{ width: size, height: size }} aria-hidden>
      <path d="M4 16 12 25H20M12 25 20 7 28 16M12 7H20" strokeWidth="1.4" opacity="0.4" />
      <path d="M4 16 12 7 20 25 28 16" strokeWidth="2.4" />
      {nodes.map(([x, y]) => (
        <circle key={`${x},${y}`} cx={x} cy={y} r="2.7" />
      ))}
    </svg>
  )
}
