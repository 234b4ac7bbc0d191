import { FileX } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { EmptyState, Notice } from '../controls/empty-state.tsx'
import { Split } from '../controls/split.tsx'
import { rowAfter, VirtualList } from '../controls/virtual-list.tsx'
import { countOf, lastPart } from '../drawing/format.ts'
import { useCommand } from '../platform/commands.ts'
import { request, useRequest } from '../platform/requests.ts'
import { useTransport } from '../inspector/timeline/use-transport.ts'
import { TrackPane } from '../inspector/track-pane.tsx'
import { SpectrogramView } from '../inspector/tracks/spectrogram-track.tsx'
import { TierView } from '../inspector/tracks/tier-track.tsx'
import { WaveformView } from '../inspector/tracks/waveform-track.tsx'
import type { OpenedAnnotation } from '../../electron/protocol/index.ts'

function Tiers({ opened: { annotation, seconds, warnings } }: { opened: OpenedAnnotation }): ReactNode {
  const { key, end, audio, tiers } = annotation
  const transport = useTransport({ key, seconds: Math.max(seconds, end), audio })
  const sound = audio
    ? [
        {
          id: 'waveform',
          label: 'Waveform',
          content: <WaveformView track={{ kind: 'waveform', id: 'waveform', title: 'Waveform', audio }} />,
        },
        {
          id: 'spectrogram',
          label: 'Spectrogram',
          content: (
            <SpectrogramView
              track={{ kind: 'spectrogram', id: 'spectrogram', title: 'Spectrogram', audio }}
            />
          ),
        },
      ]
    : []
  const drawn = tiers.map(({ name, points, intervals }) => {
    const segments = intervals
      .filter(({ text }) => text.trim())
      .map(({ text, start, end }) => ({ label: text, start, end: points ? start + 0.03 : end }))
    const id = `tier-${name}`
    return {
      id,
      label: name,
      segments: segments.length,
      content: (
        <TierView track={{ kind: 'tier', id, title: name, source: 'reference', level: 'words', segments }} />
      ),
    }
  })
  const above = warnings.map((text) => (
    <Notice key={text} kind="warning">
      {text}
    </Notice>
  ))
  return (
    <TrackPane
      title={key}
      transport={transport}
      tracks={[...sound, ...drawn]}
      above={above}
      onExport={(format) => request('annotation/export', { annotation, format })}
    />
  )
}

/** An MLF, CTM or TextGrid from anywhere, with its audio. */
export function AnnotationView({ file, audio }: { file: string; audio?: string }): ReactNode {
  const { value: keys, error } = useRequest('annotation/keys', { file })
  const rows = useMemo(() => keys?.map((key) => ({ key })) ?? [], [keys])
  const [chosen, setChosen] = useState<string>()
  const key = chosen ?? keys?.[0]
  const answer = useRequest('annotation/open', key === undefined ? undefined : { file, audio, key })
  useCommand('next-utterance', () => setChosen(rowAfter(rows, key, 1)?.key))
  useCommand('previous-utterance', () => setChosen(rowAfter(rows, key, -1)?.key))

  if (error) return <EmptyState icon={FileX} title="This alignment cannot be opened" text={error} />
  const inspector = answer.value ? (
    <Tiers opened={answer.value} />
  ) : (
    <EmptyState icon={answer.error ? FileX : undefined} title={answer.error ?? 'Opening the utterance'} />
  )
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
