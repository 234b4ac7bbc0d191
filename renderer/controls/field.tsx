import { File, Folder } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import type { FieldSchema } from '../../electron/protocol/index.ts'
import { droppedPaths, request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import { IconButton } from './buttons.tsx'

/** What ties an input to its label, help and problem. */
export interface InputLinks {
  readonly id: string
  readonly name?: string
  readonly 'aria-describedby': string
  readonly 'aria-invalid': boolean
}

interface FieldProps {
  readonly label: string
  readonly name?: string
  readonly help?: string
  readonly problem?: string
  readonly isNeeded?: boolean
  readonly wide?: boolean
  readonly children: (links: InputLinks) => ReactNode
}

export function Field({ label, name, help, problem, isNeeded, wide, children }: FieldProps): ReactNode {
  const id = useId()
  return (
    <div className={wide ? 'field wide' : 'field'}>
      <label htmlFor={id}>
        {label}
        {isNeeded && <small>needed</small>}
      </label>
      {children({ id, name, 'aria-describedby': `${id}-help`, 'aria-invalid': problem !== undefined })}
      <p id={`${id}-help`} className={problem === undefined ? 'help' : 'help problem'}>
        {problem ?? help}
      </p>
    </div>
  )
}

interface PathProps extends Omit<FieldProps, 'children' | 'wide'> {
  readonly kind: NonNullable<FieldSchema['path']>
  readonly value: string
  /** Where `value` leads, if it is relative. */
  readonly place?: string
  readonly onChange: (path: string) => void
}

/** A path that can be typed, picked or dropped. */
export function PathField({ kind, value, place, onChange, ...field }: PathProps): ReactNode {
  const picker = (kind: 'file' | 'folder'): ReactNode => (
    <IconButton
      icon={kind === 'file' ? File : Folder}
      label={`Choose a ${kind}: ${field.label}`}
      onPress={() =>
        attempt(
          request('path/pick', { kind, title: field.label, near: place ?? value }).then(
            (path) => path && onChange(path),
          ),
        )
      }
    />
  )
  return (
    <Field wide {...field} help={place ?? field.help}>
      {(links) => (
        <span
          className="path-input"
          onDragOver={(event) => event.preventDefault()}
          onDrop={(event) => {
            event.preventDefault()
            onChange(droppedPaths(event)[0] ?? value)
          }}
        >
          <input
            className="input"
            spellCheck={false}
            value={value}
            onChange={(event) => onChange(event.target.value)}
            {...links}
          />
          {kind !== 'folder' && picker('file')}
          {kind !== 'file' && picker('folder')}
        </span>
      )}
    </Field>
  )
}
