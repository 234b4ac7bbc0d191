import type { ReactNode } from 'react'
import { type Command, commands } from '../../electron/protocol/index.ts'
import { Dialog } from '../controls/dialog.tsx'
import { sentenceCase } from '../drawing/format.ts'
import { keysOf } from './commands.ts'

const gestures = [
  ['Zoom a plot or the tracks', 'Ctrl+Wheel'],
  ['Scroll in time', 'Shift+Wheel'],
  ['Select points, or sound', 'Drag'],
  ['Hear a word or phone', 'Click'],
]

export function ShortcutsDialog(): ReactNode {
  const keys = (Object.keys(commands) as Command[]).map((command) => [
    sentenceCase(commands[command].label.toLowerCase()),
    keysOf(command),
  ])
  return (
    <Dialog title="Keyboard shortcuts">
      <dl className="shortcuts">
        {[...keys, ...gestures].map(([label, keys]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  )
}
