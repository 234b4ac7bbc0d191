import { History, Radio } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent } from 'react'
import type { CheckpointMoment, Inspection, UtteranceAddress } from '../../../electron/protocol/index.ts'
import { Button } from '../../controls/buttons.tsx'
import { Slider } from '../../controls/slider.tsx'
import { formatCount, formatFigure } from '../../drawing/format.ts'
import { request } from '../../platform/requests.ts'
import { attempt } from '../../platform/toasts.ts'
import { metricsOf } from '../../run-state/metrics.ts'
import { isAlive, type Run } from '../../run-state/run-feed.ts'
import { stageConfigOf } from '../../run-state/use-stage.ts'

/** The moment that the user has asked for, in place of the one that the record leads to. */
export type Replay = Pick<UtteranceAddress, 'step' | 'asRecorded'>

interface Props {
  readonly run: Run
  readonly inspection: Inspection
  /** It may still be on its way. */
  readonly replay: Replay
  readonly onChange: (replay: Replay) => void
}

function describeCheckpoint(step: number, checkpoints: readonly CheckpointMoment[]): string {
  const epoch = checkpoints.find((checkpoint) => checkpoint.step === step)?.epoch
  if (epoch === 0) return 'Everything from the checkpoint before this stage’s first step'
  return `Everything from the checkpoint at ${epoch === undefined ? '' : `epoch ${epoch}, `}step ${formatCount(step)}`
}

/** A slider over a stage's checkpoints, and a line that says which moment of training is on show. */
export function ReplayBar({
  run,
  inspection: { address, moment, recorded, frames },
  replay,
  onChange,
}: Props): ReactNode {
  const { folder, status } = run
  const hasLiveWeights = run.isOurs && isAlive(status.state) && status.stage === address.stage
  const showLiveWeights = (): void =>
    attempt(request('run/checkpoint', { folder }).then((step) => onChange({ step })))
  // The epoch under way has no checkpoint yet, so one is asked for.
  const lacksCheckpoint = moment.kind === 'recorded' && !replay.asRecorded && recorded?.epoch === status.epoch
  const onOpen = useEffectEvent(() => lacksCheckpoint && hasLiveWeights && showLiveWeights())
  useEffect(() => void onOpen(), [address.record])

  if (moment.kind === 'stored') return null
  const checkpoints = run.checkpoints.filter(({ stage }) => stage === address.stage)
  const shownStep = moment.kind === 'checkpoint' ? moment.step : (recorded?.step ?? 0)
  const point = recorded?.outcome.status === 'scored' ? recorded.outcome : undefined
  const [leadingMetric] = metricsOf(stageConfigOf(run, address.stage).criterion)
  const dengamma = leadingMetric === 'dengamma' ? point?.dengamma : undefined
  return (
    <div className="toolbar replay">
      <Slider
        label="Replay"
        minValue={0}
        maxValue={Math.max(1, checkpoints.length - 1)}
        value={Math.max(
          0,
          checkpoints.findLastIndex(({ step }) => step <= (replay.step ?? shownStep)),
        )}
        onChange={(index) => checkpoints[index] && onChange({ step: checkpoints[index].step })}
      />
      <span className="clipped muted" data-testid="moment" data-step={shownStep}>
        {moment.kind === 'checkpoint'
          ? describeCheckpoint(shownStep, checkpoints)
          : `As recorded at epoch ${recorded?.epoch}, step ${formatCount(shownStep)}. Heat maps need a checkpoint`}
      </span>
      <span className="spacer" />
      {point && (
        <Button
          look="quiet"
          icon={History}
          aria-pressed={moment.kind === 'recorded'}
          onPress={() =>
            onChange(
              moment.kind === 'recorded'
                ? {
                    step: checkpoints.find(({ step }) => step >= shownStep)?.step ?? checkpoints.at(-1)?.step,
                  }
                : { asRecorded: true },
            )
          }
        >
          As recorded: {formatFigure(dengamma ?? point.objective / frames)}{' '}
          {dengamma === undefined ? 'per frame' : 'dengamma'}
        </Button>
      )}
      {hasLiveWeights && (
        <Button look="quiet" icon={Radio} onPress={showLiveWeights}>
          Live weights
        </Button>
      )}
    </div>
  )
}
