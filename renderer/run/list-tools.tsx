import { Download, Search, X } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { IconButton, Segmented } from '../controls/buttons.tsx'
import { Select } from '../controls/select.tsx'
import { countOf, formatCount, lastPart } from '../drawing/format.ts'
import { useCommand } from '../platform/commands.ts'
import { request } from '../platform/requests.ts'
import { attemptSave } from '../platform/toasts.ts'
import { metrics } from '../run-state/metrics.ts'
import type { Run } from '../run-state/run-feed.ts'
import { type ListName, select, useSelection } from '../run-state/selection-store.ts'
import { epochSpan } from '../run-state/stage-data.ts'
import type { Stage } from '../run-state/use-stage.ts'
import type { ListedRow } from './listed-rows.ts'
import type { Suspects } from './use-suspects.ts'

export interface ListProps {
  readonly run: Run
  readonly stage: Stage
  readonly lists: Readonly<Record<ListName, readonly ListedRow[]>>
  readonly suspects: Suspects
}

export const listTitles = { all: 'All', suspects: 'Suspects', skipped: 'Skipped' } as const

/** The rows as they are listed, with what the ranking says of each. */
function exportRows({ run: { folder, records }, stage, lists, suspects }: ListProps, list: ListName): void {
  const ranked = new Map(suspects.ranking.map((suspect) => [suspect.key, suspect]))
  const figure = (value: number | undefined): number | null =>
    value === undefined || Number.isNaN(value) ? null : Number(value.toPrecision(7))
  const header = [
    'key',
    'stage',
    'epoch',
    'frames',
    metrics[stage.metric].title.toLowerCase(),
    'skipped because',
  ]
  const rows = lists[list].map(({ key, record = -1, reason }) => {
    const suspect = ranked.get(key)
    return [
      ...[
        key,
        stage.config.name,
        ...[records.epoch, records.frames, stage.values].map((column) => figure(column[record])),
      ],
      ...[
        reason ?? null,
        figure(suspect?.score),
        suspect?.standsOut ? 'yes' : 'no',
        suspect?.reasons.join('. ') ?? null,
      ],
    ]
  })
  const name = `${lastPart(folder)}-${list}`
  attemptSave(
    request('table/export', { name, rows: [[...header, 'suspicion', 'stands out', 'reasons'], ...rows] }),
  )
}

export function ListTools(props: ListProps): ReactNode {
  const { run, stage, lists, suspects } = props
  const { list, search, epoch, brushed } = useSelection()
  const searchBox = useRef<HTMLInputElement>(null)
  useCommand('find', () => searchBox.current?.select())
  const countIn = (name: ListName): number =>
    name === 'suspects'
      ? lists.suspects.filter(({ key }) => suspects.flagged.has(key)).length
      : lists[name].length
  const epochs = stage.means.map(([epoch]) => ({ id: String(epoch), label: `Epoch ${epoch}` }))
  return (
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
              <small>{formatCount(countIn(id))}</small>
            </>
          ),
        }))}
      />
      <div className="list-filters">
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
        {!brushed && (
          <Select
            aria-label="Epoch to list"
            options={[{ id: '', label: 'Latest epoch' }, ...epochs]}
            value={String(epoch ?? '')}
            onChange={(id) => select({ stage: stage.config.name, epoch: id ? Number(id) : undefined })}
          />
        )}
        <IconButton
          icon={Download}
          label="Export these rows as CSV"
          isDisabled={lists[list].length === 0}
          onPress={() => exportRows(props, list)}
        />
      </div>
      {list === 'suspects' && suspects.caveat && (
        <small className="muted" role="status">
          {suspects.caveat}
        </small>
      )}
      {brushed && (
        <div className="brush-chip">
          {countOf(brushed.size, 'point')} selected in{' '}
          {epochSpan(Array.from(brushed, (record) => run.records.epoch[record]))}
          <IconButton icon={X} label="Clear the selection" onPress={() => select({ brushed: undefined })} />
        </div>
      )}
    </div>
  )
}
