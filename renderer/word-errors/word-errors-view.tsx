import { ArrowLeft, FolderX, SpellCheck } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { ShownErrors, WordErrors } from '../../electron/protocol/index.ts'
import { IconButton, Segmented } from '../controls/buttons.tsx'
import { EmptyState } from '../controls/empty-state.tsx'
import { Split } from '../controls/split.tsx'
import { rowAfter } from '../controls/virtual-list.tsx'
import { countOf, formatCount } from '../drawing/format.ts'
import { useCommand } from '../platform/commands.ts'
import { goTo } from '../platform/navigation.ts'
import { useRequest } from '../platform/requests.ts'
import { useRunFeed } from '../run-state/run-feed.ts'
import { ConfusionList, SpeakerList, UtteranceErrorList } from './error-lists.tsx'
import { type Confusion, confusionsOf, type SpeakerGroup, speakersOf } from './groups.ts'
import { type Choice, HeardUtterance } from './heard-utterance.tsx'
import './word-errors.css'

function Errors({ utterances }: Pick<WordErrors, 'utterances'>): ReactNode {
  const speakers = useMemo(() => speakersOf(utterances), [utterances])
  const confusions = useMemo(() => confusionsOf(utterances), [utterances])
  const [list, setList] = useState<'speakers' | 'confusions'>('speakers')
  const [group, setGroup] = useState<SpeakerGroup | Confusion>(speakers[0])
  const [choice, setChoice] = useState<Choice>({ utterance: group.utterances[0] })
  const open = (utterance: ShownErrors | undefined, of = group): void =>
    utterance && setChoice({ utterance, pair: 'pair' in of ? of.pair : undefined })
  const openGroup = (chosen: SpeakerGroup | Confusion): void => {
    setGroup(chosen)
    open(chosen.utterances[0], chosen)
  }
  const chosenKey = choice.utterance.key
  useCommand('next-utterance', () => open(rowAfter(group.utterances, chosenKey, 1)))
  useCommand('previous-utterance', () => open(rowAfter(group.utterances, chosenKey, -1)))

  return (
    <Split id="word-errors" orientation="horizontal" size="24%">
      <section className="pane" aria-label="Kinds of error">
        <div className="error-tools">
          <Segmented
            label="Errors by"
            value={list}
            onChange={setList}
            options={[
              { id: 'speakers', label: 'Speakers' },
              { id: 'confusions', label: 'Confusions' },
            ]}
          />
        </div>
        {list === 'speakers' ? (
          <SpeakerList rows={speakers} chosenKey={group.key} onChoose={openGroup} />
        ) : (
          <ConfusionList rows={confusions} chosenKey={group.key} onChoose={openGroup} />
        )}
      </section>
      <Split id="word-error-utterances" orientation="vertical" size="48%">
        <UtteranceErrorList
          key={group.key}
          rows={group.utterances}
          chosenKey={chosenKey}
          onChoose={(row) => open(row)}
        />
        <HeardUtterance choice={choice} />
      </Split>
    </Split>
  )
}

function Summary({ errorRate }: Pick<WordErrors, 'errorRate'>): ReactNode {
  const { wer, words, substitutions, deletions, insertions } = errorRate
  return (
    <span className="error-summary clipped" data-testid="error-rate">
      <strong>{wer.toFixed(2)}%</strong>
      <span className="muted">
        {` of ${countOf(words, 'word')} on dev: ${formatCount(substitutions)} mistaken, ${formatCount(deletions)} missed, ${formatCount(insertions)} added`}
      </span>
    </span>
  )
}

/** What a finished stage made of the held-out set. */
export function WordErrorsView({ folder, stage }: { folder: string; stage: string }): ReactNode {
  const { run } = useRunFeed(folder)
  // A stage's errors are stored just before the run moves on.
  const moment = `${run?.status.stage} ${run?.status.state}`
  const { value: found, error, pending } = useRequest('run/word-errors', { folder, stage }, moment)
  const stages = run?.job.stages.map(({ name }) => ({ id: name, label: name })) ?? []

  return (
    <>
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="Back to the run" onPress={() => goTo({ kind: 'run', folder })} />
        <h1 title={folder}>Word errors</h1>
        {stages.length > 1 && (
          <Segmented
            label="Stage"
            options={stages}
            value={stage}
            onChange={(name) => goTo({ kind: 'word-errors', folder, stage: name })}
          />
        )}
        <span className="spacer" />
        {found && <Summary errorRate={found.errorRate} />}
      </header>
      {found ? (
        <Errors key={found.errorRate.errors} utterances={found.utterances} />
      ) : error !== undefined ? (
        <EmptyState icon={FolderX} title="The word errors cannot be read" text={error} />
      ) : (
        !pending && (
          <EmptyState
            icon={SpellCheck}
            title={`Stage “${stage}” has no word errors yet`}
            text="They are counted on the held-out recordings when the stage ends."
          />
        )
      )}
    </>
  )
}
