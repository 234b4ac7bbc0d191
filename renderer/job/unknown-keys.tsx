import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Draft, nearestName } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { withValue } from './draft.ts'
import type { ValueProps } from './value-field.tsx'

/** A key of an opened file that no job has. It has no field, so it is renamed or removed here. */
export function UnknownKeys({
  schema: { properties },
  path,
  value,
  onChange,
}: ValueProps & { value: Draft }): ReactNode {
  if (!properties) return null
  const unknown = Object.keys(value).filter((key) => !Object.hasOwn(properties, key))
  return unknown.map((key) => {
    const meant = nearestName(key, Object.keys(properties))
    const without = withValue(value, [key], undefined)
    return (
      <div key={key} className="unknown-key" role="group" aria-label={`Unknown key ${key}`}>
        <CircleAlert />
        <span className="clipped">
          <code>{key}</code> is not a setting.
        </span>
        <span className="spacer" />
        {meant && value[meant] === undefined && (
          <Button onPress={() => onChange(withValue(without, [meant], value[key]))}>Rename to {meant}</Button>
        )}
        <Button name={[...path, key].join('.')} onPress={() => onChange(without)}>
          Remove
        </Button>
      </div>
    )
  })
}
