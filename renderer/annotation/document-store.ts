// The annotations that are open, with undo. Every change is handed to the main process, which keeps it through a crash.
import { create } from 'zustand'
import type { Annotation, AnnotationDocument } from '../../electron/protocol/index.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'

export interface OpenDocument {
  readonly document: AnnotationDocument
  readonly past: readonly Annotation[]
  readonly future: readonly Annotation[]
  /** What its file holds, if this window has seen that. */
  readonly onDisk?: Annotation
}

export const useDocuments = create<{ readonly open: ReadonlyMap<string, OpenDocument> }>(() => ({
  open: new Map(),
}))

const stateOf = (id: string): OpenDocument | undefined => useDocuments.getState().open.get(id)

function put(state: OpenDocument): void {
  useDocuments.setState(({ open }) => ({ open: new Map(open).set(state.document.id, state) }))
}

let queue = Promise.resolve<unknown>(undefined)
const unkept = new Set<string>()

/** So that what is kept, saved and discarded reaches the disk in the order in which it was done. */
export function inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
  const done = queue.then(work)
  queue = done.catch(() => {})
  return done
}

/** Of the changes that wait their turn, only the newest is sent. */
function keep(id: string): void {
  if (unkept.has(id)) return
  unkept.add(id)
  attempt(
    inTurn(async () => {
      unkept.delete(id)
      const document = stateOf(id)?.document
      if (document) await request('annotation/keep', { document })
    }),
  )
}

function show(
  old: OpenDocument,
  annotation: Annotation,
  history: Pick<OpenDocument, 'past' | 'future'>,
): void {
  put({ ...old, ...history, document: { ...old.document, annotation, isSaved: annotation === old.onDisk } })
  keep(old.document.id)
}

/** Takes a document from the main process. One that is already open keeps its history, unless its file has been written elsewhere. */
export function adopt(document: AnnotationDocument): void {
  const old = stateOf(document.id)
  const { recording, warnings } = document
  if (old && (!document.isSaved || old.document.home?.stamp === document.home?.stamp))
    put({ ...old, document: { ...old.document, recording, warnings } })
  else put({ document, past: [], future: [], onDisk: document.isSaved ? document.annotation : undefined })
}

export function edit(id: string, change: (annotation: Annotation) => Annotation): void {
  const old = stateOf(id)
  if (!old) return
  const annotation = change(old.document.annotation)
  if (annotation !== old.document.annotation)
    show(old, annotation, { past: [...old.past, old.document.annotation], future: [] })
}

export function undo(id: string): void {
  const old = stateOf(id)
  const annotation = old?.past.at(-1)
  if (old && annotation)
    show(old, annotation, { past: old.past.slice(0, -1), future: [old.document.annotation, ...old.future] })
}

export function redo(id: string): void {
  const old = stateOf(id)
  const annotation = old?.future.at(0)
  if (old && annotation)
    show(old, annotation, { past: [...old.past, old.document.annotation], future: old.future.slice(1) })
}

/** Resolves to the file, unless the user cancels. */
export function save(id: string, asksWhere = false): Promise<string | undefined> {
  return inTurn(async () => {
    const document = stateOf(id)?.document
    const home = document && (await request('annotation/save', { document, asksWhere }))
    const now = stateOf(id)
    if (!document || !home || !now) return undefined
    show(
      { ...now, onDisk: document.annotation, document: { ...now.document, home } },
      now.document.annotation,
      now,
    )
    return home.file
  })
}

/** Resolves to false if the user, being asked, keeps the work after all. */
export function discard(id: string): Promise<boolean> {
  return inTurn(async () => {
    const isGone = await request('annotation/discard', { id })
    if (isGone)
      useDocuments.setState(({ open }) => ({ open: new Map([...open].filter(([other]) => other !== id)) }))
    return isGone
  })
}
