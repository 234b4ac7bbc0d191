import type { ReactNode } from 'react'
import type { Draft, FieldSchema } from '../../electron/protocol/index.ts'
import { setValue, useDraft } from './draft-store.ts'
import { isMapping, labelOf } from './draft.ts'
import { GroupFields, isGroup, MappingFields } from './schema-fields.tsx'

function Section({
  title,
  note,
  children,
}: {
  title: string
  note?: string
  children: ReactNode
}): ReactNode {
  return (
    <section className="form-section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p className="muted">{note}</p>
      </header>
      <div className="group-body">{children}</div>
    </section>
  )
}

export function JobFormFields({ schema, draft }: { schema: FieldSchema; draft: Draft }): ReactNode {
  const corpusKeys = useDraft((state) => state.recipe?.corpusKeys)
  const fields = Object.entries(schema.properties ?? {})
  const plain = { properties: Object.fromEntries(fields.filter(([, field]) => !isGroup(field))) }
  const computesFeatures =
    corpusKeys?.includes('train') ?? (isMapping(draft.corpus) && 'train' in draft.corpus)
  const inSight: Record<string, readonly string[] | undefined> = {
    corpus: corpusKeys ?? [],
    features: computesFeatures ? ['kind', 'bins', 'sampleRate'] : [],
    reader: ['context'],
  }
  return (
    <>
      <Section title="Job">
        <MappingFields
          schema={plain}
          path={[]}
          value={{ ...draft }}
          inSight={['name', 'seed', 'device']}
          onChange={(value) => setValue([], value)}
        />
      </Section>
      {fields.map(
        ([key, field]) =>
          isGroup(field) && (
            <Section key={key} title={labelOf(key)} note={field.description}>
              <GroupFields
                schema={field}
                path={[key]}
                value={draft[key]}
                inSight={inSight[key]}
                onChange={(value) => setValue([key], value)}
              />
            </Section>
          ),
      )}
    </>
  )
}
