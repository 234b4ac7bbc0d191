import type { ReactNode } from 'react'
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels'

interface Props {
  /** Names the layout, which is kept between launches. */
  readonly id: string
  readonly orientation: 'horizontal' | 'vertical'
  /** The first pane's size, until the user drags it. */
  readonly size: string
  readonly children: readonly [ReactNode, ReactNode]
}

const smallest = { horizontal: 260, vertical: 130 }

export function Split({ id, orientation, size, children: [first, second] }: Props): ReactNode {
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, storage: localStorage })
  return (
    <Group
      className="split"
      orientation={orientation}
      defaultLayout={defaultLayout}
      onLayoutChanged={onLayoutChanged}
    >
      <Panel id={`${id}-first`} className="pane" defaultSize={size} minSize={smallest[orientation]}>
        {first}
      </Panel>
      <Separator className={`split-handle ${orientation}`} aria-label="Resize the panes" />
      <Panel id={`${id}-second`} className="pane" minSize={smallest[orientation]}>
        {second}
      </Panel>
    </Group>
  )
}
