import { FolderOpen, GitCompareArrows } from 'lucide-react'
import type { ReactNode } from 'react'
import type { RunListing, Shown } from '../../electron/protocol/index.ts'
import { Button, IconButton } from '../controls/buttons.tsx'
import { EmptyState } from '../controls/empty-state.tsx'
import { Select } from '../controls/select.tsx'
import { request, useRequest } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import { useRunFeed } from '../run-state/run-feed.ts'
import { runTitle } from '../run-state/run-title.ts'
import { stageConfigOf } from '../run-state/use-stage.ts'
import { type SideChoice, useCompared } from './compare-store.ts'
import './compare.css'
import { Comparison } from './comparison.tsx'

interface Choice extends SideChoice {
  readonly id: string
  readonly label: string
}

const idOf = ({ folder, stage }: SideChoice): string => `${stage} ${folder}`

/** Every stage of every run, those of `first` before the others. */
function choicesOf(runs: readonly Shown<RunListing>[], first: string | undefined): Choice[] {
  return runs
    .toSorted((a, b) => Number(b.folder === first) - Number(a.folder === first))
    .flatMap((run) => {
      const title = runTitle(run, runs)
      return run.job.stages.map(({ name }) => {
        const side = { folder: run.folder, stage: name }
        return { ...side, id: idOf(side), label: `${title}: ${name}` }
      })
    })
}

/** The first stage, beside the same stage of another run if there is one. */
function firstSides([first, ...others]: readonly Choice[]): SideChoice[] {
  return [first, others.find(({ stage }) => stage === first.stage) ?? others[0]].filter(Boolean)
}

/** Asks for a run folder, and gives its stage of the same name as `like`, or else its last. */
async function browse(like: SideChoice | undefined): Promise<SideChoice | undefined> {
  const folder = await request('path/pick', {
    kind: 'folder',
    title: 'A run to compare',
    near: like && `${like.folder}/..`,
  })
  if (!folder) return undefined
  const { stages } = await request('runs/add', { folder })
  return {
    folder,
    stage: (stages.find(({ name }) => name === like?.stage) ?? stages[stages.length - 1]).name,
  }
}

function Sides({ sides }: { sides: readonly SideChoice[] }): ReactNode {
  const [a, b] = [useRunFeed(sides[0].folder), useRunFeed(sides[1].folder)]
  const error = a.error ?? b.error
  if (error) return <EmptyState icon={GitCompareArrows} title="A run cannot be opened" text={error} />
  if (!a.run || !b.run) return <EmptyState title="Opening the runs" />
  return (
    <Comparison
      a={{ run: a.run, config: stageConfigOf(a.run, sides[0].stage) }}
      b={{ run: b.run, config: stageConfigOf(b.run, sides[1].stage) }}
    />
  )
}

/** Two runs, or two stages of one, side by side. `folder` is the run that the user has come from. */
export function CompareView({ folder }: { folder?: string }): ReactNode {
  const { from, sides: chosen } = useCompared()
  const { value, error } = useRequest('runs/list', {}, JSON.stringify(chosen ?? []))
  if (!value && !error) return null
  const choices = choicesOf(value?.runs ?? [], folder)
  const stillHolds = from === folder || chosen?.some((side) => side.folder === folder)
  const sides = chosen && stillHolds ? chosen : choices.length > 0 ? firstSides(choices) : []
  const choose = (side: number, choice: SideChoice | undefined): void =>
    choice && useCompared.setState({ from: folder, sides: sides.toSpliced(side, 1, choice) })
  const browseFor = (side: number): void =>
    attempt(browse(sides.at(side === 0 ? 1 : 0)).then((choice) => choose(side, choice)))

  if (sides.length < 2) {
    return (
      <EmptyState
        icon={GitCompareArrows}
        title="There is nothing to compare yet"
        text={error ?? 'Comparing takes two runs, or a run with two stages.'}
      >
        <Button icon={FolderOpen} onPress={() => browseFor(sides.length)}>
          {sides.length > 0 ? 'Find another run…' : 'Find a run…'}
        </Button>
      </EmptyState>
    )
  }
  return (
    <>
      <header className="screen-header">
        <h1>Compare</h1>
        {sides.map((choice, side) => (
          <div key={side} className="side-choice" title={choice.folder}>
            <span className={`side-mark side-${side}`}>{'AB'[side]}</span>
            <Select
              aria-label={`Side ${'AB'[side]}`}
              options={choices}
              value={idOf(choice)}
              onChange={(id) =>
                choose(
                  side,
                  choices.find((other) => other.id === id),
                )
              }
            />
            <IconButton
              icon={FolderOpen}
              label={`Find a run for ${'AB'[side]}`}
              onPress={() => browseFor(side)}
            />
          </div>
        ))}
      </header>
      <Sides key={sides.map(idOf).join()} sides={sides} />
    </>
  )
}
