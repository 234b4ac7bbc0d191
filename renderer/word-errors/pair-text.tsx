import type { ReactNode } from 'react'
import type { WordPair } from '../../electron/protocol/index.ts'

/** A right word as it is; of an error, what was said struck out and what was heard marked. */
export function PairText({ pair: [said, heard] }: { pair: WordPair }): ReactNode {
  if (heard === undefined) return said
  return (
    <span className="word-error">
      {said && <del>{said}</del>}
      {said && heard && ' '}
      {heard && <ins>{heard}</ins>}
    </span>
  )
}

export function describePair([said, heard]: WordPair): string {
  if (heard === undefined) return said
  return !said
    ? `“${heard}” was added`
    : !heard
      ? `“${said}” was missed`
      : `“${said}” was heard as “${heard}”`
}
