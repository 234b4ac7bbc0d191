import { ArrowDown, ArrowUp, CircleCheck, ListFilter, Pencil, TriangleAlert } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { EmptyState } from '../controls/empty-state.tsx'
import { rowAfter, VirtualList } from '../controls/virtual-list.tsx'
import { formatCount, formatFigure } from '../drawing/format.ts'
import { Sparkline } from '../drawing/sparkline.tsx'
import { useCommand } from '../platform/commands.ts'
import { correct, useCorrections } from '../run-state/corrections-store.ts'
import { metrics } from '../run-state/metrics.ts'
import { select, type SortColumn, useSelection } from '../run-state/selection-store.ts'
import { type ListProps, listTitles, ListTools } from './list-tools.tsx'
import type { ListedRow } from './listed-rows.ts'

const rowHeights = { all: 28, suspects: 84, skipped: 66 } as const
const emptyTexts = {
  all: ['No utterances yet', 'Each appears here once it has been scored.'],
  suspects: [
    'Nothing is ranked yet',
    'After each epoch, the utterances most likely to be wrong come first here.',
  ],
  skipped: [
    'Nothing was skipped',
    'An utterance that cannot be trained on would be listed here, with its reason.',
  ],
} as const

function SortButton({
  column,
  title,
  heading = title,
}: {
  column: SortColumn
  title: string
  heading?: string
}): ReactNode {
  const sort = useSelection((state) => state.sort)
  const isSorted = sort.column === column
  return (
    <button
      className={`sort-button ${column}`}
      aria-label={`Sort by ${title}`}
      onClick={() => select({ sort: { column, descending: isSorted && !sort.descending } })}
    >
      {heading}
      {isSorted && (sort.descending ? <ArrowDown /> : <ArrowUp />)}
    </button>
  )
}

export function UtteranceList(props: ListProps): ReactNode {
  const { run, stage, lists, suspects } = props
  const { list, search, brushed, opened } = useSelection()
  const corrections = useCorrections((state) => state.saved?.byRecordKey)
  const ranked = useMemo(
    () => new Map(suspects.ranking.map((suspect) => [suspect.key, suspect])),
    [suspects.ranking],
  )
  const rows = lists[list]

  const open = (row: ListedRow | undefined): void =>
    row &&
    select({
      stage: stage.config.name,
      opened: { stage: stage.config.name, key: row.key, record: row.record },
    })
  useCommand('next-utterance', () => open(rowAfter(rows, opened?.key, 1)))
  useCommand('previous-utterance', () => open(rowAfter(rows, opened?.key, -1)))
  useCommand('next-suspect', () => {
    select({ list: 'suspects' })
    open(rowAfter(lists.suspects, list === 'suspects' ? opened?.key : undefined, 1))
  })
  useCommand('accept', () => {
    const { key, proposal } = ranked.get(opened?.key ?? '') ?? {}
    if (key !== undefined && proposal !== undefined)
      void correct(key, { words: proposal.match(/\S+/g) ?? [] })
  })

  function renderRow({ key, history, record = -1, reason }: ListedRow): ReactNode {
    const correction = corrections?.get(key)
    const reasons = { all: undefined, suspects: ranked.get(key)?.reasons.join('. '), skipped: reason }[list]
    return (
      <>
        <div className="utterance-columns">
          <span className={correction?.excluded ? 'key excluded' : 'key'}>
            <span className="clipped" title={key}>
              {key}
            </span>
            {suspects.flagged.has(key) && <TriangleAlert className="suspect" aria-label="Suspect" />}
            {correction && !correction.excluded && <Pencil aria-label="Corrected" />}
          </span>
          <span className="history">
            <Sparkline values={history.map((record) => stage.values[record])} width={40} height={18} />
          </span>
          <span className="number muted epoch">{run.records.epoch[record]}</span>
          <span className="number muted frames">
            {record >= 0 && formatCount(run.records.frames[record])}
          </span>
          <span className="number value" title={reason}>
            {reason === undefined ? (
              formatFigure(stage.values[record], 3)
            ) : (
              <span className="muted">skipped</span>
            )}
          </span>
        </div>
        {reasons && (
          <p className={`reasons ${list}`} title={reasons}>
            {reasons}
          </p>
        )}
      </>
    )
  }

  const isFiltered = search !== '' || brushed !== undefined
  return (
    <section className="pane utterances" aria-label="Utterances">
      <ListTools {...props} />
      <div className="utterance-columns headings" inert={list === 'suspects'}>
        <SortButton column="key" title="Utterance" />
        <span className="history">History</span>
        <span className="number">Epoch</span>
        <SortButton column="frames" title="Frames" />
        <SortButton
          column="value"
          title={metrics[stage.metric].title}
          heading={metrics[stage.metric].shortTitle}
        />
      </div>
      {rows.length > 0 ? (
        <VirtualList
          key={list}
          label={`${listTitles[list]} utterances`}
          rows={rows}
          rowHeight={rowHeights[list]}
          rowTestId="utterance-row"
          chosenKey={opened?.key}
          onChoose={open}
          onHover={(row) => select({ hoveredKey: row?.key })}
        >
          {renderRow}
        </VirtualList>
      ) : isFiltered ? (
        <EmptyState
          icon={ListFilter}
          title="No utterance matches"
          text="Clear the search or the selection."
        />
      ) : (
        <EmptyState
          icon={list === 'all' ? ListFilter : CircleCheck}
          title={emptyTexts[list][0]}
          text={emptyTexts[list][1]}
        />
      )}
    </section>
  )
}
