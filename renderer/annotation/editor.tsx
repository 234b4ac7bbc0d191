import { Ellipsis, Redo2, Save, Undo2 } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from 'react'
import type { AudioSource, MarksTrack } from '../../electron/protocol/index.ts'
import { Button, IconButton } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { ActionMenu } from '../controls/menus.tsx'
import { clamp } from '../drawing/viewport.ts'
import type { DrawnTrack } from '../inspector/timeline/timeline.tsx'
import { useTransport } from '../inspector/timeline/use-transport.ts'
import { commandButton, TrackPane } from '../inspector/track-pane.tsx'
import { MarksView } from '../inspector/tracks/marks-track.tsx'
import { SpectrogramView } from '../inspector/tracks/spectrogram-track.tsx'
import { WaveformView } from '../inspector/tracks/waveform-track.tsx'
import { runCommand, useCommand } from '../platform/commands.ts'
import { request } from '../platform/requests.ts'
import { attempt, attemptSave } from '../platform/toasts.ts'
import './annotation.css'
import { discard, edit, type OpenDocument, redo, save, undo } from './document-store.ts'
import { DoubtBar } from './doubt-bar.tsx'
import { EditBar } from './edit-bar.tsx'
import { hasText, labelSelection, merge, placeBoundary } from './edits.ts'
import { type BoundaryActions, IntervalTrack, type Spot } from './interval-track.tsx'
import { useEditing } from './use-editing.ts'

const arrowSteps: Readonly<Record<string, { tiers?: number; intervals?: number } | undefined>> = {
  ArrowLeft: { intervals: -1 },
  ArrowRight: { intervals: 1 },
  ArrowUp: { tiers: -1 },
  ArrowDown: { tiers: 1 },
}

/** Taller than in a run's inspector, since boundaries are placed by them, but leaving room for the tiers. */
function soundTracks(audio: AudioSource, tiers: number): DrawnTrack[] {
  const waveform = { kind: 'waveform', id: 'waveform', title: 'Waveform', audio } as const
  const spectrogram = { kind: 'spectrogram', id: 'spectrogram', title: 'Spectrogram', audio } as const
  return [
    { id: waveform.id, label: waveform.title, content: <WaveformView track={waveform} height={96} /> },
    {
      id: spectrogram.id,
      label: spectrogram.title,
      content: <SpectrogramView track={spectrogram} height={clamp(490 - 34 * tiers, 200, 420)} />,
    },
  ]
}

interface Props {
  readonly open: OpenDocument
  /** Its unsaved work has been thrown away. */
  readonly onDiscarded: () => void
}

/** One annotation under its recording. Give each document its own `key`. */
export function Editor({ open: { document, past, future }, onDiscarded }: Props): ReactNode {
  const { id, annotation, recording, isSaved, warnings } = document
  const { key, tiers, doubtful } = annotation
  const root = useRef<HTMLDivElement>(null)
  const field = useRef<HTMLInputElement>(null)
  const transport = useTransport({
    key,
    seconds: Math.max(annotation.end, recording?.seconds ?? 0),
    audio: recording?.audio,
  })
  const editing = useEditing(document, transport, () => field.current?.focus())
  const { spot } = editing
  const [drag, setDrag] = useState<Spot & { seconds: number }>()
  const shown = drag ? placeBoundary(annotation, drag.tier, drag.index, drag.seconds) : annotation

  /** Also ends any typing, which then counts. */
  const focusTracks = (): void => root.current?.querySelector<HTMLElement>('.timeline')?.focus()
  useCommand('undo', () => undo(id))
  useCommand('redo', () => redo(id))
  useCommand('next-suspect', focusTracks)
  useCommand('save', () => {
    focusTracks()
    attemptSave(save(id))
  })

  function onKeyDown(event: KeyboardEvent): void {
    if (!(event.target as Element).matches('.timeline') || tiers.length === 0) return
    const by = arrowSteps[event.key]
    if (by) editing.step(by)
    else if (event.key === 'Enter') {
      field.current?.focus()
      field.current?.select()
    } else return
    event.preventDefault()
  }

  const actions: BoundaryActions = {
    onDrag: (spot, seconds) => setDrag({ ...spot, seconds }),
    onPlace({ tier, index }, seconds, isPinned) {
      setDrag(undefined)
      edit(id, (now) => placeBoundary(now, tier, index, seconds, isPinned))
      editing.choose(tier, seconds)
      transport.select({ start: seconds, end: seconds })
    },
    onRemove: ({ tier, index }) => edit(id, (now) => merge(now, tier, index)),
  }
  const counts = useMemo(() => tiers.map(({ intervals }) => intervals.filter(hasText).length), [tiers])
  const tierTracks = tiers.map(({ name }, tier): DrawnTrack => {
    const trackId =
      tiers.findIndex((other) => other.name === name) === tier ? `tier-${name}` : `tier-${name}-${tier}`
    const chosen = spot?.tier === tier ? spot.index : undefined
    const onChoose = (seconds: number): void => editing.choose(tier, seconds)
    const content = (
      <IntervalTrack
        id={trackId}
        annotation={shown}
        tier={tier}
        chosen={chosen}
        onChoose={onChoose}
        {...actions}
      />
    )
    return { id: trackId, label: name, segments: counts[tier], content }
  })
  const marks = useMemo((): MarksTrack => {
    const spans = doubtful
      .map(({ start, end }) => ({ label: '', start, end }))
      .sort((a, b) => a.start - b.start)
    return { kind: 'marks', id: 'doubtful', title: 'Doubtful places', spans }
  }, [doubtful])
  const tracks = [
    ...(recording ? soundTracks(recording.audio, tiers.length) : []),
    ...tierTracks,
    ...(doubtful.length > 0
      ? [{ id: marks.id, label: marks.title, content: <MarksView track={marks} /> }]
      : []),
  ]

  const tools = (
    <>
      <span className="button-row">
        {commandButton('undo', Undo2, 'Undo', past.length === 0)}
        {commandButton('redo', Redo2, 'Redo', future.length === 0)}
      </span>
      <Button look={isSaved ? 'plain' : 'primary'} icon={Save} onPress={() => runCommand('save')}>
        Save TextGrid
      </Button>
      <ActionMenu
        trigger={<IconButton icon={Ellipsis} label="More about this annotation" />}
        actions={[
          { label: 'Save as…', run: () => attemptSave(save(id, true)) },
          {
            label: isSaved ? 'Forget' : 'Discard unsaved work…',
            run: () => attempt(discard(id).then((isGone) => isGone && onDiscarded())),
          },
        ]}
      />
      <span className="divider" />
    </>
  )
  const above = (
    <>
      {warnings.map((text) => (
        <Notice key={text} kind="warning">
          {text}
        </Notice>
      ))}
      {(document.model !== undefined || doubtful.length > 0) && (
        <DoubtBar
          doubtful={doubtful}
          current={editing.doubt}
          onShow={(index) => {
            editing.showDoubt(index)
            focusTracks()
          }}
        />
      )}
      <EditBar
        tier={spot && tiers[spot.tier]}
        interval={spot && tiers[spot.tier].intervals.at(spot.index)}
        field={field}
        can={editing.can}
        isRealigning={editing.isRealigning}
        onRelabel={(text) =>
          spot &&
          spot.index >= 0 &&
          edit(id, (now) => labelSelection(now, spot.tier, spot.index, text, transport.selection))
        }
        onDone={focusTracks}
      />
    </>
  )
  return (
    <div ref={root} className="editor" onKeyDown={onKeyDown}>
      <TrackPane
        title={key}
        transport={transport}
        tracks={tracks}
        isBusy={editing.isRealigning}
        onExport={(format) => request('annotation/export', { annotation, format })}
        figures={!isSaved && <span className="badge accent">Unsaved</span>}
        tools={tools}
        above={above}
      />
    </div>
  )
}
