import { Merge, Split, WandSparkles } from 'lucide-react'
import { type ReactNode, type Ref, useState } from 'react'
import type { AnnotationTier, Command, Interval } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { formatTime } from '../drawing/format.ts'
import { keysOf, runCommand } from '../platform/commands.ts'

interface Props {
  readonly tier?: AnnotationTier
  readonly interval?: Interval
  readonly field: Ref<HTMLInputElement>
  readonly can: Readonly<Record<'split' | 'merge' | 'realign', boolean>>
  readonly isRealigning: boolean
  readonly onRelabel: (text: string) => void
  /** The user has finished typing. */
  readonly onDone: () => void
}

function LabelField({
  interval,
  field,
  onRelabel,
  onDone,
}: Pick<Props, 'interval' | 'field' | 'onRelabel' | 'onDone'>): ReactNode {
  // It remembers whose label it is, since a click elsewhere chooses another interval before the field loses focus.
  const [typed, setTyped] = useState<{ text: string; commit: (text: string) => void }>()
  return (
    <input
      ref={field}
      className="input"
      aria-label="Label"
      spellCheck={false}
      readOnly={!interval}
      placeholder={interval ? 'No label' : 'Click an interval to change its label'}
      value={typed?.text ?? interval?.text ?? ''}
      onChange={({ target }) => setTyped({ text: target.value, commit: typed?.commit ?? onRelabel })}
      onBlur={({ target }) => {
        if (target.dataset.cancelled === undefined) typed?.commit(typed.text)
        delete target.dataset.cancelled
        setTyped(undefined)
      }}
      onKeyDown={({ key, currentTarget }) => {
        if (key === 'Escape') currentTarget.dataset.cancelled = ''
        if (key === 'Enter' || key === 'Escape') onDone()
      }}
    />
  )
}

/** The chosen interval's label, and what can be done to it. */
export function EditBar(props: Props): ReactNode {
  const { tier, interval, can, isRealigning } = props
  const button = (command: Command & keyof Props['can'], icon: typeof Split, label: string): ReactNode => (
    <Button
      look="quiet"
      icon={icon}
      isDisabled={!can[command]}
      isPending={command === 'realign' && isRealigning}
      onPress={() => runCommand(command)}
    >
      {label} <kbd aria-hidden>{keysOf(command)}</kbd>
    </Button>
  )
  const times = interval && (tier?.points ? [interval.start] : [interval.start, interval.end])
  return (
    <div className="toolbar edit-bar" role="group" aria-label="Edit">
      <span className="clipped muted">{tier?.name ?? 'Label'}</span>
      <LabelField {...props} />
      <span className="muted number" data-testid="chosen-times">
        {times && `${times.map((seconds) => formatTime(seconds, 3)).join(' to ')} s`}
      </span>
      <span className="button-row">
        {button('split', Split, tier?.points ? 'Add point' : 'Split')}
        {button('merge', Merge, tier?.points ? 'Remove point' : 'Merge')}
        {button('realign', WandSparkles, 'Realign')}
      </span>
    </div>
  )
}
