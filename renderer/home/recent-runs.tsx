import { ChartScatter } from 'lucide-react'
import type { ReactNode } from 'react'
import { factsOf, type RunListing, type Shown } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { EmptyState, Notice } from '../controls/empty-state.tsx'
import { countOf, formatDate } from '../drawing/format.ts'
import { Sparkline } from '../drawing/sparkline.tsx'
import { runTitle } from '../run-state/run-title.ts'
import { StateBadge } from '../run/state-badge.tsx'
import { goTo } from '../platform/navigation.ts'
import { request, useRequest, useTicks } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'

function RunRow({ run, title }: { run: Shown<RunListing>; title: string }): ReactNode {
  const { folder, job, status, createdAt, epochs } = run
  const lastStage = epochs.filter(({ stage }) => stage === epochs.at(-1)?.stage)
  const criteria = job.stages.map(({ criterion }) => factsOf(criterion).title)
  return (
    <button
      className="run-row"
      data-testid="recent-run"
      title={folder}
      onClick={() => goTo({ kind: 'run', folder })}
    >
      <span className="clipped">
        <strong>{title}</strong>
        <span className="muted">
          {criteria.filter((title, at) => title !== criteria[at - 1]).join(' → ')}
        </span>
      </span>
      <Sparkline values={lastStage.map(({ objective }) => objective)} width={84} height={22} />
      <span className="number muted">{countOf(epochs.length, 'epoch')}</span>
      <span>
        <StateBadge state={status.state} />
      </span>
      <span className="number muted">{formatDate(createdAt)}</span>
    </button>
  )
}

async function moveHome(near: string): Promise<void> {
  const folder = await request('path/pick', { kind: 'folder', title: 'Where new runs go', near })
  if (folder) await request('runs/move-home', { folder })
}

export function RecentRuns(): ReactNode {
  const { value, error } = useRequest('runs/list', {}, useTicks(1500))
  if (!value) return error && <Notice kind="error">{error}</Notice>
  return (
    <section className="recent-runs" aria-label="Recent runs">
      <h2>Recent runs</h2>
      <div className="run-rows">
        {value.runs.map((run) => (
          <RunRow key={run.folder} run={run} title={runTitle(run, value.runs)} />
        ))}
        {value.runs.length === 0 && (
          <EmptyState
            icon={ChartScatter}
            title="No runs yet"
            text="Start the demo, or drop a run folder or a folder of recordings on this window."
          />
        )}
      </div>
      <footer>
        <span className="clipped muted">New runs go in {value.home}</span>
        <Button look="quiet" onPress={() => attempt(moveHome(value.home))}>
          Change…
        </Button>
      </footer>
    </section>
  )
}
