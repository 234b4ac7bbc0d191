import { type ReactNode, useState } from 'react'
import type { Inspection } from '../../../electron/protocol/index.ts'
import { correct, useCorrections } from '../../run-state/corrections-store.ts'

/** The transcript, which can be corrected in place, over what the model heard. */
export function Transcript({
  inspection: { address, transcript, recognised },
}: {
  inspection: Inspection
}): ReactNode {
  const [typed, setTyped] = useState<string>()
  const corrected = useCorrections(({ saved }) => saved?.byRecordKey.get(address.key)?.words)
  const original = transcript.corpus.join(' ')
  const current = corrected?.join(' ') ?? original

  async function commit(): Promise<void> {
    const words = typed?.split(/\s+/).filter(Boolean)
    if (words && words.join(' ') !== current)
      await correct(address.key, { words: words.join(' ') === original ? null : words })
    setTyped((now) => (now === typed ? undefined : now))
  }

  return (
    <div className="texts">
      <label htmlFor="transcript">Transcript</label>
      <span className="transcript">
        <textarea
          id="transcript"
          className="input"
          spellCheck={false}
          readOnly={!transcript.isUsed}
          placeholder={corrected ? undefined : 'The corpus gives no words'}
          value={typed ?? current}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={() => void commit()}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && !event.nativeEvent.isComposing) {
              event.preventDefault()
              event.currentTarget.blur()
            }
            if (event.key === 'Escape') setTyped(undefined)
          }}
        />
        {corrected && (
          <span className="badge accent" title={`The corpus has: ${original}`}>
            Corrected
          </span>
        )}
      </span>
      {recognised !== undefined && (
        <>
          <span>Recognised</span>
          <p className="recognised" data-testid="recognised" tabIndex={0}>
            {recognised || <span className="muted">nothing</span>}
          </p>
        </>
      )}
    </div>
  )
}
