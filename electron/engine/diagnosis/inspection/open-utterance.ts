import { messageOf } from '../../schema/errors.ts'
import type { AudioSource, Evidence, Span } from '../../schema/view/evidence.ts'
import { type Inspection, type MapKind, mapKinds } from '../../schema/view/inspection.ts'
import { decodePath } from '../../schema/outcome.ts'
import type { UtteranceRecord } from '../../schema/run/run.ts'
import { beamPicture } from './beam-picture.ts'
import { ctcTiers, type Tiers } from './ctc-tiers.ts'
import { heatMapsOf, type TileMaker } from './heat-maps.ts'
import { hmmTiers } from './hmm-tiers.ts'
import { latticePicture } from './lattice-picture.ts'
import { SoundTrack } from './sound-track.ts'
import { isPauseWord, runsOf, spanOf } from './spans.ts'

/** An inspection, with the large things that the window asks for piece by piece. */
export interface OpenUtterance {
  readonly inspection: Inspection
  readonly maps: Partial<Record<MapKind, TileMaker>>
  readonly sound?: SoundTrack
}

export type SoundReader = (source: AudioSource) => SoundTrack

/** Adds the recording. One that cannot be read costs only its own tracks. */
export function withSound(
  inspection: Omit<Inspection, 'maps'>,
  maps: OpenUtterance['maps'],
  audio: AudioSource | undefined,
  readSound: SoundReader = (source) => SoundTrack.read(source),
): OpenUtterance {
  let sound: SoundTrack | undefined
  let audioProblem = inspection.audioProblem
  try {
    sound = audio && readSound(audio)
  } catch (error) {
    audioProblem = `There is no sound: ${messageOf(error)}`
  }
  const all = { ...maps, spectrogram: sound?.spectrogram.bind(sound) }
  const seconds = Math.max(inspection.seconds, sound?.seconds ?? 0)
  return {
    inspection: { ...inspection, seconds, audioProblem, maps: mapKinds.filter((kind) => all[kind]) },
    maps: all,
    sound,
  }
}

/** From the checkpoint, like the heat maps and the beam that they lie over. */
function marksOf({ dropped = new Uint8Array(), frameSeconds, outcome }: Evidence): Span[] {
  const fellOff = (outcome.status === 'scored' && outcome.goldFellOff) || []
  return [
    ...runsOf(dropped).flatMap((run) => (run.value ? spanOf('Dropped', run, frameSeconds) : [])),
    ...fellOff.map((frame) => spanOf('Fell off the beam', { start: frame, end: frame + 1 }, frameSeconds)),
  ]
}

function tiersOf(evidence: Evidence, path: Int32Array | undefined): Tiers {
  if (evidence.criterion.kind !== 'ctc') return hmmTiers(evidence, path)
  const { tiers, recognised } = ctcTiers(evidence, path)
  const labelled = hmmTiers({ ...evidence, occupancy: undefined, posteriors: undefined }, undefined).tiers
  return { tiers: [...labelled, ...tiers], recognised }
}

/** With a `record` that holds an alignment, the tiers show that one: the model's at the very moment that was clicked. */
export function inspect(
  evidence: Evidence,
  record?: UtteranceRecord,
  readSound?: SoundReader,
): OpenUtterance {
  const { key, criterion, step, features, posteriors, frameSeconds, lattice, reference } = evidence
  const recorded = record?.status === 'scored' && record.path && step !== undefined ? record : undefined
  const outcome = recorded ?? evidence.outcome
  const path = outcome.status === 'scored' && outcome.path ? decodePath(outcome.path) : undefined
  const inspection = {
    key,
    seconds: Math.max(
      (features?.rows ?? 0) * evidence.featureSeconds,
      (posteriors?.rows ?? 0) * frameSeconds,
    ),
    frameSeconds,
    criterion,
    outcome: record?.status === 'skipped' ? record : outcome,
    step,
    recorded: recorded && { epoch: recorded.epoch, step: recorded.step },
    transcript: reference.words.filter((word) => criterion.kind === 'ctc' || !isPauseWord(word)),
    ...tiersOf(evidence, path),
    marks: marksOf(evidence),
    lattice: lattice && latticePicture(lattice, evidence),
    beam:
      evidence.beam && criterion.kind === 'beam'
        ? beamPicture(evidence.beam, criterion.beamSize, evidence)
        : undefined,
  }
  return withSound(inspection, heatMapsOf(evidence, path), evidence.audio, readSound)
}
