import { type ReactNode, useState } from 'react'
import { type Inspection, originalKey } from '../../electron/protocol/index.ts'
import { correct } from '../run-state/corrections-store.ts'

interface Props {
  readonly inspection: Inspection
  readonly corrected?: readonly string[]
  /** Where a job trains on frame labels, other words would change nothing. */
  readonly isFixed: boolean
}

/** The transcript, which can be corrected in place, over what the model heard. */
export function Transcript({
  inspection: { key, transcript, recognised },
  corrected,
  isFixed,
}: Props): ReactNode {
  const [typed, setTyped] = useState<string>()
  const original = transcript.join(' ')
  const current = corrected?.join(' ') ?? original

  function commit(): void {
    const words = typed?.split(/\s+/).filter(Boolean)
    setTyped(undefined)
    if (words && words.join(' ') !== current)
      correct(originalKey(key), { words: words.join(' ') === original ? undefined : words })
  }

  return (
    <div className="texts">
      <label htmlFor="transcript">Transcript</label>
      <span className="transcript">
        <input
          id="transcript"
          className="input"
          spellCheck={false}
          readOnly={isFixed}
          placeholder="The corpus gives no words"
          value={typed ?? current}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={commit}
          onKeyDown={(event) => {
            if (event.key === 'Enter') event.currentTarget.blur()
            if (event.key === 'Escape') setTyped(undefined)
          }}
        />
        {corrected && (
          <span className="badge accent" title={`The run was trained on: ${original}`}>
            Corrected for new jobs
          </span>
        )}
      </span>
      {recognised !== undefined && (
        <>
          <span>Recognised</span>
          <p className="clipped recognised" data-testid="recognised" title={recognised}>
            {recognised || <span className="muted">nothing</span>}
          </p>
        </>
      )}
    </div>
  )
}
