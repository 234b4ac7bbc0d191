import type { LatticeCriterionConfig } from '../../schema/job/criterion.ts'
import type { MarksTrack } from '../../schema/view/tracks.ts'
import { classMap, errorMap, posteriorsMap } from '../tracks/maps.ts'
import type { CriterionInspection, ScoredUtterance } from '../tracks/scored-utterance.ts'
import { runsOf, spanOf } from '../tracks/spans.ts'
import { stateTiers } from '../tracks/state-tiers.ts'
import { showLattice } from './arcs-track.ts'

/** The frames that give no gradient, because the lattice all but lacks the reference there. */
function droppedFrames({
  config,
  score,
  clock,
}: ScoredUtterance<LatticeCriterionConfig>): MarksTrack | undefined {
  const { gamma, labels } = score ?? {}
  if (config.kind === 'smbr' || !gamma || !labels) return undefined
  const dropped = labels.map((label, frame) =>
    Number(gamma.data[frame * gamma.cols + label] < config.frameDropThreshold),
  )
  const spans = runsOf(dropped).flatMap((run) => (run.value ? spanOf('', run, clock) : []))
  return { kind: 'marks', id: 'dropped', title: 'Dropped frames', spans }
}

export const latticeInspection: CriterionInspection<LatticeCriterionConfig> = {
  tracks(utterance) {
    const { config, score } = utterance
    // sMBR's own gamma is its error signal; the posteriors are those of MMI with the same settings.
    const gammas =
      config.kind === 'smbr' && score
        ? utterance.rescore({ ...config, kind: 'boosted-mmi', frameDropThreshold: 0 })?.gamma
        : score?.gamma
    const { track, bestWords } = showLattice(utterance)
    return {
      tracks: [
        ...stateTiers(utterance, { belief: gammas, bestWords }),
        track,
        posteriorsMap(utterance),
        classMap(utterance, { id: 'occupancy', title: 'Gammas' }, gammas),
        errorMap(utterance),
        droppedFrames(utterance),
      ],
      recognised: bestWords?.map(({ label }) => label).join(' '),
    }
  },
  dials: (config) => [
    { key: 'amf', label: 'amf', least: 1, most: 40, step: 0.5, trained: config.amf },
    { key: 'lmf', label: 'lmf', least: 0, most: 40, step: 0.5, trained: config.lmf },
    { key: 'wp', label: 'Word penalty', least: -50, most: 50, step: 1, trained: config.wp },
    {
      key: 'boost',
      label: 'Boost',
      least: 0,
      most: 1,
      step: 0.01,
      trained: config.kind === 'mmi' ? 0 : config.boost,
    },
  ],
  withDials(config, { boost, ...scales }) {
    if (boost === undefined) return { ...config, ...scales }
    return config.kind === 'mmi'
      ? { ...config, ...scales, kind: 'boosted-mmi', boost }
      : { ...config, ...scales, boost }
  },
}
