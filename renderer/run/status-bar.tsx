import { Cpu, Gauge, Info, Timer } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, Dialog, DialogTrigger, Popover } from 'react-aria-components'
import { countOf, formatCount, formatDuration, formatPercent } from '../drawing/format.ts'
import { isAlive, type Run } from '../run-state/run-feed.ts'

function Notes({ notes }: { notes: readonly string[] }): ReactNode {
  return (
    <DialogTrigger>
      <Button className="status-item">
        <Info />
        {countOf(notes.length, 'note')}
      </Button>
      <Popover className="popover" placement="top end">
        <Dialog aria-label="Notes">
          <ul className="notes">
            {notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        </Dialog>
      </Popover>
    </DialogTrigger>
  )
}

export function StatusBar({ run: { kind, status, job, epochs } }: { run: Run }): ReactNode {
  const { state, activity, epoch, framesPerSecond, secondsLeft, device, notes } = status
  const stage = job.stages.find(({ name }) => name === status.stage)
  const errorRate = epochs.findLast((record) => record.dev?.errorRate !== undefined)?.dev?.errorRate
  // Another program's loop need not say how long it is.
  const hasEnd = kind === 'training' || status.progress > 0
  return (
    <footer className="status-bar" data-testid="run-status" data-step={status.step}>
      {hasEnd && (
        <span className="status-item">
          <progress aria-label="Progress of the job" value={status.progress} />
          {formatPercent(status.progress)}
        </span>
      )}
      {state === 'running' && <span className="clipped">{activity}</span>}
      {stage && epoch !== undefined && (
        <span>
          {job.stages.length > 1 ? `${stage.name}, epoch` : 'Epoch'} {epoch} {hasEnd && `of ${stage.epochs}`}
        </span>
      )}
      <span>Step {formatCount(status.step)}</span>
      {errorRate !== undefined && <span>Dev error rate {errorRate.toFixed(1)}%</span>}
      <span className="spacer" />
      {notes.length > 0 && <Notes notes={notes} />}
      {state === 'running' && framesPerSecond !== undefined && (
        <span className="status-item">
          <Gauge />
          {formatCount(framesPerSecond)} frames/s
        </span>
      )}
      {isAlive(state) && secondsLeft !== undefined && (
        <span className="status-item">
          <Timer />
          {formatDuration(secondsLeft)} left
        </span>
      )}
      {device && (
        <span className="status-item">
          <Cpu />
          {device}
        </span>
      )}
    </footer>
  )
}
