import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import type { BeamTrack, MarksTrack } from '../../schema/view/tracks.ts'
import { errorMap, posteriorsMap } from '../tracks/maps.ts'
import type { CriterionInspection, ScoredUtterance } from '../tracks/scored-utterance.ts'
import { spanOf } from '../tracks/spans.ts'
import { stateTiers } from '../tracks/state-tiers.ts'

type Config = CriterionOfKind<'beam'>

/** A prefix is gold if it ends in the reference's state, and all before it in its window did too. */
function beamTrack({
  config,
  score,
  reference,
  classes,
  clock,
}: ScoredUtterance<Config>): BeamTrack | undefined {
  const [kept, size] = [score?.beam, config.beamSize]
  if (!kept) return undefined
  const frames = kept.length / (2 * size)
  const state = new Int32Array(frames * size).map((_, prefix) => kept[2 * prefix])
  const parent = new Int32Array(frames * size).map((_, prefix) => kept[2 * prefix + 1])
  const goldSlot = new Int32Array(frames).fill(-1)
  for (let frame = 0; frame < frames; frame++) {
    const isGold = (candidate: number, slot: number): boolean =>
      candidate === reference.path?.[frame] && [-1, goldSlot[frame - 1]].includes(parent[frame * size + slot])
    goldSlot[frame] = state.subarray(frame * size, (frame + 1) * size).findIndex(isGold)
  }
  return {
    kind: 'beam',
    id: 'beam',
    title: 'Beam',
    clock,
    size,
    names: classes.names,
    state,
    parent,
    goldSlot,
  }
}

function falls({ score, clock }: ScoredUtterance): MarksTrack | undefined {
  const frames = score?.outcome.status === 'scored' ? score.outcome.goldFellOff : undefined
  const spans = frames?.map((frame) => spanOf('', { start: frame, end: frame + 1 }, clock))
  return spans && { kind: 'marks', id: 'falls', title: 'Falls off the beam', spans }
}

export const beamInspection: CriterionInspection<Config> = {
  tracks: (utterance) => ({
    tracks: [
      ...stateTiers(utterance),
      beamTrack(utterance),
      posteriorsMap(utterance),
      errorMap(utterance),
      falls(utterance),
    ],
  }),
}
