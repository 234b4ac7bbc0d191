import type { ReactNode } from 'react'
import type { ShownState } from '../../electron/protocol/index.ts'
import { sentenceCase } from '../drawing/format.ts'

const tones: Record<ShownState, string> = {
  queued: 'accent',
  running: 'accent',
  paused: 'warning',
  stopped: '',
  finished: 'good',
  failed: 'danger',
  interrupted: 'warning',
  lost: 'danger',
}

export function StateBadge({ state }: { state: ShownState }): ReactNode {
  return (
    <span className={`badge dotted ${tones[state]}`} data-testid="run-state">
      {sentenceCase(state)}
    </span>
  )
}
