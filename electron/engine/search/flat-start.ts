// A first acoustic model from transcripts alone: one Gaussian for each HMM state, by Viterbi training from evenly
// spread states. It takes seconds, and unlike a network it cannot learn to place phones early or late.
import { Moments } from '../features/moments.ts'
import type { FloatMatrix } from '../formats/matrix.ts'
import { align, type TranscriptGraph } from './align.ts'
import { searchAddon } from './search-addon.ts'
import type { Speller } from './speller.ts'

/** Passes in which all forms of a phone share their Gaussians, and then passes in which they do not. */
const sharedPasses = 12
const separatePasses = 4
/** A state with fewer frames borrows the Gaussian of its phone or, failing that, of the whole corpus. */
const leastFrames = 30
/** As a share of the corpus's variance. */
const varianceFloor = 0.02
const utterancesAtOnce = 32

export interface FlatStartUtterance {
  readonly transcript: TranscriptGraph
  readonly features: FloatMatrix
}

export class GaussianModel {
  private readonly means: Float32Array
  private readonly variances: Float32Array

  constructor(
    private readonly statistics: readonly Moments[],
    overall: Moments,
  ) {
    const floors = overall.variances().map((variance) => variance * varianceFloor)
    this.means = Float32Array.from(statistics.flatMap((moments) => [...moments.means()]))
    this.variances = Float32Array.from(
      statistics.flatMap((moments) =>
        Array.from(moments.variances(), (variance, col) => Math.max(variance, floors[col])),
      ),
    )
  }

  /** [frames, classes] log-likelihoods; only the classes of the transcript are filled in. */
  score({ transcript, features }: FlatStartUtterance): FloatMatrix {
    const scores = {
      rows: features.rows,
      cols: this.statistics.length,
      data: new Float32Array(features.rows * this.statistics.length),
    }
    searchAddon().scoreGaussians({
      features: features.data,
      dimension: features.cols,
      means: this.means,
      variances: this.variances,
      wanted: Int32Array.from(new Set(transcript.graph.classOf)),
      scores: scores.data,
    })
    return scores
  }
}

/** The states of the first pronunciations, between two pauses, with an equal share of the frames each. */
function spreadEvenly(speller: Speller, { transcript, features }: FlatStartUtterance): Int32Array {
  const units = [
    speller.pause,
    ...transcript.words.flatMap((word) => speller.spell(word)[0].units),
    speller.pause,
  ]
  const classes = units.flatMap((unit) => speller.units[unit].classes)
  return new Int32Array(features.rows).map(
    (_, frame) => classes[Math.floor((frame * classes.length) / features.rows)],
  )
}

/** For each class, a number that it shares with the same state of every form of its phone. */
function phoneStatesOf(speller: Speller, phoneOfUnit: readonly string[]): number[] {
  const numbers = new Map<string, number>()
  const phoneStates: number[] = []
  speller.units.forEach(({ classes }, unit) =>
    classes.forEach((id, position) => {
      const name = `${position} ${phoneOfUnit[unit]}`
      phoneStates[id] = numbers.get(name) ?? numbers.size
      numbers.set(name, phoneStates[id])
    }),
  )
  return phoneStates
}

/** `onProgress` gets the share done, and may throw to stop the work. */
export function trainGaussians(
  utterances: readonly FlatStartUtterance[],
  speller: Speller,
  phoneOfUnit: readonly string[],
  threads: number,
  onProgress: (share: number) => void,
): GaussianModel {
  const dimension = utterances[0].features.cols
  const phoneStates = phoneStatesOf(speller, phoneOfUnit)
  const overall = new Moments(dimension)
  for (const { features } of utterances) overall.add(features)

  const estimate = (paths: readonly (Int32Array | undefined)[], separate: boolean): GaussianModel => {
    const own = phoneStates.map(() => new Moments(dimension))
    const shared = phoneStates.map(() => new Moments(dimension))
    paths.forEach((path, index) =>
      path?.forEach((id, frame) => own[id].add(utterances[index].features, frame, frame + 1)),
    )
    own.forEach((moments, id) => shared[phoneStates[id]].merge(moments))
    const usable = (moments: Moments): Moments | undefined =>
      moments.frames >= leastFrames ? moments : undefined
    const chosen = own.map(
      (moments, id) => (separate ? usable(moments) : undefined) ?? usable(shared[phoneStates[id]]) ?? overall,
    )
    return new GaussianModel(chosen, overall)
  }

  const passes = sharedPasses + separatePasses
  let model = estimate(
    utterances.map((utterance) => spreadEvenly(speller, utterance)),
    false,
  )
  for (let pass = 0; pass < passes; pass++) {
    const paths: (Int32Array | undefined)[] = []
    for (let first = 0; first < utterances.length; first += utterancesAtOnce) {
      const requests = utterances
        .slice(first, first + utterancesAtOnce)
        .map((utterance) => ({ transcript: utterance.transcript, scores: model.score(utterance) }))
      for (const result of align(requests, threads))
        paths.push(result.status === 'aligned' ? result.classes : undefined)
      onProgress((pass + paths.length / utterances.length) / passes)
    }
    model = estimate(paths, pass >= sharedPasses)
  }
  return model
}
