import { ArrowDown, ArrowUp, CircleCheck, ListFilter, Pencil, Search, TriangleAlert, X } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { correctionOf, type Suspect } from '../../electron/protocol/index.ts'
import { IconButton, Segmented } from '../controls/buttons.tsx'
import { EmptyState } from '../controls/empty-state.tsx'
import { rowAfter, VirtualList } from '../controls/virtual-list.tsx'
import { countOf, formatCount, formatFigure } from '../drawing/format.ts'
import { Sparkline } from '../drawing/sparkline.tsx'
import { useCommand } from '../platform/commands.ts'
import { useCorrections } from '../run-state/corrections-store.ts'
import { metrics } from '../run-state/metrics.ts'
import type { Run } from '../run-state/run-feed.ts'
import { type ListName, select, type SortColumn, useSelection } from '../run-state/selection-store.ts'
import type { UtteranceRow } from '../run-state/stage-data.ts'
import type { Stage } from '../run-state/use-stage.ts'

interface Props {
  readonly run: Run
  readonly stage: Stage
  readonly lists: Readonly<Record<ListName, readonly UtteranceRow[]>>
  readonly suspects: ReadonlyMap<string, Suspect>
  /** About the ranking of suspects. */
  readonly caveat?: string
}

const listTitles = { all: 'All', suspects: 'Suspects', skipped: 'Skipped' } as const
const rowHeights = { all: 28, suspects: 84, skipped: 66 } as const
const emptyTexts = {
  all: ['No utterances yet', 'Each appears here once it has been scored.'],
  suspects: ['No suspects', 'After each epoch, utterances that stand out from the corpus are ranked here.'],
  skipped: [
    'Nothing was skipped',
    'An utterance that cannot be trained on would be listed here, with its reason.',
  ],
} as const

function SortButton({ column, title }: { column: SortColumn; title: string }): ReactNode {
  const sort = useSelection((state) => state.sort)
  const isSorted = sort.column === column
  return (
    <button
      className={`sort-button ${column}`}
      aria-label={`Sort by ${title}`}
      onClick={() => select({ sort: { column, descending: isSorted && !sort.descending } })}
    >
      {title}
      {isSorted && (sort.descending ? <ArrowDown /> : <ArrowUp />)}
    </button>
  )
}

export function UtteranceList({ run, stage, lists, suspects, caveat }: Props): ReactNode {
  const { list, search, brushed, opened } = useSelection()
  const corrections = useCorrections((state) => state.present)
  const searchBox = useRef<HTMLInputElement>(null)
  const rows = lists[list]

  const open = (row: UtteranceRow | undefined): void =>
    row &&
    select({
      stage: stage.config.name,
      opened: { stage: stage.config.name, key: row.key, record: row.latest },
    })
  useCommand('next-utterance', () => open(rowAfter(rows, opened?.key, 1)))
  useCommand('previous-utterance', () => open(rowAfter(rows, opened?.key, -1)))
  useCommand('next-suspect', () => {
    select({ list: 'suspects' })
    open(rowAfter(lists.suspects, list === 'suspects' ? opened?.key : undefined, 1))
  })
  useCommand('find', () => searchBox.current?.select())

  function renderRow({ key, history, latest, reason }: UtteranceRow): ReactNode {
    const correction = correctionOf(corrections, key)
    const reasons = { all: undefined, suspects: suspects.get(key)?.reasons.join('. '), skipped: reason }[list]
    return (
      <>
        <div className="utterance-columns">
          <span className={correction?.excluded ? 'key excluded' : 'key'}>
            <span className="clipped" title={key}>
              {key}
            </span>
            {suspects.has(key) && <TriangleAlert className="suspect" aria-label="Suspect" />}
            {correction && !correction.excluded && <Pencil aria-label="Corrected" />}
          </span>
          <span className="number muted frames">{formatCount(run.records.frames[latest])}</span>
          <Sparkline values={history.map((record) => stage.values[record])} width={44} height={18} />
          <span className="number" title={reason}>
            {reason === undefined ? (
              formatFigure(stage.values[latest], 3)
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
      <div className="list-tools">
        <Segmented
          label="Which utterances"
          value={list}
          onChange={(list) => select({ list })}
          options={(['all', 'suspects', 'skipped'] as const).map((id) => ({
            id,
            label: (
              <>
                {listTitles[id]}
                <small>{formatCount(lists[id].length)}</small>
              </>
            ),
          }))}
        />
        <label className="search">
          <Search />
          <input
            ref={searchBox}
            className="input"
            type="search"
            aria-label="Find an utterance"
            placeholder="Find an utterance"
            value={search}
            onChange={(event) => select({ search: event.target.value })}
          />
        </label>
        {list === 'suspects' && caveat && (
          <small className="muted" role="status">
            {caveat}
          </small>
        )}
        {brushed && (
          <div className="brush-chip">
            {countOf(brushed.size, 'utterance')} selected in the plot
            <IconButton icon={X} label="Clear the selection" onPress={() => select({ brushed: undefined })} />
          </div>
        )}
      </div>
      <div className="utterance-columns headings" inert={list === 'suspects'}>
        <SortButton column="key" title="Utterance" />
        <SortButton column="frames" title="Frames" />
        <span>History</span>
        <SortButton column="value" title={metrics[stage.metric].shortTitle} />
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
