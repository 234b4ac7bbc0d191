import { Download, Pencil, Play, Save } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { flushSync } from 'react-dom'
import {
  cleaningEdits,
  type CorpusRanking,
  isUndecided,
  type SpokenSuspect,
} from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { Split } from '../controls/split.tsx'
import { rowAfter, VirtualList } from '../controls/virtual-list.tsx'
import { countOf, formatCount, formatDuration, lastPart } from '../drawing/format.ts'
import { useCommand } from '../platform/commands.ts'
import { request } from '../platform/requests.ts'
import { attemptSave } from '../platform/toasts.ts'
import { chooseAnother, decide, useCleaning, useDecisions } from './cleaning-store.ts'
import './cleaning.css'
import { Histogram } from './histogram.tsx'
import { SourceForm } from './source-form.tsx'
import { listenTo, SuspectPane } from './suspect-pane.tsx'

const secondsOf = (utterances: readonly SpokenSuspect[]): number =>
  utterances.reduce((sum, { seconds }) => sum + seconds, 0)

function exportRanking(
  { data, utterances, skipped }: CorpusRanking,
  edits: ReadonlyMap<string, string | null>,
): void {
  const rows = [
    ['key', 'score', 'seconds', 'kept', 'transcript', 'proposal', 'reasons'],
    ...utterances.map(({ key, score, seconds, transcript, proposal, reasons }) => [
      ...[key, score, seconds, edits.get(key) === null ? 'no' : 'yes'],
      ...[edits.get(key) ?? transcript, proposal ?? null, reasons.join('. ')],
    ]),
    ...skipped.map(({ key, reason }) => [key, null, null, null, null, null, `Not ranked: ${reason}`]),
  ]
  attemptSave(request('table/export', { name: `${lastPart(data)}-suspects`, rows }))
}

function Ranked({ ranking }: { ranking: CorpusRanking }): ReactNode {
  const { data, set, utterances, skipped, caveat } = ranking
  const { threshold, key } = useCleaning()
  const [saving, setSaving] = useState<{ isBusy?: boolean; notes?: readonly string[] }>({})
  const decisions = useDecisions(ranking)
  const edits = useMemo(
    () =>
      cleaningEdits(
        utterances.filter(({ key, score }) => score > threshold && isUndecided(decisions.get(key))),
        decisions,
      ),
    [utterances, threshold, decisions],
  )
  const isKept = ({ key }: SpokenSuspect): boolean => edits.get(key) !== null
  const kept = utterances.filter(isKept)
  const chosen = utterances.find((each) => each.key === key) ?? utterances.at(0)
  const choose = (suspect: SpokenSuspect | undefined): void =>
    suspect && useCleaning.setState({ key: suspect.key })
  useCommand('next-utterance', () => choose(rowAfter(utterances, chosen?.key, 1)))
  useCommand('previous-utterance', () => choose(rowAfter(utterances, chosen?.key, -1)))

  const listenButton = (label: string, suspect: SpokenSuspect | undefined): ReactNode => (
    <Button
      icon={Play}
      isDisabled={!suspect}
      onPress={() => {
        // The pane that goes stops the sound, so it has to go first.
        flushSync(() => choose(suspect))
        if (suspect) listenTo(suspect)
      }}
    >
      {label}
    </Button>
  )
  async function save(): Promise<string | undefined> {
    setSaving({ isBusy: true })
    const saved = await request('cleaning/save', {
      data,
      edits: [...edits],
      set,
    }).finally(() => setSaving({}))
    setSaving({ notes: saved?.notes })
    return saved?.out
  }
  const renderRow = (suspect: SpokenSuspect): ReactNode => (
    <div className={isKept(suspect) ? 'ranked-columns' : 'ranked-columns left-out'}>
      <span className="clipped" title={suspect.key}>
        {suspect.key}
      </span>
      <span className="muted">
        {!isKept(suspect) ? 'left out' : edits.has(suspect.key) && <Pencil aria-label="Corrected" />}
      </span>
      <span className="number">{suspect.score.toFixed(1)}</span>
    </div>
  )

  return (
    <>
      <header className="screen-header">
        <h1 className="clipped" title={data}>
          Clean {lastPart(data)}
        </h1>
        <Button look="quiet" onPress={chooseAnother}>
          Another corpus…
        </Button>
        <span className="spacer" />
        <Button icon={Download} onPress={() => exportRanking(ranking, edits)}>
          Export CSV…
        </Button>
        <Button look="primary" icon={Save} isPending={saving.isBusy} onPress={() => attemptSave(save())}>
          Save the clean corpus…
        </Button>
      </header>
      {caveat && <Notice kind="warning">{caveat}</Notice>}
      {skipped.length > 0 && (
        <Notice kind="note">
          {countOf(skipped.length, 'utterance')} could not be ranked; the CSV says why. The first,{' '}
          {skipped[0].key}, {skipped[0].reason}.
        </Notice>
      )}
      {saving.notes?.map((note) => (
        <Notice key={note} kind="note">
          {note}
        </Notice>
      ))}
      <section className="threshold-pane" aria-label="Scores">
        <div className="kept" data-testid="kept">
          <strong>{formatDuration(secondsOf(kept))} kept</strong>
          <span className="muted">
            of {formatDuration(secondsOf(utterances))}
            <br />
            {formatCount(kept.length)} of {countOf(utterances.length, 'utterance')}
          </span>
          {listenButton(
            'Just under the threshold',
            utterances.find(({ score }) => score <= threshold),
          )}
          {listenButton(
            'Just over it',
            utterances.findLast(({ score }) => score > threshold),
          )}
        </div>
        <Histogram
          scores={utterances.map(({ score }) => score)}
          threshold={threshold}
          onChange={(threshold) => useCleaning.setState({ threshold })}
        />
      </section>
      <Split id="cleaning" orientation="horizontal" size="30%">
        <section className="pane" aria-label="Ranking">
          <div className="ranked-columns headings">
            <span>Most suspect first</span>
            <span />
            <span className="number">Score</span>
          </div>
          <VirtualList
            label="Ranked utterances"
            rows={utterances}
            rowHeight={28}
            rowTestId="ranked-row"
            chosenKey={chosen?.key}
            onChoose={choose}
          >
            {renderRow}
          </VirtualList>
        </section>
        {chosen && (
          <SuspectPane
            key={chosen.key}
            suspect={chosen}
            decision={decisions.get(chosen.key)}
            isKept={isKept(chosen)}
            onDecide={(decision) => decide(ranking, chosen.key, decision)}
          />
        )}
      </Split>
    </>
  )
}

/** Ranks a corpus with a model, and writes it again less what the user does not want. */
export function CleaningView(): ReactNode {
  const work = useCleaning((state) => state.work)
  if (work.kind === 'ranked') return <Ranked ranking={work.ranking} />
  return (
    <>
      <header className="screen-header">
        <h1>Clean a corpus</h1>
      </header>
      <SourceForm />
    </>
  )
}
