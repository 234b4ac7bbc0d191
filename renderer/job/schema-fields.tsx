// The form is drawn from the job's JSON Schema, so a new key appears here without a line of code.
import { ArrowUp, ChevronDown, ChevronUp, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useContext, useState } from 'react'
import { criterionFacts, type Draft, type FieldSchema } from '../../electron/protocol/index.ts'
import { Button, IconButton } from '../controls/buttons.tsx'
import { Field } from '../controls/field.tsx'
import { Select } from '../controls/select.tsx'
import { countOf } from '../drawing/format.ts'
import { blankOf, isMapping, labelOf, switchedVariant, tagOf, textOf, withValue } from './draft.ts'
import { UnknownKeys } from './unknown-keys.tsx'
import { problemsUnder, ReviewContext, ValueField, type ValueProps } from './value-field.tsx'

const variantTitles: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.entries(criterionFacts).map(([kind, { title }]) => [kind, title])),
  sgd: 'SGD',
  dnn: 'DNN',
  tdnn: 'TDNN',
  lstm: 'LSTM',
  blstm: 'BLSTM',
  frames: 'Shuffled frames',
  utterances: 'Whole utterances',
}

/** A group shows this many of its settings before the user asks for the rest. */
const settingsInSight = 3

export function isGroup({ oneOf, properties, items }: FieldSchema): boolean {
  return Boolean(oneOf ?? properties ?? (items && isGroup(items)))
}

interface MappingProps extends ValueProps {
  /** The keys to show at first (default: the first few). Any that is set, or has a problem, is shown too. */
  readonly inSight?: readonly string[]
  /** Keys that another part of the form shows. */
  readonly elsewhere?: readonly string[]
  /** Stands before the fields. */
  readonly lead?: ReactNode
}

export function MappingFields({
  schema,
  path,
  value,
  onChange,
  inSight,
  elsewhere,
  lead,
}: MappingProps): ReactNode {
  const { problems } = useContext(ReviewContext)
  const [showsAll, setShowsAll] = useState(false)
  // An emptied field stays where it is.
  const [touched, setTouched] = useState<readonly string[]>([])
  const mapping = isMapping(value) ? value : {}
  const fields = Object.entries(schema.properties ?? {}).filter(
    ([key, field]) => field.const === undefined && !elsewhere?.includes(key),
  )
  const usual =
    inSight ?? fields.filter(([, field], index) => index < settingsInSight || field.oneOf).map(([key]) => key)
  const matters = ([key, field]: [string, FieldSchema]): boolean =>
    [...usual, ...touched].includes(key) ||
    (mapping[key] !== undefined && textOf(mapping[key]) !== textOf(field.default)) ||
    problemsUnder(problems, [...path, key]).length > 0
  const rest = fields.filter((field) => !matters(field)).length
  const leading = (inSight ?? []).flatMap((key) => fields.filter(([other]) => other === key))
  const shown = [...new Set([...leading, ...(showsAll ? fields : fields.filter(matters))])]

  const propsOf = ([key, field]: [string, FieldSchema]): ValueProps => ({
    schema: field,
    path: [...path, key],
    value: mapping[key],
    onChange(next) {
      setTouched([...new Set([...touched, key])])
      onChange(withValue(mapping, [key], next))
    },
  })
  return (
    <>
      <UnknownKeys schema={schema} path={path} value={mapping} onChange={onChange} />
      <div className="fields">
        {lead}
        {shown.map((field) => !isGroup(field[1]) && <ValueField key={field[0]} {...propsOf(field)} />)}
      </div>
      {shown.map((field) => isGroup(field[1]) && <Subgroup key={field[0]} {...propsOf(field)} />)}
      {rest > 0 && (
        <Button look="quiet" icon={showsAll ? ChevronUp : ChevronDown} onPress={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Fewer settings' : countOf(rest, 'more setting')}
        </Button>
      )}
    </>
  )
}

function UnionFields({
  schema,
  path,
  value,
  onChange,
  variants,
}: ValueProps & { variants: readonly FieldSchema[] }): ReactNode {
  const { problems } = useContext(ReviewContext)
  const tag = tagOf(variants) ?? 'kind'
  const nameOf = (variant: FieldSchema): string => textOf(variant.properties?.[tag].const)
  const current = [value, schema.default].find(isMapping) ?? {}
  const name = textOf(current[tag])
  const variant = variants.find((variant) => nameOf(variant) === name)
  const lead = (
    <Field
      label={labelOf(tag)}
      name={[...path, tag].join('.')}
      help={variant?.properties?.[tag].description}
      problem={problemsUnder(problems, [...path, tag]).at(0)?.message}
    >
      {(links) => (
        <Select
          options={[...new Set([...variants.map(nameOf), name])].map((id) => ({
            id,
            label: variantTitles[id] ?? labelOf(id),
          }))}
          value={name}
          onChange={(id) =>
            onChange(
              switchedVariant(
                current,
                variant,
                variants.find((other) => nameOf(other) === id) ?? variants[0],
                tag,
              ),
            )
          }
          {...links}
        />
      )}
    </Field>
  )
  return <MappingFields schema={variant ?? {}} path={path} value={current} onChange={onChange} lead={lead} />
}

function ListFields({ path, value, onChange, item }: ValueProps & { item: FieldSchema }): ReactNode {
  const items = Array.isArray(value) ? value : []
  const noun = labelOf(String(path.at(-1))).replace(/s$/, '')
  const change = (next: typeof items): void => onChange(next.length > 0 ? next : undefined)
  const added = (): Draft => ({
    ...blankOf(item),
    ...(item.properties?.name && { name: `${noun.split(' ')[0].toLowerCase()}${items.length + 1}` }),
  })
  return (
    <>
      {items.map((entry, index) => (
        <div key={index} className="list-item" role="group" aria-label={`${noun} ${index + 1}`}>
          <header>
            <h3>{`${noun} ${index + 1}`}</h3>
            <span className="spacer" />
            {index > 0 && (
              <IconButton
                icon={ArrowUp}
                label="Move up"
                onPress={() => change(items.toSpliced(index - 1, 2, entry, items[index - 1]))}
              />
            )}
            <IconButton icon={Trash2} label="Remove" onPress={() => change(items.toSpliced(index, 1))} />
          </header>
          <GroupFields
            schema={item}
            path={[...path, index]}
            value={entry}
            onChange={(next) => change(items.with(index, next ?? {}))}
          />
        </div>
      ))}
      <Button icon={Plus} onPress={() => change([...items, added()])}>
        Add {noun.toLowerCase()}
      </Button>
    </>
  )
}

/** The fields of a mapping, of a union of mappings, or of a list of either. */
export function GroupFields(props: MappingProps): ReactNode {
  const { oneOf, items } = props.schema
  if (oneOf) return <UnionFields {...props} variants={oneOf} />
  return items ? <ListFields {...props} item={items} /> : <MappingFields {...props} />
}

/** A group within a group. One that has no default is off until it is switched on. */
function Subgroup(props: ValueProps): ReactNode {
  const { schema, path, value, onChange } = props
  const title = labelOf(String(path.at(-1)))
  const canBeOff = schema.default === undefined && !schema.items && path.at(-1) !== 'criterion'
  return (
    <div className="subgroup" role="group" aria-label={title}>
      <header>
        <h4>{title}</h4>
        {canBeOff && (
          <input
            className="switch"
            type="checkbox"
            role="switch"
            aria-label={title}
            checked={value !== undefined}
            onChange={({ target }) => onChange(target.checked ? blankOf(schema) : undefined)}
          />
        )}
      </header>
      <div className="group-body">
        {canBeOff && value === undefined ? (
          <p className="muted">{schema.description}</p>
        ) : (
          <GroupFields {...props} />
        )}
      </div>
    </div>
  )
}
