import type { ReactNode } from 'react'
import { formatDuration } from '../../electron/protocol/index.ts'
import { useRequest, useTicks } from '../platform/requests.ts'

/** Follows long work in the main process for as long as it is shown. */
export function ProgressBar({
  channel,
}: {
  channel: 'job/check-progress' | 'cleaning/progress' | 'scores/progress'
}): ReactNode {
  const { activity, share, secondsLeft } = useRequest(channel, {}, useTicks(400)).value ?? {}
  const label = activity || 'Opening the files'
  return (
    <div className="progress-bar">
      <span className="clipped">{label}…</span>
      {secondsLeft !== undefined && <span>{formatDuration(secondsLeft)} left</span>}
      <progress aria-label={label} value={share ?? 0} />
    </div>
  )
}
