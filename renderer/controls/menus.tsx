import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { Menu, MenuItem, MenuTrigger, Popover } from 'react-aria-components'
import type { Option } from './buttons.tsx'

export interface Action {
  readonly label: string
  readonly run: () => void
}

export function ActionMenu({
  trigger,
  actions,
}: {
  trigger: ReactNode
  actions: readonly Action[]
}): ReactNode {
  return (
    <MenuTrigger>
      {trigger}
      <Popover className="popover" placement="bottom end">
        <Menu className="menu">
          {actions.map(({ label, run }) => (
            <MenuItem key={label} onAction={run}>
              {label}
            </MenuItem>
          ))}
        </Menu>
      </Popover>
    </MenuTrigger>
  )
}

interface ChoiceProps<Id extends string> {
  readonly trigger: ReactNode
  readonly options: readonly Option<Id>[]
  readonly chosen: readonly Id[]
  readonly multiple?: boolean
  readonly onChange: (chosen: Id[]) => void
}

export function ChoiceMenu<Id extends string>({
  trigger,
  options,
  chosen,
  multiple,
  onChange,
}: ChoiceProps<Id>): ReactNode {
  return (
    <MenuTrigger>
      {trigger}
      <Popover className="popover" placement="bottom end">
        <Menu
          className="menu"
          selectionMode={multiple ? 'multiple' : 'single'}
          disallowEmptySelection
          selectedKeys={chosen}
          onSelectionChange={(keys) =>
            onChange(options.map(({ id }) => id).filter((id) => keys === 'all' || keys.has(id)))
          }
        >
          {options.map(({ id, label }) => (
            <MenuItem key={id} id={id} textValue={id}>
              <Check className="tick" />
              {label}
            </MenuItem>
          ))}
        </Menu>
      </Popover>
    </MenuTrigger>
  )
}
