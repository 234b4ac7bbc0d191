import { FileX } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { EmptyState } from '../controls/empty-state.tsx'
import { Split } from '../controls/split.tsx'
import { rowAfter, VirtualList } from '../controls/virtual-list.tsx'
import { countOf, lastPart } from '../drawing/format.ts'
import { useCommand } from '../platform/commands.ts'
import { useRequest } from '../platform/requests.ts'
import { DocumentPane } from './document-pane.tsx'

/** An MLF, CTM or TextGrid from anywhere, with its audio. */
export function AnnotationView({ file, audio }: { file: string; audio?: string }): ReactNode {
  const { value: keys, error } = useRequest('annotation/keys', { file })
  const rows = useMemo(() => keys?.map((key) => ({ key })) ?? [], [keys])
  const [chosen, setChosen] = useState<string>()
  const [discards, setDiscards] = useState(0)
  const key = chosen ?? keys?.[0]
  const answer = useRequest('annotation/open', key === undefined ? undefined : { file, audio, key }, discards)
  useCommand('next-utterance', () => setChosen(rowAfter(rows, key, 1)?.key))
  useCommand('previous-utterance', () => setChosen(rowAfter(rows, key, -1)?.key))

  if (error) return <EmptyState icon={FileX} title="This alignment cannot be opened" text={error} />
  const inspector = <DocumentPane answer={answer} onDiscarded={() => setDiscards(discards + 1)} />
  return (
    <>
      <header className="screen-header">
        <h1 title={file}>{lastPart(file)}</h1>
        {keys && <span className="muted">{countOf(keys.length, 'utterance')}</span>}
      </header>
      {rows.length > 1 ? (
        <Split id="annotation" orientation="horizontal" size="20%">
          <VirtualList
            label="Utterances"
            rows={rows}
            rowHeight={28}
            rowTestId="utterance-row"
            chosenKey={key}
            onChoose={(row) => setChosen(row.key)}
          >
            {(row) => <span className="clipped">{row.key}</span>}
          </VirtualList>
          {inspector}
        </Split>
      ) : (
        inspector
      )}
    </>
  )
}
