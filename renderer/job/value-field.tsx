import { createContext, type ReactNode, useContext, useState } from 'react'
import type {
  DraftProblem,
  DraftReview,
  DraftValue,
  FieldSchema,
  KeyPath,
} from '../../electron/protocol/index.ts'
import { Field, type InputLinks, PathField } from '../controls/field.tsx'
import { Select } from '../controls/select.tsx'
import { labelOf, textOf, valueOf } from './draft.ts'

export const ReviewContext = createContext<Pick<DraftReview, 'problems' | 'places'>>({
  problems: [],
  places: {},
})

/** The problems at a key path or under it. */
export function problemsUnder(problems: readonly DraftProblem[], path: KeyPath): DraftProblem[] {
  return problems.filter((problem) => path.every((key, depth) => problem.path[depth] === key))
}

export interface ValueProps {
  readonly schema: FieldSchema
  readonly path: KeyPath
  readonly value: DraftValue | undefined
  readonly onChange: (value: DraftValue | undefined) => void
}

function TextInput({ schema, value, onChange, links }: ValueProps & { links: InputLinks }): ReactNode {
  // "0." and "1e" must survive on their way to being numbers.
  const [typed, setTyped] = useState<string>()
  return (
    <input
      className="input"
      spellCheck={false}
      placeholder={textOf(schema.default)}
      value={typed ?? textOf(value)}
      onChange={({ target }) => {
        setTyped(target.value)
        onChange(valueOf(target.value, schema))
      }}
      onBlur={() => setTyped(undefined)}
      {...links}
    />
  )
}

function Input(props: ValueProps & { links: InputLinks }): ReactNode {
  const { schema, value, onChange, links } = props
  const shown = value ?? schema.default
  if (schema.type === 'boolean') {
    return (
      <input
        className="switch"
        type="checkbox"
        role="switch"
        checked={shown === true}
        onChange={({ target }) => onChange(target.checked)}
        {...links}
      />
    )
  }
  if (!schema.enum) return <TextInput {...props} />
  const choices = new Set([
    ...(schema.default === undefined ? [''] : []),
    ...schema.enum.map(String),
    textOf(shown),
  ])
  return (
    <Select
      options={[...choices].map((id) => ({ id, label: id || 'automatic' }))}
      value={textOf(shown)}
      onChange={(id) => onChange(valueOf(id, schema))}
      {...links}
    />
  )
}

/** One setting: a path, a switch, a choice, or text that stands for a number or a list. */
export function ValueField(props: ValueProps): ReactNode {
  const { schema, path, value, onChange } = props
  const { problems, places } = useContext(ReviewContext)
  const problem = problemsUnder(problems, path).at(0)?.message
  // A field that has not been filled in yet is not a mistake, and its help says what belongs there.
  const isNeeded = problem !== undefined && value === undefined && schema.default === undefined
  const field = {
    label: labelOf(String(path.at(-1))),
    name: path.join('.'),
    help: schema.description,
    isNeeded,
    problem: isNeeded ? undefined : problem,
  }
  if (schema.path)
    return (
      <PathField
        kind={schema.path}
        place={places[field.name]}
        value={textOf(value)}
        onChange={(text) => onChange(text || undefined)}
        {...field}
      />
    )
  return <Field {...field}>{(links) => <Input {...props} links={links} />}</Field>
}
