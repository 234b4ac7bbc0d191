import { useVirtualizer } from '@tanstack/react-virtual'
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useId, useRef } from 'react'

interface Props<Row> {
  readonly label: string
  readonly rows: readonly Row[]
  readonly rowHeight: number
  readonly rowTestId: string
  readonly chosenKey: string | undefined
  readonly onChoose: (row: Row) => void
  readonly onHover?: (row: Row | undefined) => void
  readonly children: (row: Row) => ReactNode
}

/** The row `by` places after the one with `key`; the first if there is none such. */
export function rowAfter<Row extends { key: string }>(
  rows: readonly Row[],
  key: string | undefined,
  by: number,
): Row | undefined {
  const index = rows.findIndex((row) => row.key === key)
  return rows[index < 0 ? 0 : Math.max(0, Math.min(rows.length - 1, index + by))]
}

/** A list with one chosen row, of which only the rows in sight exist. */
export function VirtualList<Row extends { key: string }>(props: Props<Row>): ReactNode {
  const { label, rows, rowHeight, rowTestId, chosenKey, onChoose, onHover, children } = props
  const id = useId()
  const scroller = useRef<HTMLDivElement>(null)
  // eslint-disable-next-line react-hooks/incompatible-library -- only matters to the React compiler, which is not used
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
  })
  const items = virtualizer.getVirtualItems()

  const revealChosen = useEffectEvent(() => {
    const index = rows.findIndex((row) => row.key === chosenKey)
    if (index >= 0) virtualizer.scrollToIndex(index)
  })
  useEffect(() => revealChosen(), [chosenKey])

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[
      event.key
    ]
    const row = by && rowAfter(rows, chosenKey, by)
    if (!row) return
    event.preventDefault()
    onChoose(row)
  }

  return (
    <div
      ref={scroller}
      className="virtual-list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={items.some(({ index }) => rows[index].key === chosenKey) ? id : undefined}
      data-rows={rows.length}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onPointerLeave={() => onHover?.(undefined)}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rows[index]
          return (
            <div
              key={row.key}
              id={row.key === chosenKey ? id : undefined}
              role="option"
              aria-selected={row.key === chosenKey}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              data-testid={rowTestId}
              data-key={row.key}
              style={{ top: start, height: rowHeight }}
              // A live list can shift between press and release, so the press chooses. A screen reader only clicks.
              onPointerDown={() => onChoose(row)}
              onClick={(event) => event.detail === 0 && onChoose(row)}
              onPointerEnter={() => onHover?.(row)}
            >
              {children(row)}
            </div>
          )
        })}
      </div>
    </div>
  )
}
