import { FolderOpen, GitCompareArrows } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { RunListing, Shown } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { EmptyState } from '../controls/empty-state.tsx'
import { Select } from '../controls/select.tsx'
import { runTitle } from '../drawing/format.ts'
import { useRunFeed } from '../run-state/run-feed.ts'
import { stageConfigOf } from '../run-state/use-stage.ts'
import { runCommand } from '../platform/commands.ts'
import { useRequest } from '../platform/requests.ts'
import './compare.css'
import { Comparison } from './comparison.tsx'

interface Choice {
  readonly id: string
  readonly label: string
  readonly folder: string
  readonly stage: string
}

/** Every stage of every run, those of `first` before the others. */
function choicesOf(runs: readonly Shown<RunListing>[], first: string | undefined): Choice[] {
  return runs
    .toSorted((a, b) => Number(b.folder === first) - Number(a.folder === first))
    .flatMap(({ folder, job }) =>
      job.stages.map(({ name }) => ({
        id: `${name} ${folder}`,
        label: `${runTitle(folder, job.name)}: ${name}`,
        folder,
        stage: name,
      })),
    )
}

function Chooser({ choices }: { choices: readonly Choice[] }): ReactNode {
  const counterpart = choices.slice(1).find(({ stage }) => stage === choices[0].stage)
  const [sides, setSides] = useState([choices[0], counterpart ?? choices[1]])
  const [a, b] = [useRunFeed(sides[0].folder), useRunFeed(sides[1].folder)]
  const error = a.error ?? b.error
  return (
    <>
      <header className="screen-header">
        <h1>Compare</h1>
        {sides.map(({ id }, side) => (
          <label key={side} className="side-choice">
            <span className={`side-mark side-${side}`}>{'AB'[side]}</span>
            <Select
              aria-label={`Side ${'AB'[side]}`}
              options={choices}
              value={id}
              onChange={(id) =>
                setSides(sides.with(side, choices.find((choice) => choice.id === id) ?? choices[0]))
              }
            />
          </label>
        ))}
      </header>
      {a.run && b.run ? (
        <Comparison
          key={`${sides[0].id} ${sides[1].id}`}
          a={{ run: a.run, config: stageConfigOf(a.run, sides[0].stage) }}
          b={{ run: b.run, config: stageConfigOf(b.run, sides[1].stage) }}
        />
      ) : (
        <EmptyState
          icon={error ? GitCompareArrows : undefined}
          title={error ? 'A run cannot be opened' : 'Opening the runs'}
          text={error}
        />
      )}
    </>
  )
}

/** Two runs, or two stages of one, side by side. */
export function CompareView({ folder }: { folder?: string }): ReactNode {
  const { value, error } = useRequest('runs/list', {})
  if (!value && !error) return null
  const choices = choicesOf(value?.runs ?? [], folder)
  if (choices.length >= 2) return <Chooser choices={choices} />
  return (
    <EmptyState
      icon={GitCompareArrows}
      title="There is nothing to compare yet"
      text={error ?? 'Comparing takes two runs, or a run with two stages.'}
    >
      <Button icon={FolderOpen} onPress={() => runCommand('open-run')}>
        Open a run…
      </Button>
    </EmptyState>
  )
}
