// The corpus check of the job in the form, and a start that waits for it. Both outlive the form's view.
import { create } from 'zustand'
import { type CorpusCheck, messageOf, type WrittenJob } from '../../electron/protocol/index.ts'
import { goTo } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import { markStored, useDraft } from './draft-store.ts'
import { checkedPartOf } from './draft.ts'

interface CheckState {
  /** `checkedPartOf` the draft that is being checked, or was. */
  readonly subject?: string
  /** Absent while the check runs. */
  readonly check?: CorpusCheck
  readonly start?: 'waiting' | 'starting'
  /** An edit took back a start that was waiting. */
  readonly wasTakenBack?: boolean
}

export const useCheck = create<CheckState>(() => ({}))

/** Only the newest check's answer counts. */
let newest = 0

const trainingOf = ({ current }: ReturnType<typeof useDraft.getState>): string =>
  JSON.stringify({ ...current?.job.draft, name: undefined, description: undefined })

useDraft.subscribe((now, before) => {
  // Going on would start training with a value that is half typed.
  if (useCheck.getState().start === 'waiting' && trainingOf(now) !== trainingOf(before))
    useCheck.setState({ start: undefined, wasTakenBack: true })
  else if (now.edition !== before.edition) useCheck.setState({ start: undefined, wasTakenBack: false })
  if (now.edition !== before.edition) forgetCheck()
})

async function checkOf(job: WrittenJob): Promise<CorpusCheck> {
  try {
    return await request('job/check', job)
  } catch (error) {
    return {
      utterances: 0,
      stages: [],
      problems: [],
      unlistedWords: [],
      notes: [],
      errors: [messageOf(error)],
    }
  }
}

export function checkCorpus(job: WrittenJob): void {
  const turn = ++newest
  useCheck.setState({ subject: checkedPartOf(job), check: undefined })
  void checkOf(job).then((check) => {
    if (turn !== newest) return
    const wasWaiting = useCheck.getState().start === 'waiting'
    useCheck.setState({ check, start: undefined })
    if (wasWaiting && check.errors.length === 0) startNow(useDraft.getState().current?.job ?? job)
  })
}

/** Checks the draft, unless that has been done or is under way. */
export function checkCorpusOnce(job: WrittenJob): void {
  const { subject, start } = useCheck.getState()
  if (!start && subject !== checkedPartOf(job)) checkCorpus(job)
}

export function forgetCheck(): void {
  newest++
  useCheck.setState({ subject: undefined, check: undefined })
  attempt(request('job/stop-check', {}))
}

export function startNow(job: WrittenJob): void {
  forgetCheck()
  useCheck.setState({ start: 'starting', wasTakenBack: false })
  const started = request('job/start', job).then((folder) => {
    markStored(job)
    goTo({ kind: 'run', folder })
  })
  attempt(started.finally(() => useCheck.setState({ start: undefined })))
}

/** Utterances that will be skipped do not hold a job back; an error does. */
export function startOnceChecked(job: WrittenJob): void {
  const { subject, check } = useCheck.getState()
  const isCurrent = subject === checkedPartOf(job)
  if (isCurrent && check?.errors.length === 0) return startNow(job)
  // After an error, the files may have been mended.
  if (!isCurrent || check) checkCorpus(job)
  useCheck.setState({ start: 'waiting', wasTakenBack: false })
}
