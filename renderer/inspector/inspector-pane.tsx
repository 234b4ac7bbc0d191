import { CircleAlert, Download, Layers, Play, Scan, Square, ZoomIn, ZoomOut } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  alignmentFormats,
  type Command,
  type Inspection,
  type Subject,
} from '../../electron/protocol/index.ts'
import { IconButton, Spinner } from '../controls/buttons.tsx'
import { EmptyState, Notice } from '../controls/empty-state.tsx'
import { ActionMenu, ChoiceMenu } from '../controls/menus.tsx'
import { keysOf, runCommand } from '../platform/commands.ts'
import { savePicture } from '../platform/pictures.ts'
import { usePreferences } from '../platform/preferences.ts'
import { type Answer, request } from '../platform/requests.ts'
import { attemptSave } from '../platform/toasts.ts'
import './inspector.css'
import { usePlayer } from './player.ts'
import type { BoundaryEditing } from './tier-track.tsx'
import { Timeline } from './timeline.tsx'
import { type TrackEntry, tracksOf } from './track-list.tsx'
import { useTransport } from './use-transport.ts'

/** What a view adds to the inspector: figures after the title, buttons, and rows above and below the tracks. */
export interface InspectorParts {
  readonly figures?: ReactNode
  readonly tools?: ReactNode
  readonly above?: ReactNode
  readonly below?: ReactNode
  readonly editing?: BoundaryEditing
}

const formatTitles = { textgrid: 'TextGrid', ctm: 'CTM', mlf: 'MLF' } as const

function commandButton(command: Command, icon: typeof Play, label: string, isDisabled = false): ReactNode {
  return (
    <IconButton
      icon={icon}
      label={label}
      keys={keysOf(command)}
      isDisabled={isDisabled}
      onPress={() => runCommand(command)}
    />
  )
}

function TrackMenu({ tracks }: { tracks: readonly TrackEntry[] }): ReactNode {
  const hidden = usePreferences((state) => state.hiddenTracks)
  const ids = tracks.map(({ id }) => id)
  return (
    <ChoiceMenu
      multiple
      trigger={<IconButton icon={Layers} label="Choose tracks" />}
      options={tracks}
      chosen={ids.filter((id) => !hidden.includes(id))}
      onChange={(shown) =>
        usePreferences.setState({
          hiddenTracks: [...new Set([...hidden, ...ids])].filter((id) => !shown.includes(id)),
        })
      }
    />
  )
}

interface OpenProps extends InspectorParts {
  readonly subject: Subject
  readonly inspection: Inspection
  readonly isBusy: boolean
}

function OpenUtterance({
  subject,
  inspection,
  isBusy,
  figures,
  tools,
  above,
  below,
  editing,
}: OpenProps): ReactNode {
  const transport = useTransport(subject, inspection)
  const isPlaying = usePlayer((state) => state.playing !== undefined)
  const hidden = usePreferences((state) => state.hiddenTracks)
  const tracks = tracksOf(inspection, editing)
  const isWhole = transport.view.end - transport.view.start >= transport.limits.length
  const exports = alignmentFormats.map((format) => ({
    label: `${formatTitles[format]}…`,
    run: () => attemptSave(request('utterance/export', { subject, format })),
  }))

  return (
    <section className="pane inspector" aria-label="Inspector" aria-busy={isBusy}>
      <div className="toolbar">
        <span className="play">
          {commandButton(
            'play',
            isPlaying ? Square : Play,
            transport.canPlay ? (isPlaying ? 'Stop the sound' : 'Play') : 'No recording to play',
            !transport.canPlay,
          )}
        </span>
        <h2 className="clipped">{inspection.key}</h2>
        {figures}
        {isBusy && <Spinner />}
        <span className="spacer" />
        {tools}
        <span className="button-row">
          {commandButton('zoom-out', ZoomOut, 'Zoom out', isWhole)}
          {commandButton('zoom-in', ZoomIn, 'Zoom in')}
          {commandButton('zoom-all', Scan, 'Show all', isWhole)}
          <TrackMenu tracks={tracks} />
          <ActionMenu
            trigger={<IconButton icon={Download} label="Export" />}
            actions={[
              ...exports,
              { label: 'Picture…', run: () => savePicture('.inspector', inspection.key) },
            ]}
          />
        </span>
      </div>
      {above}
      {inspection.audioProblem && <Notice kind="warning">{inspection.audioProblem}</Notice>}
      <Timeline
        subject={subject}
        inspection={inspection}
        transport={transport}
        tracks={tracks.filter(({ id }) => !hidden.includes(id))}
      />
      {below}
    </section>
  )
}

interface Props {
  readonly answer: Answer<'utterance/open'>
  readonly parts?: (inspection: Inspection) => InspectorParts
  /** A way out, shown with an error. */
  readonly recovery?: ReactNode
}

/** The subject that an inspection came from, tied to the checkpoint that was used so that later tiles match it. */
export function settledSubject(subject: Subject, { step }: Inspection): Subject {
  return subject.kind === 'run' ? { ...subject, step } : subject
}

/** One utterance. The last stays on show while the next is on its way. */
export function InspectorPane({
  answer: { value, payload, error, pending },
  parts,
  recovery,
}: Props): ReactNode {
  if (value && payload) {
    return (
      <OpenUtterance
        subject={settledSubject(payload.subject, value)}
        inspection={value}
        isBusy={pending}
        {...parts?.(value)}
      />
    )
  }
  if (error === undefined || pending) return <EmptyState title="Opening the utterance" />
  return (
    <EmptyState icon={CircleAlert} title="This utterance cannot be shown" text={error}>
      {recovery}
    </EmptyState>
  )
}
