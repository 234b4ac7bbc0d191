import { create } from 'zustand'
import type { Draft, DraftValue, KeyPath, Recipe } from '../../electron/protocol/index.ts'
import { goTo } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'
import { valueAt, withValue } from './draft.ts'

interface DraftState {
  readonly draft?: Draft
  /** The recipe that the draft began as. */
  readonly recipe?: Recipe
  /** Counts the drafts that have been loaded, so that the form forgets what was typed into the last. */
  readonly edition: number
}

export const useDraft = create<DraftState>(() => ({ edition: 0 }))

/** Shows a job in the form. */
export function editDraft(draft: Draft, recipe?: Recipe): void {
  useDraft.setState(({ edition }) => ({ draft, recipe, edition: edition + 1 }))
  goTo({ kind: 'job' })
}

/** Another recipe keeps the files that the user has given, as far as it takes them. */
export function editRecipe(recipe: Recipe): void {
  const { draft, recipe: before } = useDraft.getState()
  const given = (source: Draft | undefined, key: string): DraftValue | undefined =>
    valueAt(source, ['corpus', key])
  const bringsCorpus = recipe.corpusKeys.some((key) => given(recipe.draft, key) !== undefined)
  const kept = bringsCorpus
    ? []
    : recipe.corpusKeys.filter((key) => given(draft, key) !== given(before?.draft, key))
  editDraft(
    kept.reduce((next, key) => withValue(next, ['corpus', key], given(draft, key)), recipe.draft),
    recipe,
  )
}

/** Shows a CTC job on a folder of recordings. */
export async function editRecordings(folder: string): Promise<void> {
  const recipe = (await request('job/form', {})).recipes.find(({ name }) => name === 'ctc')
  if (recipe) editDraft(withValue(recipe.draft, ['corpus', 'train'], folder), recipe)
}

export function setValue(path: KeyPath, value: DraftValue | undefined): void {
  useDraft.setState(({ draft }) => ({ draft: draft && withValue(draft, path, value) }))
}
