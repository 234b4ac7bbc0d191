import { CircleAlert, CircleCheck, FileX, FolderOpen, Play, Save } from 'lucide-react'
import type { ReactNode } from 'react'
import type { DraftProblem, JobForm, Recipe, WrittenJob } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { EmptyState, Notice } from '../controls/empty-state.tsx'
import { countOf, lastPart } from '../drawing/format.ts'
import { runCommand } from '../platform/commands.ts'
import { useRequest, useTicks } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import { startOnceChecked, useCheck } from './check-store.ts'
import { CorpusCheckPanel } from './corpus-check.tsx'
import { bringBackReplaced, editRecipe, forgetReplaced, saveJob, useDraft } from './draft-store.ts'
import { checkedPartOf, textOf } from './draft.ts'
import { JobFormFields } from './job-form.tsx'
import './job.css'
import { ReviewContext } from './value-field.tsx'

function Recipes({ recipes }: { recipes: readonly Recipe[] }): ReactNode {
  const chosen = useDraft((state) => state.current?.recipe?.name)
  return (
    <div className="recipes" role="group" aria-label="Recipes">
      {recipes.map((recipe) => (
        <button
          key={recipe.name}
          data-testid={`recipe-${recipe.name}`}
          title={textOf(recipe.draft.description)}
          aria-pressed={recipe.name === chosen}
          onClick={() => attempt(editRecipe(recipe))}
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

function Editor({ form, job }: { form: JobForm; job: WrittenJob }): ReactNode {
  const { edition, replaced } = useDraft()
  const wasTakenBack = useCheck((state) => state.wasTakenBack)
  const isStarting = useCheck((state) => state.start !== undefined)
  // Repeated, since a missing file may turn up.
  const review = useRequest('job/review', job, useTicks(3000))
  const problems = review.value?.problems ?? (review.error ? [{ path: [], message: review.error }] : [])
  const isValid = review.value !== undefined && problems.length === 0
  const checkErrors = useCheck(
    ({ subject, check }) => (subject === checkedPartOf(job) && check?.errors.length) || 0,
  )

  return (
    <>
      <header className="screen-header">
        <h1 className="clipped" title={job.file?.path}>
          {job.file ? lastPart(job.file.path) : 'New job'}
        </h1>
        <span className="spacer" />
        <Button icon={FolderOpen} onPress={() => runCommand('open-job')}>
          Open YAML…
        </Button>
        <Button icon={Save} onPress={() => saveJob(job)}>
          Save YAML…
        </Button>
        <Button
          look="primary"
          icon={Play}
          data-testid="start-job"
          isDisabled={!isValid}
          isPending={isStarting}
          onPress={() => startOnceChecked(job)}
        >
          Start training
        </Button>
      </header>
      {wasTakenBack && (
        <Notice kind="warning">
          The job was changed while its start was waiting, so it will not start until you say so again.
        </Notice>
      )}
      {replaced && (
        <Notice
          kind="note"
          actions={
            <>
              <Button look="quiet" onPress={bringBackReplaced}>
                Bring it back
              </Button>
              <Button look="quiet" onPress={forgetReplaced}>
                Forget it
              </Button>
            </>
          }
        >
          This took the place of “{textOf(replaced.job.draft.name) || 'job'}”, which you had not saved.
        </Notice>
      )}
      <div className="job">
        <div className="job-form">
          <div>
            <Recipes recipes={form.recipes} />
            <ReviewContext value={{ problems, places: review.value?.places ?? {} }}>
              <JobFormFields key={edition} schema={form.schema} draft={job.draft} />
            </ReviewContext>
          </div>
        </div>
        <aside className="job-review" aria-label="Review" tabIndex={0}>
          {review.payload && <Problems problems={problems} checkErrors={checkErrors} />}
          <CorpusCheckPanel job={job} isValid={isValid} />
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
  const job = useDraft((state) => state.current?.job)
  if (!form) return error ? <EmptyState icon={FileX} title="The recipes cannot be read" text={error} /> : null
  if (job) return <Editor form={form} job={job} />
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
