// The job in the form. It is kept between launches, and so is the last edited one that another has replaced.
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import {
  type Draft,
  type DraftValue,
  type KeyPath,
  type Recipe,
  takesRecordings,
  type WrittenJob,
} from '../../electron/protocol/index.ts'
import { goTo, useNavigation } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'
import { attemptSave } from '../platform/toasts.ts'
import { leadingKeys, valueAt, withValue } from './draft.ts'

export interface FormJob {
  readonly job: WrittenJob
  /** The recipe that the job began as. */
  readonly recipe?: Recipe
  /** It holds something that is in no recipe or file. */
  readonly isEdited: boolean
}

interface DraftState {
  readonly current?: FormJob
  readonly replaced?: FormJob
  /** Counts the jobs that have been loaded, so that the fields forget their half-typed text. */
  readonly edition: number
}

export const useDraft = create<DraftState>()(
  persist((): DraftState => ({ edition: 0 }), { name: 'job-form', version: 1 }),
)

function show(next: FormJob): void {
  useDraft.setState(({ current, replaced, edition }) => ({
    current: next,
    replaced: current?.isEdited ? current : replaced,
    edition: edition + 1,
  }))
  goTo({ kind: 'job' })
}

/** Shows a job in the form. */
export function editDraft(draft: Draft, file?: WrittenJob['file']): void {
  show({ job: { draft, file }, isEdited: false })
}

export function bringBackReplaced(): void {
  const { replaced } = useDraft.getState()
  forgetReplaced()
  if (replaced) show(replaced)
}

export function forgetReplaced(): void {
  useDraft.setState({ replaced: undefined })
}

const given = (draft: Draft | undefined, key: string): DraftValue | undefined =>
  valueAt(draft, ['corpus', key])

/** Another recipe keeps the files that the user has given, as far as it takes them. */
export async function editRecipe(recipe: Recipe): Promise<void> {
  const { current } = useDraft.getState()
  if (current?.recipe?.name === recipe.name) return
  const keys = leadingKeys(recipe.draft)
  const isOwn = (key: string): boolean =>
    given(current?.job.draft, key) !== given(current?.recipe?.draft, key)
  const kept = keys.some((key) => given(recipe.draft, key) !== undefined) ? [] : keys.filter(isOwn)
  // The recipe is in no file, so a relative path would lose its starting folder.
  const places = current?.job.file ? (await request('job/review', current.job)).places : {}
  const draft = kept.reduce(
    (next, key) =>
      withValue(next, ['corpus', key], places[`corpus.${key}`] ?? given(current?.job.draft, key)),
    recipe.draft,
  )
  show({ job: { draft }, recipe, isEdited: kept.length > 0 })
}

/** Recordings fill the first empty place in the form that is on show. Elsewhere, they begin a CTC job. */
export async function editRecordings(corpus: string): Promise<void> {
  const draft = useDraft.getState().current?.job.draft
  if (draft && useNavigation.getState().screen.kind === 'job') {
    const empty = takesRecordings(draft) && ['train', 'dev'].find((key) => given(draft, key) === undefined)
    if (!empty) throw new Error(`Drop ${corpus} on the field that it belongs in.`)
    return setValue(['corpus', empty], corpus)
  }
  const recipe = (await request('job/form', {})).recipes.find(({ name }) => name === 'ctc')
  if (recipe)
    show({ job: { draft: withValue(recipe.draft, ['corpus', 'train'], corpus) }, recipe, isEdited: true })
}

export function setValue(path: KeyPath, value: DraftValue | undefined): void {
  const { current } = useDraft.getState()
  if (!current) return
  const job = { ...current.job, draft: withValue(current.job.draft, path, value) }
  useDraft.setState({ current: { ...current, job, isEdited: true } })
}

/** Once a job is in a run or a file, another may replace it without being kept. */
export function markStored(job: WrittenJob, storedAs = job): void {
  const { current } = useDraft.getState()
  if (current?.job === job) useDraft.setState({ current: { ...current, job: storedAs, isEdited: false } })
}

export function saveJob(job: WrittenJob): void {
  attemptSave(
    request('job/save', job).then((saved) => {
      if (saved) markStored(job, saved)
      return saved?.file?.path
    }),
  )
}
