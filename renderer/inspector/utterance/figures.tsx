import type { ReactNode } from 'react'
import type { Inspection } from '../../../electron/protocol/index.ts'
import { countOf, formatFigure, formatTime } from '../../drawing/format.ts'

/** An utterance's outcome in a line. */
export function Figures({ inspection: { outcome, seconds, frames } }: { inspection: Inspection }): ReactNode {
  const scored = outcome.status === 'scored' ? outcome : undefined
  const figures = [
    ['Dengamma', scored?.dengamma === undefined ? undefined : formatFigure(scored.dengamma), ''],
    [
      'Objective',
      scored && formatFigure(scored.objective),
      scored && `in all, ${formatFigure(scored.objective / frames)} per frame`,
    ],
    ['Length', formatTime(seconds, 2), 's'],
  ]
  return (
    <>
      <dl className="figures">
        {figures.map(
          ([name, value, unit]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>
                  <span data-figure={name}>{value}</span> <span className="muted">{unit}</span>
                </dd>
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
