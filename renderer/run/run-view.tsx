import { FolderX, MousePointerClick } from 'lucide-react'
import { type ReactNode, useEffect, useLayoutEffect, useMemo } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { Button } from '../controls/buttons.tsx'
import { EmptyState, Notice } from '../controls/empty-state.tsx'
import { Split } from '../controls/split.tsx'
import { countOf } from '../drawing/format.ts'
import { RunInspector } from '../inspector/utterance/run-inspector.tsx'
import { runCommand } from '../platform/commands.ts'
import { goTo } from '../platform/navigation.ts'
import { loadCorrections } from '../run-state/corrections-store.ts'
import { rowsOf, sorted, suspectRows } from './listed-rows.ts'
import { ObjectivePlot } from './plot/objective-plot.tsx'
import { type Run, useRunFeed } from '../run-state/run-feed.ts'
import { RunHeader } from './run-header.tsx'
import './run.css'
import { followSession, selectRun, useSelection } from '../run-state/selection-store.ts'
import { StatusBar } from './status-bar.tsx'
import { stageConfigOf, useStage } from '../run-state/use-stage.ts'
import { useSuspects } from './use-suspects.ts'
import { UtteranceList } from './utterance-list.tsx'

function NothingOpen(): ReactNode {
  return (
    <EmptyState
      icon={MousePointerClick}
      title="Click a point or a row to open its utterance"
      text={
        <>
          You will see and hear what the model made of it at that moment.
          <br />
          <kbd>J</kbd> and <kbd>K</kbd> step through the list, and <kbd>N</kbd> goes to the next suspect.
        </>
      }
    />
  )
}

function Workbench({ run, error }: { run: Run; error?: string }): ReactNode {
  const { stageName, metric, search, epoch, brushed, sort, list, opened } = useSelection(
    useShallow(({ stage, metric, search, epoch, brushed, sort, list, opened }) => ({
      stageName: stage,
      metric,
      search,
      epoch,
      brushed,
      sort,
      list,
      opened,
    })),
  )
  const stage = useStage(run, stageConfigOf(run, stageName), metric)
  const suspects = useSuspects(run)
  const { records, names } = run
  const { ranking, flagged } = suspects
  const lists = useMemo(() => {
    const filter = { search, epoch, brushed }
    const all = sorted(rowsOf({ records, names }, stage.utterances, filter), sort, records, stage.values)
    return {
      all,
      suspects: suspectRows(all, ranking, filter),
      skipped: all.filter((row) => row.reason !== undefined),
    }
  }, [stage, search, epoch, brushed, sort, records, names, ranking])
  const highlighted = useMemo(() => {
    const rows = list === 'suspects' ? lists.suspects.filter(({ key }) => flagged.has(key)) : lists[list]
    if (brushed) return rows.flatMap(({ history }) => history.filter((record) => brushed.has(record)))
    if (epoch !== undefined) return rows.flatMap(({ record }) => record ?? [])
    return rows.length < stage.utterances.length ? rows.flatMap(({ history }) => history) : undefined
  }, [lists, list, flagged, brushed, epoch, stage])
  // The records’ keys are known once the first stage has begun.
  const hasBegun = run.checkpoints.length > 0
  useEffect(() => void loadCorrections(run.folder), [run.folder, hasBegun])
  useLayoutEffect(() => followSession(run.status.session), [run.status.session])

  return (
    <>
      <RunHeader run={run} stage={stage.config.name} />
      {error && (
        <Notice
          kind="error"
          actions={
            <Button look="quiet" onPress={() => runCommand('open-run')}>
              Find it…
            </Button>
          }
        >
          This run can no longer be read, and is shown as it last was. {error}
        </Notice>
      )}
      {run.status.error && <Notice kind="error">{run.status.error}</Notice>}
      {run.status.warnings
        ?.filter((warning) => warning !== run.status.error)
        .map((warning) => (
          <Notice key={warning} kind="warning">
            {warning}
          </Notice>
        ))}
      {run.status.state === 'queued' && (
        <Notice kind="note">
          {run.status.jobsAhead
            ? `Waiting for ${countOf(run.status.jobsAhead, 'job')} to end. A paused job keeps its turn.`
            : 'Starting.'}
        </Notice>
      )}
      {run.status.state === 'interrupted' && (
        <Notice kind="warning">
          The process that was training this run has gone.
          {run.kind === 'training' && ' Resume goes on from its last checkpoint.'}
        </Notice>
      )}
      {run.damagedLines > 0 && (
        <Notice kind="warning">
          Left out: {countOf(run.damagedLines, 'damaged line')} in this run’s logs.
        </Notice>
      )}
      <Split id="run" orientation="horizontal" size="28%">
        <UtteranceList run={run} stage={stage} lists={lists} suspects={suspects} />
        <Split id="plot" orientation="vertical" size="30%">
          <ObjectivePlot key={stage.config.name} run={run} stage={stage} highlighted={highlighted} />
          {opened ? (
            <RunInspector key={opened.stage} run={run} opened={opened} suspect={flagged.get(opened.key)} />
          ) : (
            <NothingOpen />
          )}
        </Split>
      </Split>
      <StatusBar run={run} />
    </>
  )
}

export function RunView({ folder }: { folder: string }): ReactNode {
  const { run, error } = useRunFeed(folder)
  useLayoutEffect(() => selectRun(folder), [folder])
  if (run) return <Workbench run={run} error={error} />
  if (error === undefined) return <EmptyState title="Opening the run" />
  return (
    <EmptyState icon={FolderX} title="This run cannot be opened" text={error}>
      <Button onPress={() => goTo({ kind: 'home' })}>Back to the runs</Button>
    </EmptyState>
  )
}
