import type { ReactNode } from 'react'
import type { Inspection, MapKind } from '../../electron/protocol/index.ts'
import { BeamTrack } from './beam-track.tsx'
import { LatticeTrack } from './lattice-track.tsx'
import { mapTitle, MapTrack } from './map-track.tsx'
import { tierName, tierTitle } from './segments.ts'
import { type BoundaryEditing, TierTrack } from './tier-track.tsx'
import { WaveformTrack } from './waveform-track.tsx'

export interface TrackEntry {
  readonly id: string
  readonly label: string
  readonly content: ReactNode
  readonly segments?: number
}

/** The tracks that an utterance has, from the signal down to the gradient. */
export function tracksOf(inspection: Inspection, editing?: BoundaryEditing): TrackEntry[] {
  const { maps, tiers, lattice, beam } = inspection
  const mapsOf = (...kinds: MapKind[]): TrackEntry[] =>
    kinds
      .filter((kind) => maps.includes(kind))
      .map((kind) => ({ id: kind, label: mapTitle(kind, inspection), content: <MapTrack kind={kind} /> }))
  return [
    ...(maps.includes('spectrogram')
      ? [{ id: 'waveform', label: 'Waveform', content: <WaveformTrack /> }]
      : []),
    ...mapsOf('spectrogram', 'features'),
    ...tiers.map((tier) => ({
      id: tierName(tier),
      label: tierTitle(tier),
      content: <TierTrack tier={tier} editing={editing} />,
      segments: tier.segments.length,
    })),
    ...(lattice ? [{ id: 'lattice', label: 'Lattice', content: <LatticeTrack lattice={lattice} /> }] : []),
    ...(beam ? [{ id: 'beam', label: 'Beam', content: <BeamTrack beam={beam} /> }] : []),
    ...mapsOf('posteriors', 'occupancy', 'error', 'trellis'),
  ]
}
