import { Ban, FlaskConical } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  correctionOf,
  type Inspection,
  originalKey,
  type RunSubject,
  type Suspect,
  type WhatIf,
} from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { correct, useCorrections } from '../run-state/corrections-store.ts'
import type { Run } from '../run-state/run-feed.ts'
import type { Opened } from '../run-state/selection-store.ts'
import { stageConfigOf } from '../run-state/use-stage.ts'
import { useCommand } from '../platform/commands.ts'
import { useRequest } from '../platform/requests.ts'
import { Figures } from './figures.tsx'
import { InspectorPane, type InspectorParts } from './inspector-pane.tsx'
import { ReplayBar } from './replay-bar.tsx'
import { Transcript } from './transcript.tsx'
import { settingsOf, WhatIfBar } from './what-if.tsx'

interface Props {
  readonly run: Run
  readonly opened: Opened
  readonly suspect?: Suspect
}

/** The inspector for an utterance of a run: with replay, what-if settings and corrections. */
export function RunInspector({ run, opened, suspect }: Props): ReactNode {
  const [replay, setReplay] = useState<{ of: Opened; step: number }>()
  const [trial, setTrial] = useState<{ whatIf?: WhatIf }>()
  const corrections = useCorrections((state) => state.present)
  const step = replay?.of === opened ? replay.step : undefined
  const subject: RunSubject = {
    kind: 'run',
    folder: run.folder,
    stage: opened.stage,
    key: opened.key,
    ...(step === undefined ? { record: opened.record } : { step }),
    whatIf: trial?.whatIf,
  }
  const answer = useRequest('utterance/open', { subject })
  const toggleExcluded = (key: string): void =>
    correct(originalKey(key), { excluded: !correctionOf(corrections, key)?.excluded || undefined })
  useCommand('exclude', () => answer.value && toggleExcluded(answer.value.key))

  function parts(inspection: Inspection): InspectorParts {
    const { key, outcome, tiers } = inspection
    const correction = correctionOf(corrections, key)
    const hasFrameLabels = tiers.some((tier) => tier.source === 'reference')
    const settings = settingsOf(stageConfigOf(run, opened.stage).criterion, hasFrameLabels)
    return {
      figures: <Figures inspection={inspection} />,
      tools: (
        <>
          {settings.length > 0 && (
            <Button
              look="quiet"
              icon={FlaskConical}
              aria-pressed={!!trial}
              onPress={() => setTrial(trial ? undefined : {})}
            >
              What if
            </Button>
          )}
          <Button
            look="quiet"
            icon={Ban}
            aria-pressed={!!correction?.excluded}
            onPress={() => toggleExcluded(key)}
          >
            {correction?.excluded ? 'Excluded' : 'Exclude'}
          </Button>
          <span className="divider" />
        </>
      ),
      above: (
        <>
          {trial && (
            <WhatIfBar settings={settings} value={trial.whatIf} onChange={(whatIf) => setTrial({ whatIf })} />
          )}
          {outcome?.status === 'skipped' && <Notice kind="warning">Skipped: {outcome.reason}</Notice>}
          {suspect?.key === key && outcome?.status !== 'skipped' && (
            <Notice kind="warning">{suspect.reasons.join('. ')}.</Notice>
          )}
          <Transcript
            key={key}
            inspection={inspection}
            corrected={correction?.words}
            isFixed={!run.job.corpus.train && !run.job.corpus.transcripts}
          />
        </>
      ),
      below: (
        <ReplayBar
          run={run}
          stage={opened.stage}
          inspection={inspection}
          step={step}
          onChange={(step) => setReplay({ of: opened, step })}
        />
      ),
      editing: {
        moves: correction?.boundaries,
        onChange: (boundaries) => correct(key, { boundaries }),
      },
    }
  }

  const reset = (): void => {
    setReplay(undefined)
    setTrial(undefined)
  }
  const recovery = (trial ?? step !== undefined) && (
    <Button onPress={reset}>Back to the recorded moment</Button>
  )
  return <InspectorPane answer={answer} parts={parts} recovery={recovery} />
}
