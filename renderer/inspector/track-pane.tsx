import { Download, Layers, Play, Scan, Square, ZoomIn, ZoomOut } from 'lucide-react'
import type { ReactNode } from 'react'
import { type AlignmentFormat, alignmentFormats, type Command } from '../../electron/protocol/index.ts'
import { IconButton, Spinner } from '../controls/buttons.tsx'
import { ActionMenu, ChoiceMenu } from '../controls/menus.tsx'
import { keysOf, runCommand } from '../platform/commands.ts'
import { savePicture } from '../platform/pictures.ts'
import { usePreferences } from '../platform/preferences.ts'
import { attemptSave } from '../platform/toasts.ts'
import './inspector.css'
import { usePlayer } from './timeline/player.ts'
import { type DrawnTrack, Timeline } from './timeline/timeline.tsx'
import type { Transport } from './timeline/use-transport.ts'
import { SpectrogramSettingsButton } from './tracks/spectrogram-settings.tsx'

const formatTitles = { textgrid: 'TextGrid', ctm: 'CTM', mlf: 'MLF' } as const

export function commandButton(
  command: Command,
  icon: typeof Play,
  label: string,
  isDisabled = false,
): ReactNode {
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

function TrackMenu({ tracks }: { tracks: readonly DrawnTrack[] }): ReactNode {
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

interface Props {
  readonly title: string
  readonly transport: Transport
  readonly tracks: readonly DrawnTrack[]
  readonly isBusy?: boolean
  /** Resolves to the file that was written, unless the user cancels. */
  readonly onExport?: (format: AlignmentFormat) => Promise<string | undefined>
  /** After the title. */
  readonly figures?: ReactNode
  readonly tools?: ReactNode
  /** Rows above and below the tracks. */
  readonly above?: ReactNode
  readonly below?: ReactNode
}

/** Tracks under a toolbar that plays, zooms, hides and exports them. */
export function TrackPane({
  title,
  transport,
  tracks,
  isBusy,
  onExport,
  figures,
  tools,
  above,
  below,
}: Props): ReactNode {
  const isPlaying = usePlayer((state) => state.playing !== undefined)
  const hidden = usePreferences((state) => state.hiddenTracks)
  const { view, limits, canPlay } = transport
  const isWhole = view.end - view.start >= limits.length
  const exports = onExport
    ? alignmentFormats.map((format) => ({
        label: `${formatTitles[format]}…`,
        run: () => attemptSave(onExport(format)),
      }))
    : []

  return (
    <section className="pane inspector" aria-label="Inspector" aria-busy={isBusy}>
      <div className="toolbar">
        <span className="play">
          {commandButton(
            'play',
            isPlaying ? Square : Play,
            canPlay ? (isPlaying ? 'Stop the sound' : 'Play') : 'No recording to play',
            !canPlay,
          )}
        </span>
        <h2 className="clipped">{title}</h2>
        {figures}
        {isBusy && <Spinner />}
        <span className="spacer" />
        {tools}
        <span className="button-row">
          {commandButton('zoom-out', ZoomOut, 'Zoom out', isWhole)}
          {commandButton('zoom-in', ZoomIn, 'Zoom in')}
          {commandButton('zoom-all', Scan, 'Show all', isWhole)}
          {canPlay && <SpectrogramSettingsButton />}
          <TrackMenu tracks={tracks} />
          <ActionMenu
            trigger={<IconButton icon={Download} label="Export" />}
            actions={[...exports, { label: 'Picture…', run: () => savePicture('.inspector', title) }]}
          />
        </span>
      </div>
      {above}
      <Timeline transport={transport} tracks={tracks.filter(({ id }) => !hidden.includes(id))} />
      {below}
    </section>
  )
}
