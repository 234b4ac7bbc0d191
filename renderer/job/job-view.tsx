import { CircleAlert, CircleCheck, FileX, FolderOpen, Play, Save } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Draft, DraftProblem, JobForm, Recipe } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { EmptyState } from '../controls/empty-state.tsx'
import { countOf } from '../drawing/format.ts'
import { runCommand } from '../platform/commands.ts'
import { request, useRequest, useTicks } from '../platform/requests.ts'
import { attemptSave } from '../platform/toasts.ts'
import { startOnceChecked, useCheck } from './check-store.ts'
import { CorpusCheckPanel } from './corpus-check.tsx'
import { editRecipe, useDraft } from './draft-store.ts'
import { checkedPartOf, textOf } from './draft.ts'
import { JobFormFields } from './job-form.tsx'
import './job.css'
import { ProblemsContext } from './value-field.tsx'

function Recipes({ recipes }: { recipes: readonly Recipe[] }): ReactNode {
  const chosen = useDraft((state) => state.recipe?.name)
  return (
    <div className="recipes" role="group" aria-label="Recipes">
      {recipes.map((recipe) => (
        <button
          key={recipe.name}
          data-testid={`recipe-${recipe.name}`}
          aria-pressed={recipe.name === chosen}
          onClick={() => editRecipe(recipe)}
        >
          <strong>{recipe.name}</strong>
          <span>{textOf(recipe.draft.description)}</span>
        </button>
      ))}
    </div>
  )
}

function Problems({
  problems,
  checkErrors,
}: {
  problems: readonly DraftProblem[]
  checkErrors: number
}): ReactNode {
  const count = problems.length + checkErrors
  const focus = (name: string): void => document.getElementsByName(name)[0]?.focus()
  return (
    <section className="review-section" aria-label="Problems" data-problems={problems.length}>
      <h2 className={count === 0 ? 'verdict good' : 'verdict'}>
        {count === 0 ? <CircleCheck /> : <CircleAlert />}
        {count === 0 ? 'Ready to start' : `${countOf(count, 'thing')} to settle`}
      </h2>
      {problems.map(({ path, message }) => (
        <button
          key={`${path.join('.')} ${message}`}
          className="problem-link"
          onClick={() => focus(path.join('.'))}
        >
          <code>{path.join('.')}</code> {message}
        </button>
      ))}
    </section>
  )
}

function Editor({ form, draft }: { form: JobForm; draft: Draft }): ReactNode {
  const edition = useDraft((state) => state.edition)
  const isStarting = useCheck((state) => state.start !== undefined)
  // Repeated, since a missing file may turn up.
  const review = useRequest('job/review', { draft }, useTicks(3000))
  const problems = review.value?.problems ?? (review.error ? [{ path: [], message: review.error }] : [])
  const isValid = review.value !== undefined && problems.length === 0
  const checkErrors = useCheck(
    ({ subject, check }) => (subject === checkedPartOf(draft) && check?.errors.length) || 0,
  )

  return (
    <>
      <header className="screen-header">
        <h1>New job</h1>
        <span className="spacer" />
        <Button icon={FolderOpen} onPress={() => runCommand('open-job')}>
          Open YAML…
        </Button>
        <Button icon={Save} onPress={() => attemptSave(request('job/save', { draft }))}>
          Save YAML…
        </Button>
        <Button
          look="primary"
          icon={Play}
          data-testid="start-job"
          isDisabled={!isValid}
          isPending={isStarting}
          onPress={() => startOnceChecked(draft)}
        >
          Start training
        </Button>
      </header>
      <div className="job">
        <div className="job-form">
          <div>
            <Recipes recipes={form.recipes} />
            <ProblemsContext value={problems}>
              <JobFormFields key={edition} schema={form.schema} draft={draft} />
            </ProblemsContext>
          </div>
        </div>
        <aside className="job-review" aria-label="Review" tabIndex={0}>
          {review.payload && <Problems problems={problems} checkErrors={checkErrors} />}
          <CorpusCheckPanel draft={draft} isValid={isValid} />
          <section className="review-section" aria-label="YAML">
            <h2>As YAML</h2>
            <pre>{review.value?.yaml}</pre>
          </section>
        </aside>
      </div>
    </>
  )
}

export function JobView(): ReactNode {
  const { value: form, error } = useRequest('job/form', {})
  const draft = useDraft((state) => state.draft)
  if (!form) return error ? <EmptyState icon={FileX} title="The recipes cannot be read" text={error} /> : null
  if (draft) return <Editor form={form} draft={draft} />
  return (
    <>
      <header className="screen-header">
        <h1>New job</h1>
      </header>
      <div className="recipe-choice">
        <h2>Start from a recipe</h2>
        <p className="muted">
          A recipe is a whole job, short of your files. Every setting can be changed afterwards.
        </p>
        <Recipes recipes={form.recipes} />
        <Button look="quiet" icon={FolderOpen} onPress={() => runCommand('open-job')}>
          Or open a job’s YAML…
        </Button>
      </div>
    </>
  )
}
