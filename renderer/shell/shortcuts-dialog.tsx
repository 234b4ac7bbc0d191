import type { ReactNode } from 'react'
import { type Command, commands } from '../../electron/protocol/index.ts'
import { Dialog } from '../controls/dialog.tsx'
import { sentenceCase } from '../drawing/format.ts'
import { keysOf } from '../platform/commands.ts'

const allCommands = Object.keys(commands) as Command[]
const groups = [...new Set(allCommands.map((command) => commands[command].group))]

const gestures = [
  ['Zoom a plot or the tracks', 'Ctrl+Wheel'],
  ['Scroll in time', 'Shift+Wheel'],
  ['Select points, or sound', 'Drag'],
  ['Hear a word or phone', 'Click'],
]

const rowOf = (command: Command): string[] => [
  sentenceCase(commands[command].label.toLowerCase().replace('…', '')),
  keysOf(command),
]

function Group({ title, rows }: { title: string; rows: readonly string[][] }): ReactNode {
  return (
    <section>
      <h3>{title}</h3>
      <dl>
        {rows.map(([label, keys]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </section>
  )
}

export function ShortcutsDialog(): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts">
      <div className="shortcuts">
        {groups.map((group) => (
          <Group
            key={group}
            title={group}
            rows={allCommands.filter((command) => commands[command].group === group).map(rowOf)}
          />
        ))}
        <Group title="Pointer" rows={gestures} />
      </div>
    </Dialog>
  )
}
