import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Inspection, UtteranceAddress } from '../../electron/protocol/index.ts'
import { EmptyState } from '../controls/empty-state.tsx'
import { Timeline } from '../inspector/timeline/timeline.tsx'
import { drawnTracksOf } from '../inspector/tracks/track-views.tsx'
import { useTransport } from '../inspector/timeline/use-transport.ts'
import { useRequest } from '../platform/requests.ts'

const isCompared = (id: string): boolean => /-(words|phones|letters)$|^posteriors$/.test(id)

function Timelines({ sides }: { sides: readonly Inspection[] }): ReactNode {
  const transport = useTransport({ ...sides[0], key: sides[0].address.key })
  return (
    <div className="both-alignments">
      {sides.map((inspection, side) => (
        <section key={side} className="pane" aria-label={`Alignment ${'AB'[side]}`}>
          <div className="toolbar">
            <span className={`side-mark side-${side}`}>{'AB'[side]}</span>
            <h2>{inspection.address.key}</h2>
            <span className="clipped muted">{inspection.recognised}</span>
          </div>
          <Timeline
            transport={transport}
            tracks={drawnTracksOf(inspection).filter(({ id }) => isCompared(id))}
          />
        </section>
      ))}
    </div>
  )
}

/** One utterance as two models align it, on one time axis. */
export function BothAlignments({
  addresses,
}: {
  addresses: readonly [UtteranceAddress, UtteranceAddress]
}): ReactNode {
  const answers = [
    useRequest('utterance/open', { address: addresses[0] }),
    useRequest('utterance/open', { address: addresses[1] }),
  ]
  const error = answers.find(({ error }) => error)?.error
  if (error) return <EmptyState icon={CircleAlert} title="This utterance cannot be shown" text={error} />
  const sides = answers.flatMap(({ value }) => value ?? [])
  return sides.length === 2 ? <Timelines sides={sides} /> : <EmptyState title="Opening the utterance" />
}
