import { Check, ChevronLeft, ChevronRight, CircleCheck, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Doubt } from '../../electron/protocol/index.ts'
import { Select } from '../controls/select.tsx'
import { countOf, formatTime, sentenceCase } from '../drawing/format.ts'
import { commandButton } from '../inspector/track-pane.tsx'

interface Props {
  readonly doubtful: readonly Doubt[]
  /** The index of the one on show; -1 for none. */
  readonly current: number
  readonly onShow: (index: number) => void
}

/** The aligner's doubtful places, worst first, with the ways to step through them. */
export function DoubtBar({ doubtful, current, onShow }: Props): ReactNode {
  if (doubtful.length === 0) {
    return (
      <div className="toolbar doubt-bar settled" data-testid="doubts" data-count={0}>
        <CircleCheck /> No place is doubtful
      </div>
    )
  }
  const options = doubtful.map(({ start, reason }, index) => ({
    id: String(index),
    label: `${index + 1}. At ${formatTime(start, 2)}: ${sentenceCase(reason)}`,
  }))
  return (
    <div className="toolbar doubt-bar" data-testid="doubts" data-count={doubtful.length}>
      <TriangleAlert />
      <span>{countOf(doubtful.length, 'doubtful place')}</span>
      <Select
        aria-label="Doubtful place"
        options={[
          ...(current < 0 ? [{ id: '-1', label: 'Press N for the next, worst first' }] : []),
          ...options,
        ]}
        value={String(current)}
        onChange={(id) => onShow(Number(id))}
      />
      <span className="button-row">
        {commandButton('previous-doubt', ChevronLeft, 'Previous doubtful place')}
        {commandButton('next-suspect', ChevronRight, 'Next doubtful place')}
        {commandButton('accept', Check, 'It is right: go on to the next', current < 0)}
      </span>
    </div>
  )
}
