import { Radio } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CheckpointMoment, Inspection } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { Slider } from '../controls/slider.tsx'
import { formatCount } from '../drawing/format.ts'
import { isAlive, type Run } from '../run-state/run-feed.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'

interface Props {
  readonly run: Run
  readonly stage: string
  readonly inspection: Inspection
  /** The checkpoint that the user has asked for, which may still be on its way. */
  readonly step: number | undefined
  readonly onChange: (step: number) => void
}

function describeCheckpoint(step: number, checkpoints: readonly CheckpointMoment[]): string {
  const epoch = checkpoints.find((checkpoint) => checkpoint.step === step)?.epoch
  if (epoch === 0) return 'the checkpoint before this stage’s first step'
  return `the checkpoint at ${epoch === undefined ? '' : `epoch ${epoch}, `}step ${formatCount(step)}`
}

/** A slider over a stage's checkpoints, and a line that says which moment of training is on show. */
export function ReplayBar({
  run,
  stage,
  inspection: { recorded, step: shownStep },
  step,
  onChange,
}: Props): ReactNode {
  if (shownStep === undefined) return null
  const { folder } = run
  const checkpoints = run.checkpoints.filter((checkpoint) => checkpoint.stage === stage)
  const weights = describeCheckpoint(shownStep, checkpoints)
  return (
    <div className="toolbar replay">
      <Slider
        label="Replay"
        minValue={0}
        maxValue={Math.max(1, checkpoints.length - 1)}
        value={Math.max(
          0,
          checkpoints.findLastIndex((checkpoint) => checkpoint.step <= (step ?? shownStep)),
        )}
        onChange={(index) => checkpoints[index] && onChange(checkpoints[index].step)}
      />
      <span className="clipped muted" data-testid="moment" data-step={shownStep}>
        {recorded
          ? `Alignment as recorded at epoch ${recorded.epoch}, step ${formatCount(recorded.step)}; heat maps from ${weights}`
          : `Everything from ${weights}`}
      </span>
      <span className="spacer" />
      {run.isOurs && isAlive(run.status.state) && run.status.stage === stage && (
        <Button
          look="quiet"
          icon={Radio}
          onPress={() => attempt(request('run/checkpoint', { folder }).then(onChange))}
        >
          Live weights
        </Button>
      )}
    </div>
  )
}
