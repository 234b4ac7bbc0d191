import { CircleCheck } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import type { ShownErrors } from '../../electron/protocol/index.ts'
import { EmptyState } from '../controls/empty-state.tsx'
import { VirtualList } from '../controls/virtual-list.tsx'
import { formatCount } from '../drawing/format.ts'
import { type Confusion, rateOf, type SpeakerGroup } from './groups.ts'
import { PairText } from './pair-text.tsx'

interface ListProps<Row> {
  readonly rows: readonly Row[]
  readonly chosenKey: string | undefined
  readonly onChoose: (row: Row) => void
}

const percentOf = (counts: Parameters<typeof rateOf>[0]): string => `${(100 * rateOf(counts)).toFixed(1)}%`

function Columns({
  kind,
  cells,
  isHeading,
}: {
  kind: string
  cells: readonly ReactNode[]
  isHeading?: boolean
}): ReactNode {
  return (
    <div className={`error-columns of-${kind} ${isHeading ? 'headings' : ''}`}>
      {cells.map((cell, at) => (
        <span key={at} className="clipped">
          {cell}
        </span>
      ))}
    </div>
  )
}

export function SpeakerList(props: ListProps<SpeakerGroup>): ReactNode {
  const nameOf = ({ speaker }: SpeakerGroup): ReactNode =>
    speaker === undefined ? (
      <strong>All speakers</strong>
    ) : (
      speaker.replace(/\/$/, '') || <span className="muted">Unknown</span>
    )
  return (
    <>
      <Columns kind="speakers" isHeading cells={['Speaker', 'Words', 'Errors', 'WER']} />
      <VirtualList label="Speakers" rowHeight={28} rowTestId="speaker-row" {...props}>
        {(row) => (
          <Columns
            kind="speakers"
            cells={[nameOf(row), formatCount(row.words), formatCount(row.errors), percentOf(row)]}
          />
        )}
      </VirtualList>
    </>
  )
}

export function ConfusionList(props: ListProps<Confusion>): ReactNode {
  if (props.rows.length === 0) return <EmptyState icon={CircleCheck} title="No word was mistaken" />
  const orNothing = (word?: string): ReactNode => word || <i className="muted">nothing</i>
  return (
    <>
      <Columns kind="confusions" isHeading cells={['Said', 'Heard', 'Times']} />
      <VirtualList label="Confusions" rowHeight={28} rowTestId="confusion-row" {...props}>
        {({ pair: [said, heard], errors }) => (
          <Columns kind="confusions" cells={[orNothing(said), orNothing(heard), formatCount(errors)]} />
        )}
      </VirtualList>
    </>
  )
}

/** A row has room for this many words, from a little before the first error. */
const [wordsBefore, wordsInRow] = [4, 40]

function excerptOf({ alignment }: ShownErrors): ReactNode {
  const first = Math.max(0, alignment.findIndex(({ length }) => length > 1) - wordsBefore)
  return (
    <>
      {first > 0 && '… '}
      {alignment.slice(first, first + wordsInRow).map((pair, at) => (
        <Fragment key={at}>
          <PairText pair={pair} />{' '}
        </Fragment>
      ))}
    </>
  )
}

export function UtteranceErrorList(props: ListProps<ShownErrors>): ReactNode {
  return (
    <>
      <Columns
        kind="utterances"
        isHeading
        cells={['Utterance', <PairText pair={['Said', 'Heard']} />, 'Words', 'Errors']}
      />
      <VirtualList label="Held-out utterances" rowHeight={28} rowTestId="error-row" {...props}>
        {(row) => (
          <Columns
            kind="utterances"
            cells={[row.key, excerptOf(row), formatCount(row.words), formatCount(row.errors)]}
          />
        )}
      </VirtualList>
    </>
  )
}
