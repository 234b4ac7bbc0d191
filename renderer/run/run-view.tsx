import { FolderX, MousePointerClick } from 'lucide-react'
import { type ReactNode, useEffect, useLayoutEffect, useMemo } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { Button } from '../controls/buttons.tsx'
import { EmptyState, Notice } from '../controls/empty-state.tsx'
import { Split } from '../controls/split.tsx'
import { countOf } from '../drawing/format.ts'
import { RunInspector } from '../inspector/run-inspector.tsx'
import { goTo } from '../platform/navigation.ts'
import { attempt } from '../platform/toasts.ts'
import { loadCorrections } from '../run-state/corrections-store.ts'
import { matching, sorted, suspectRows } from './listed-rows.ts'
import { ObjectivePlot } from './plot/objective-plot.tsx'
import { type Run, useRunFeed } from '../run-state/run-feed.ts'
import { RunHeader } from './run-header.tsx'
import './run.css'
import { forgetRecord, selectRun, useSelection } from '../run-state/selection-store.ts'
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
  const { stageName, metric, search, brushed, sort, list, opened } = useSelection(
    useShallow(({ stage, metric, search, brushed, sort, list, opened }) => ({
      stageName: stage,
      metric,
      search,
      brushed,
      sort,
      list,
      opened,
    })),
  )
  const stage = useStage(run, stageConfigOf(run, stageName), metric)
  const { byKey: suspects, caveat } = useSuspects(run, list === 'suspects')
  const lists = useMemo(() => {
    const all = sorted(matching(stage.utterances, search, brushed), sort, run.records, stage.values)
    return {
      all,
      suspects: suspectRows(all, suspects),
      skipped: all.filter((row) => row.reason !== undefined),
    }
  }, [stage, search, brushed, sort, run.records, suspects])
  useEffect(() => attempt(loadCorrections(run.folder)), [run.folder])
  useEffect(() => forgetRecord, [run.cursor.reading])
  const listed = lists[list].length < stage.utterances.length ? lists[list] : undefined

  return (
    <>
      <RunHeader run={run} stage={stage.config.name} />
      {error && <Notice kind="error">{error}</Notice>}
      {run.status.error && <Notice kind="error">{run.status.error}</Notice>}
      {run.status.state === 'queued' && (
        <Notice kind="note">
          {run.status.jobsAhead
            ? `Waiting for ${countOf(run.status.jobsAhead, 'job')} to end. A paused job keeps its turn.`
            : 'Starting.'}
        </Notice>
      )}
      {run.status.state === 'interrupted' && (
        <Notice kind="warning">
          The process that was training this run has gone. Resume goes on from its last checkpoint.
        </Notice>
      )}
      {run.damagedLines > 0 && (
        <Notice kind="warning">
          Left out: {countOf(run.damagedLines, 'damaged line')} in this run’s logs.
        </Notice>
      )}
      <Split id="run" orientation="horizontal" size="24%">
        <UtteranceList run={run} stage={stage} lists={lists} suspects={suspects} caveat={caveat} />
        <Split id="plot" orientation="vertical" size="30%">
          <ObjectivePlot key={stage.config.name} run={run} stage={stage} listed={listed} />
          {opened ? (
            <RunInspector key={opened.stage} run={run} opened={opened} suspect={suspects.get(opened.key)} />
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
