// The corpus check of the job in the form, and a start that waits for it. Both outlive the form's view.
import { create } from 'zustand'
import { type CorpusCheck, type Draft, messageOf } from '../../electron/protocol/index.ts'
import { goTo } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import { useDraft } from './draft-store.ts'
import { checkedPartOf } from './draft.ts'

interface CheckState {
  /** `checkedPartOf` the draft that is being checked, or was. */
  readonly subject?: string
  /** Absent while the check runs. */
  readonly check?: CorpusCheck
  readonly start?: 'waiting' | 'starting'
}

export const useCheck = create<CheckState>(() => ({}))

/** Only the newest check's answer counts. */
let newest = 0

useDraft.subscribe(({ edition }, before) => {
  // What was asked to start is no longer what the form shows.
  if (useCheck.getState().start === 'waiting') useCheck.setState({ start: undefined })
  if (edition !== before.edition) forgetCheck()
})

async function checkOf(draft: Draft): Promise<CorpusCheck> {
  try {
    return await request('job/check', { draft })
  } catch (error) {
    return { utterances: 0, stages: [], problems: [], notes: [], errors: [messageOf(error)] }
  }
}

export function checkCorpus(draft: Draft): void {
  const turn = ++newest
  useCheck.setState({ subject: checkedPartOf(draft), check: undefined })
  void checkOf(draft).then((check) => {
    if (turn !== newest) return
    const wasWaiting = useCheck.getState().start === 'waiting'
    useCheck.setState({ check, start: undefined })
    if (wasWaiting && check.errors.length === 0) startNow(useDraft.getState().draft ?? draft)
  })
}

/** Checks the draft, unless that has been done or is under way. */
export function checkCorpusOnce(draft: Draft): void {
  const { subject, start } = useCheck.getState()
  if (!start && subject !== checkedPartOf(draft)) checkCorpus(draft)
}

export function forgetCheck(): void {
  newest++
  useCheck.setState({ subject: undefined, check: undefined })
  attempt(request('job/stop-check', {}))
}

export function startNow(draft: Draft): void {
  forgetCheck()
  useCheck.setState({ start: 'starting' })
  const started = request('job/start', { draft }).then((folder) => goTo({ kind: 'run', folder }))
  attempt(started.finally(() => useCheck.setState({ start: undefined })))
}

/** Utterances that will be skipped do not hold a job back; an error does. */
export function startOnceChecked(draft: Draft): void {
  const { subject, check } = useCheck.getState()
  const isCurrent = subject === checkedPartOf(draft)
  if (isCurrent && check?.errors.length === 0) return startNow(draft)
  // After an error, the files may have been mended.
  if (!isCurrent || check) checkCorpus(draft)
  useCheck.setState({ start: 'waiting' })
}
