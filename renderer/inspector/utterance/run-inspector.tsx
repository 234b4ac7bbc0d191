import { Ban, CircleAlert, FolderSearch, FlaskConical, PinOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  type DialValues,
  type Inspection,
  pinBefore,
  type Suspect,
} from '../../../electron/protocol/index.ts'
import { Button } from '../../controls/buttons.tsx'
import { EmptyState, Notice } from '../../controls/empty-state.tsx'
import { countOf } from '../../drawing/format.ts'
import { useCommand } from '../../platform/commands.ts'
import { request, useRequest } from '../../platform/requests.ts'
import { attempt } from '../../platform/toasts.ts'
import { correct, useCorrections } from '../../run-state/corrections-store.ts'
import type { Run } from '../../run-state/run-feed.ts'
import type { Opened } from '../../run-state/selection-store.ts'
import { useTransport } from '../timeline/use-transport.ts'
import { TrackPane } from '../track-pane.tsx'
import type { Pinning } from '../tracks/tier-track.tsx'
import { drawnTracksOf } from '../tracks/track-views.tsx'
import { Figures } from './figures.tsx'
import { type Replay, ReplayBar } from './replay-bar.tsx'
import { Transcript } from './transcript.tsx'
import { WhatIfBar } from './what-if.tsx'

/** What-if is open, perhaps with no dial turned yet. */
interface Trial {
  readonly values?: DialValues
}

interface ShownProps {
  readonly inspection: Inspection
  readonly isBusy: boolean
  readonly suspect?: Suspect
  readonly trial?: Trial
  readonly onTrial: (trial: Trial | undefined) => void
  readonly findButton: (missing: string) => ReactNode
  readonly below: ReactNode
}

function ShownUtterance({
  inspection,
  isBusy,
  suspect,
  trial,
  onTrial,
  findButton,
  below,
}: ShownProps): ReactNode {
  const { address, seconds, audio, outcome, dials, warnings, missingAudio } = inspection
  const { key } = address
  const transport = useTransport({ key, seconds, audio })
  const { excluded, boundaries = [] } = useCorrections(({ saved }) => saved?.byRecordKey.get(key)) ?? {}
  const toggleExcluded = (): void => void correct(key, { excluded: !excluded })
  useCommand('exclude', toggleExcluded)

  const onPin: Pinning['onPin'] = (segments, index, seconds) => {
    const [phones, old] = [segments.map(({ label }) => label), segments[index].pin]
    void correct(key, {
      unpin: old && [old],
      pin: seconds === undefined ? undefined : pinBefore(phones, index, seconds),
    })
  }
  const tools = (
    <>
      {boundaries.length > 0 && (
        <Button look="quiet" icon={PinOff} onPress={() => void correct(key, { unpin: boundaries })}>
          Release {countOf(boundaries.length, 'pin')}
        </Button>
      )}
      {dials.length > 0 && (
        <Button
          look="quiet"
          icon={FlaskConical}
          aria-pressed={!!trial}
          onPress={() => onTrial(trial ? undefined : {})}
        >
          What if
        </Button>
      )}
      <Button look="quiet" icon={Ban} aria-pressed={!!excluded} onPress={toggleExcluded}>
        {excluded ? 'Excluded' : 'Exclude'}
      </Button>
      <span className="divider" />
    </>
  )
  const doubts =
    outcome.status === 'skipped'
      ? [`Skipped: ${outcome.reason}`]
      : suspect?.key === key
        ? [
            `${suspect.reasons.join('. ')}.${suspect.proposal === undefined ? '' : ` Press A to accept: ${suspect.proposal}`}`,
          ]
        : []
  const above = (
    <>
      {trial && dials.length > 0 && (
        <WhatIfBar dials={dials} values={trial.values} onChange={(values) => onTrial({ values })} />
      )}
      {[...doubts, ...warnings].map((text) => (
        <Notice key={text} kind="warning">
          {text}
        </Notice>
      ))}
      {missingAudio && (
        <Notice kind="warning" actions={findButton(missingAudio)}>
          The recording is no longer at {missingAudio}
        </Notice>
      )}
      <Transcript key={key} inspection={inspection} />
    </>
  )
  return (
    <TrackPane
      title={key}
      transport={transport}
      tracks={drawnTracksOf(inspection, onPin)}
      isBusy={isBusy}
      onExport={(format) => request('utterance/export', { address, format })}
      figures={<Figures inspection={inspection} />}
      tools={tools}
      above={above}
      below={below}
    />
  )
}

interface Props {
  readonly run: Run
  readonly opened: Opened
  readonly suspect?: Suspect
}

/** An utterance of a run, with replay, what-if settings and corrections. The last stays on show while the next is on its way. */
export function RunInspector({ run, opened, suspect }: Props): ReactNode {
  const [chosen, setChosen] = useState<{ of: Opened; replay: Replay }>()
  const [trial, setTrial] = useState<Trial>()
  const [finds, setFinds] = useState(0)
  const revision = useCorrections((state) => state.revision) + finds
  const replay = chosen?.of === opened ? chosen.replay : {}
  const { stage, key, record } = opened
  const address = { folder: run.folder, stage, key, record, ...replay, dials: trial?.values, revision }
  const { value, error, pending } = useRequest('utterance/open', { address })
  const { folder } = run
  const missing = useRequest(
    'utterance/missing-input',
    error === undefined ? undefined : { folder },
    `${revision} ${error}`,
  )

  const findButton = (missing: string): ReactNode => (
    <Button
      icon={FolderSearch}
      onPress={() =>
        attempt(
          request('utterance/find-input', { folder, missing }).then(
            (isFound) => isFound && setFinds((count) => count + 1),
          ),
        )
      }
    >
      Find it…
    </Button>
  )
  if (value) {
    const below = (
      <ReplayBar
        run={run}
        inspection={value}
        replay={replay}
        onChange={(replay) => setChosen({ of: opened, replay })}
      />
    )
    return (
      <ShownUtterance
        inspection={value}
        isBusy={pending}
        suspect={suspect}
        trial={trial}
        onTrial={setTrial}
        findButton={findButton}
        below={below}
      />
    )
  }
  if (error === undefined || pending || missing.pending) return <EmptyState title="Opening the utterance" />
  if (missing.value !== undefined) {
    const text = `This run reads ${missing.value}, which is no longer there. Show where it has gone, and the run will remember.`
    return (
      <EmptyState icon={FolderSearch} title="The corpus has moved" text={text}>
        {findButton(missing.value)}
      </EmptyState>
    )
  }
  const reset = (): void => {
    setChosen(undefined)
    setTrial(undefined)
  }
  return (
    <EmptyState icon={CircleAlert} title="This utterance cannot be shown" text={error}>
      {(trial ?? replay.step !== undefined) && (
        <Button onPress={reset}>Back to the point that was chosen</Button>
      )}
    </EmptyState>
  )
}
