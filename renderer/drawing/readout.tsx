import type { ReactNode } from 'react'
import { createPortal } from 'react-dom'

/** A title and lines of detail. They are set as text, never as markup: keys and words may hold anything. */
export type ReadoutLines = readonly [string, ...string[]]

export interface Hover {
  readonly clientX: number
  readonly clientY: number
  readonly lines: ReadoutLines
}

const gap = 14

export function Readout({ hover: { clientX, clientY, lines } }: { hover: Hover }): ReactNode {
  const [title, ...details] = lines
  const style = {
    ...(clientX > innerWidth - 280 ? { right: innerWidth - clientX + gap } : { left: clientX + gap }),
    ...(clientY > innerHeight - 110 ? { bottom: innerHeight - clientY + gap } : { top: clientY + gap }),
  }
  return createPortal(
    <div className="readout" data-testid="readout" style={style}>
      <strong>{title}</strong>
      {details.map((line) => (
        <span key={line}>{line}</span>
      ))}
    </div>,
    document.body,
  )
}
