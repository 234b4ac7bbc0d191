import { Ban, Check, Play, Square, Undo2 } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import type { Decision, SpokenSuspect, WordEdit } from '../../electron/protocol/index.ts'
import { Button, IconButton } from '../controls/buttons.tsx'
import { Field } from '../controls/field.tsx'
import { playSound, stopSound, usePlayer } from '../inspector/timeline/player.ts'
import { keysOf, useCommand } from '../platform/commands.ts'
import { attempt } from '../platform/toasts.ts'

/** Heard on either side of a doubted word, which means little alone. */
const leadSeconds = 0.6

export function listenTo({ audio, seconds }: SpokenSuspect, edit?: WordEdit): void {
  const stretch = edit
    ? { start: Math.max(0, edit.start - leadSeconds), end: Math.min(seconds, edit.end + leadSeconds) }
    : { start: 0, end: seconds }
  attempt(playSound(audio, stretch))
}

interface Props {
  readonly suspect: SpokenSuspect
  readonly decision?: Decision
  readonly isKept: boolean
  readonly onDecide: (decision: Decision) => void
}

const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? []

/** One utterance: hear it, and keep it, mend it or leave it out. */
export function SuspectPane({ suspect, decision, isKept, onDecide }: Props): ReactNode {
  const { key, score, transcript, proposal, reasons, edits = [] } = suspect
  const isPlaying = usePlayer((state) => state.playing !== undefined)
  const [typed, setTyped] = useState<string>()
  const corrected = decision?.words?.join(' ')
  const play = (): void => (isPlaying ? stopSound() : listenTo(suspect))
  const accept = (): void => void (proposal !== undefined && onDecide({ words: wordsOf(proposal) }))
  const toggle = (): void => onDecide({ words: decision?.words, excluded: isKept })
  function commit(): void {
    const words = wordsOf(typed ?? '')
    if (typed !== undefined) onDecide(words.join(' ') === transcript ? {} : { words })
    setTyped(undefined)
  }
  useCommand('play', play)
  useCommand('accept', accept)
  useCommand('exclude', toggle)
  // A press on another row removes the field before it can lose the focus.
  const onLeaving = useEffectEvent(() => {
    commit()
    stopSound()
  })
  useEffect(() => () => onLeaving(), [])

  return (
    <section className="pane suspect-pane" aria-label="Utterance" data-key={key} data-playing={isPlaying}>
      <div className="toolbar">
        <IconButton
          icon={isPlaying ? Square : Play}
          label={isPlaying ? 'Stop' : 'Play'}
          keys={keysOf('play')}
          onPress={play}
        />
        <h2 className="clipped">{key}</h2>
        <span className="muted">
          {suspect.seconds.toFixed(1)} s, score {score.toFixed(1)}
        </span>
        <span className="spacer" />
        <Button icon={isKept ? Ban : Undo2} onPress={toggle}>
          {isKept ? 'Leave out' : 'Keep'} <kbd>{keysOf('exclude')}</kbd>
        </Button>
      </div>
      <div className="suspect-body">
        <Field
          label="Transcript"
          help={corrected === undefined ? undefined : `The corpus has: ${transcript}`}
        >
          {(links) => (
            <textarea
              className="input"
              spellCheck={false}
              value={typed ?? corrected ?? transcript}
              onChange={({ target }) => setTyped(target.value)}
              onBlur={commit}
              onKeyDown={(event) => {
                if (event.key !== 'Enter') return
                event.preventDefault()
                event.currentTarget.blur()
              }}
              {...links}
            />
          )}
        </Field>
        <ul className="doubts">
          {edits.map((edit) => (
            <li key={edit.at}>
              <IconButton
                icon={Play}
                label={`Hear it at ${edit.start.toFixed(1)} s`}
                onPress={() => listenTo(suspect, edit)}
              />
              <span className="badge warning">{edit.kind}</span>
              {edit.written.length > 0 && <del>{edit.written.join(' ')}</del>}
              {edit.heard.length > 0 && <ins>{edit.heard.join(' ')}</ins>}
            </li>
          ))}
        </ul>
        <p className="muted">{reasons.join('. ')}.</p>
        {proposal !== undefined && (
          <div className="proposal">
            <h3>Proposed</h3>
            <p>{proposal}</p>
            {corrected === proposal ? (
              <Button icon={Undo2} onPress={() => onDecide({})}>
                Take it back
              </Button>
            ) : (
              <Button look="primary" icon={Check} onPress={accept}>
                Accept <kbd>{keysOf('accept')}</kbd>
              </Button>
            )}
          </div>
        )}
      </div>
    </section>
  )
}
