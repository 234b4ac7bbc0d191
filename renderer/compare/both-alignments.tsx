import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Inspection, RunSubject, Subject } from '../../electron/protocol/index.ts'
import { EmptyState } from '../controls/empty-state.tsx'
import { settledSubject } from '../inspector/inspector-pane.tsx'
import { Timeline } from '../inspector/timeline.tsx'
import { tracksOf } from '../inspector/track-list.tsx'
import { useTransport } from '../inspector/use-transport.ts'
import { useRequest } from '../platform/requests.ts'

interface Opened {
  readonly subject: Subject
  readonly inspection: Inspection
}

const isCompared = (id: string): boolean => /-(words|phones|letters)$|^posteriors$/.test(id)

function Timelines({ sides }: { sides: readonly Opened[] }): ReactNode {
  const transport = useTransport(sides[0].subject, sides[0].inspection)
  return (
    <div className="both-alignments">
      {sides.map(({ subject, inspection }, side) => (
        <section key={side} className="pane" aria-label={`Alignment ${'AB'[side]}`}>
          <div className="toolbar">
            <span className={`side-mark side-${side}`}>{'AB'[side]}</span>
            <h2>{inspection.key}</h2>
            <span className="clipped muted">{inspection.recognised}</span>
          </div>
          <Timeline
            subject={subject}
            inspection={inspection}
            transport={transport}
            tracks={tracksOf(inspection).filter(({ id }) => isCompared(id))}
          />
        </section>
      ))}
    </div>
  )
}

/** One utterance as two models align it, on one time axis. */
export function BothAlignments({ subjects }: { subjects: readonly [RunSubject, RunSubject] }): ReactNode {
  const answers = [
    useRequest('utterance/open', { subject: subjects[0] }),
    useRequest('utterance/open', { subject: subjects[1] }),
  ]
  const error = answers.find(({ error }) => error)?.error
  if (error) return <EmptyState icon={CircleAlert} title="This utterance cannot be shown" text={error} />
  const sides = answers.flatMap(({ value, payload }) =>
    value && payload ? [{ subject: settledSubject(payload.subject, value), inspection: value }] : [],
  )
  return sides.length === 2 ? <Timelines sides={sides} /> : <EmptyState title="Opening the utterance" />
}
