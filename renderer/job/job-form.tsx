import { ChevronRight } from 'lucide-react'
import { type ReactNode, useContext, useState } from 'react'
import { type Draft, type FieldSchema, takesRecordings } from '../../electron/protocol/index.ts'
import { setValue } from './draft-store.ts'
import { labelOf, leadingKeys, summaryOf } from './draft.ts'
import { GroupFields, isGroup, MappingFields } from './schema-fields.tsx'
import { problemsUnder, ReviewContext } from './value-field.tsx'

interface SectionProps {
  readonly name: string
  readonly schema: FieldSchema
  readonly draft: Draft
  readonly inSight?: readonly string[]
}

function fieldsOf({ name, schema, draft, inSight }: SectionProps): ReactNode {
  return (
    <div className="group-body">
      <GroupFields
        schema={schema}
        path={[name]}
        value={draft[name]}
        inSight={inSight}
        onChange={(value) => setValue([name], value)}
      />
    </div>
  )
}

/** Settings that a recipe has already chosen. A problem among them unfolds them. */
function FoldedSection(props: SectionProps): ReactNode {
  const { name, schema, draft } = props
  const hasProblem = problemsUnder(useContext(ReviewContext).problems, [name]).length > 0
  const [isOpen, setOpen] = useState(false)
  if (hasProblem && !isOpen) setOpen(true)
  return (
    <section className="folded-section" aria-label={labelOf(name)}>
      <h2>
        <button aria-expanded={isOpen} data-section={name} onClick={() => setOpen(!isOpen)}>
          <span>
            <ChevronRight />
            {labelOf(name)}
          </span>
          <span className="clipped muted">
            {(!isOpen && summaryOf(draft[name], schema)) || schema.description}
          </span>
        </button>
      </h2>
      {isOpen && fieldsOf(props)}
    </section>
  )
}

export function JobFormFields({ schema, draft }: { schema: FieldSchema; draft: Draft }): ReactNode {
  const { corpus, ...others } = schema.properties ?? {}
  const groups = Object.entries(others).filter(([, field]) => isGroup(field))
  const inSight: Record<string, readonly string[] | undefined> = {
    features: takesRecordings(draft) ? ['kind', 'bins', 'sampleRate'] : [],
    reader: ['context'],
  }
  return (
    <>
      <section className="form-section" aria-label="Corpus">
        <header>
          <h2>Corpus</h2>
          <p className="muted">{corpus.description}</p>
        </header>
        {fieldsOf({ name: 'corpus', schema: corpus, draft, inSight: leadingKeys(draft) })}
      </section>
      <section className="form-section" aria-label="Job">
        <header>
          <h2>Job</h2>
        </header>
        <div className="group-body">
          <MappingFields
            schema={schema}
            path={[]}
            value={draft}
            inSight={['name', 'device']}
            elsewhere={['corpus', ...groups.map(([name]) => name)]}
            onChange={(value) => setValue([], value)}
          />
        </div>
      </section>
      {groups.map(([name, field]) => (
        <FoldedSection key={name} name={name} schema={field} draft={draft} inSight={inSight[name]} />
      ))}
    </>
  )
}
