import { secondsAt } from '../../schema/frame-clock.ts'
import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import { classMap, cutTile, errorMap, framesUnder, posteriorsMap } from '../tracks/maps.ts'
import type {
  CriterionInspection,
  OpenTrack,
  ScoredUtterance,
  TileMaker,
} from '../tracks/scored-utterance.ts'
import { runsOf } from '../tracks/spans.ts'
import { stateTiers } from '../tracks/state-tiers.ts'
import { ctcTiers } from './tiers.ts'

const mostTrellisRows = 400

/** A row for each target in turn, holding its posteriors, with the best path climbing through them. */
function trellis({
  classes,
  clock,
  supervision,
  path,
  posteriors,
  score,
}: ScoredUtterance): OpenTrack | undefined {
  const targets = supervision?.target?.labels
  if (!posteriors || !path || !targets?.length) return undefined
  const reached = new Int32Array(path.length)
  let target = -1
  for (const { value, start, end } of runsOf(path))
    reached.fill(value === classes.tokens?.blank ? target : ++target, start, end)

  const tileOf: TileMaker = (window) => {
    const frames = framesUnder(window, path.length, clock)
    const lowest = Math.max(0, (reached[frames.first] ?? 0) - 1)
    const highest = Math.min(targets.length - 1, (reached[frames.first + frames.count - 1] ?? 0) + 1)
    // Far out, a row stands for several targets; the path still shows, which is all that can be seen from there.
    const every = Math.ceil((highest - lowest + 1) / mostTrellisRows)
    const shown = Array.from(
      { length: Math.floor((highest - lowest) / every) + 1 },
      (_, row) => lowest + row * every,
    )
    const rows = shown.map((target) => targets[target])
    const reachedAt = (column: number): number =>
      reached[frames.first + Math.floor((column * frames.count) / frames.columns)]
    const deadlines = score?.deadlines
    return {
      ...cutTile(posteriors, rows, frames, clock),
      rowLabels: rows.map((label) => classes.names[label]),
      range: [0, 1],
      pathRows: new Int32Array(frames.columns).map((_, column) =>
        Math.floor((reachedAt(column) - lowest) / every),
      ),
      rowDeadlines:
        deadlines && Float32Array.from(shown, (target) => secondsAt(clock, deadlines[target] + 1)),
    }
  }
  return { kind: 'trellis', id: 'trellis', title: 'Trellis', tileOf }
}

export const ctcInspection: CriterionInspection<CriterionOfKind<'ctc'>> = {
  tracks(utterance) {
    const { tiers, recognised } = ctcTiers(utterance)
    return {
      tracks: [
        // The frame labels, where the targets came from some. Spikes cannot be set against them.
        ...stateTiers({ ...utterance, path: undefined, posteriors: undefined }),
        ...tiers,
        posteriorsMap(utterance),
        classMap(utterance, { id: 'occupancy', title: 'Occupancy' }, utterance.score?.gamma),
        errorMap(utterance),
        trellis(utterance),
      ],
      recognised,
    }
  },
  dials: ({ delay }, { target }) =>
    target?.starts ? [{ key: 'delay', label: 'Delay', least: 0, most: 50, step: 1, trained: delay }] : [],
}
