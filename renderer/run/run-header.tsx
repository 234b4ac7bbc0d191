import { Ellipsis, Pause, Play, SpellCheck, Square, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Draft, Payload } from '../../electron/protocol/index.ts'
import { cleanRun } from '../cleaning/cleaning-store.ts'
import { Button, IconButton, Segmented } from '../controls/buttons.tsx'
import { ActionMenu } from '../controls/menus.tsx'
import { editDraft } from '../job/draft-store.ts'
import { goTo } from '../platform/navigation.ts'
import { savePicture } from '../platform/pictures.ts'
import { request } from '../platform/requests.ts'
import { attempt, attemptSave } from '../platform/toasts.ts'
import { isAlive, type Run } from '../run-state/run-feed.ts'
import { selectStage } from '../run-state/selection-store.ts'
import { CorrectionTools } from './correction-tools.tsx'
import { StateBadge } from './state-badge.tsx'

type Action = Payload<'run/control'>['action']

function Controls({ run: { folder, kind, status, isOurs } }: { run: Run }): ReactNode {
  const [asked, setAsked] = useState<Action>()
  const { state } = status
  if (state === 'finished' || state === 'lost') return null
  if (isAlive(state) && !isOurs) return <span className="muted">Following another process</span>
  if (kind !== 'training') return null

  const button = (action: Action, icon: typeof Play, label: string): ReactNode => (
    <Button
      icon={icon}
      look={action === 'resume' ? 'primary' : 'plain'}
      isPending={asked === action}
      onPress={() => {
        setAsked(action)
        attempt(
          request('run/control', { folder, action }).catch((error) => {
            setAsked(undefined)
            throw error
          }),
        )
      }}
    >
      {label}
    </Button>
  )
  if (state === 'queued') {
    return (
      <>
        {button('startNow', Play, 'Start now')}
        {button('stop', X, 'Cancel')}
      </>
    )
  }
  return (
    <>
      {state === 'running' ? button('pause', Pause, 'Pause') : button('resume', Play, 'Resume')}
      {isAlive(state) && button('stop', Square, 'Stop')}
    </>
  )
}

export function RunHeader({ run, stage }: { run: Run; stage: string }): ReactNode {
  const { folder, job, status } = run
  const draft = job as Draft
  return (
    <header className="screen-header">
      <h1 className="clipped" title={folder}>
        {job.name}
      </h1>
      <StateBadge state={status.state} />
      {job.stages.length > 1 && (
        <Segmented
          label="Stage"
          options={job.stages.map(({ name }) => ({ id: name, label: name }))}
          value={stage}
          onChange={selectStage}
        />
      )}
      <span className="spacer" />
      {run.epochs.some(({ dev }) => dev?.errorRate !== undefined) && (
        <Button look="quiet" icon={SpellCheck} onPress={() => goTo({ kind: 'word-errors', folder, stage })}>
          Word errors
        </Button>
      )}
      <CorrectionTools draft={run.kind === 'training' ? draft : undefined} />
      {/* A new state answers whatever was asked of the old one. A resumed run can fail again between two polls. */}
      <Controls key={`${status.state} ${run.cursor.reading}`} run={run} />
      <ActionMenu
        trigger={<IconButton icon={Ellipsis} label="More about this run" />}
        actions={[
          ...(run.kind === 'training'
            ? [{ label: 'New job with these settings', run: () => editDraft(draft) }]
            : []),
          { label: 'Compare with…', run: () => goTo({ kind: 'compare', folder }) },
          ...(job.corpus.train ? [{ label: 'Clean its corpus…', run: () => cleanRun(folder) }] : []),
          { label: 'Export records as CSV…', run: () => attemptSave(request('run/export', { folder })) },
          { label: 'Save a picture of the plot…', run: () => savePicture('[aria-label=Plot]', job.name) },
          { label: 'Show the run folder', run: () => attempt(request('run/reveal', { folder })) },
        ]}
      />
    </header>
  )
}
