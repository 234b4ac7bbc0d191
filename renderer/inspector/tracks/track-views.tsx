// The table of tracks: how each kind that the engine can send is drawn.
import type { ReactNode } from 'react'
import type { Inspection, Track, UtteranceAddress } from '../../../electron/protocol/index.ts'
import type { DrawnTrack } from '../timeline/timeline.tsx'
import { BeamView } from './beam-track.tsx'
import { LatticeView } from './lattice-track.tsx'
import { MapView, TrellisView } from './map-track.tsx'
import { MarksView } from './marks-track.tsx'
import { SpectrogramView } from './spectrogram-track.tsx'
import { type Pinning, TierView } from './tier-track.tsx'
import { WaveformView } from './waveform-track.tsx'

interface ViewProps<Kind extends Track['kind']> {
  readonly track: Track & { readonly kind: Kind }
  /** For asking the engine for more of the same utterance. */
  readonly address: UtteranceAddress
  readonly pinning?: Pinning
}

const views: { readonly [Kind in Track['kind']]: (props: ViewProps<Kind>) => ReactNode } = {
  waveform: WaveformView,
  spectrogram: SpectrogramView,
  tier: TierView,
  map: MapView,
  trellis: TrellisView,
  lattice: LatticeView,
  beam: BeamView,
  marks: MarksView,
}

function viewOf<Kind extends Track['kind']>(kind: Kind, props: ViewProps<Kind>): ReactNode {
  const View: (props: ViewProps<Kind>) => ReactNode = views[kind]
  return <View {...props} />
}

/** With `onPin`, the boundaries of the tier that training follows can be moved. */
export function drawnTracksOf(
  { tracks, address, pinnable }: Inspection,
  onPin?: Pinning['onPin'],
): DrawnTrack[] {
  return tracks.map((track) => {
    const pinning = onPin && pinnable?.track === track.id ? { clock: pinnable.clock, onPin } : undefined
    return {
      id: track.id,
      label: track.title,
      content: viewOf(track.kind, { track, address, pinning }),
      segments: track.kind === 'tier' ? track.segments.length : undefined,
    }
  })
}
