import type { ReactNode } from 'react'
import type { Inspection } from '../../electron/protocol/index.ts'
import { countOf, formatFigure, formatTime } from '../drawing/format.ts'

/** An utterance's outcome in a line. */
export function Figures({ inspection: { outcome, seconds } }: { inspection: Inspection }): ReactNode {
  const scored = outcome?.status === 'scored' ? outcome : undefined
  const figures = [
    ['Length', `${formatTime(seconds, 2)} s`],
    ['Objective', scored && formatFigure(scored.objective)],
    ['Dengamma', scored?.dengamma === undefined ? undefined : formatFigure(scored.dengamma)],
  ]
  return (
    <>
      <dl className="figures">
        {figures.map(
          ([name, value]) =>
            value && (
              <div key={name} data-figure={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {!!scored?.droppedFrames && (
        <span className="badge warning">{countOf(scored.droppedFrames, 'frame')} dropped</span>
      )}
      {!!scored?.goldFellOff?.length && (
        <span className="badge warning">Fell off the beam {countOf(scored.goldFellOff.length, 'time')}</span>
      )}
    </>
  )
}
