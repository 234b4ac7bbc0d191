// A first acoustic model from transcripts alone: Gaussian mixtures for the three states of each phone, by Viterbi
// training from evenly spread states. It takes seconds, and unlike a network it cannot learn to place phones late.
import { Moments } from '../../features/moments.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { align, type TranscriptGraph } from './align.ts'
import { estimateMixtures, scoreMixtures } from './mixtures.ts'
import type { Mixtures } from '../../backend/search-kernels.ts'
import type { Speller } from '../../text/speller.ts'

/** Gaussians in a state, in each pass. */
const mixtureSizes = [1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 8]
/** A pause has this many times as many. Otherwise weak sounds such as F take over breath and noise. */
const pauseFactor = 3
const utterancesAtOnce = 32

export interface FlatStartUtterance {
  readonly transcript: TranscriptGraph
  readonly features: FloatMatrix
}

export class GaussianModel {
  constructor(
    readonly mixtures: Mixtures,
    private readonly mixtureOfClass: readonly number[],
  ) {}

  /** Scores only the transcript's mixtures, and so also gives its graph with their columns for classes. */
  scoreCompactly({ transcript, features }: FlatStartUtterance): {
    transcript: TranscriptGraph
    scores: ReturnType<typeof scoreMixtures>
  } {
    const mixtureOfState = transcript.graph.classOf.map((id) => this.mixtureOfClass[id])
    const columns = new Map([...new Set(mixtureOfState)].map((mixture, column) => [mixture, column]))
    const classOf = mixtureOfState.map((mixture) => columns.get(mixture) ?? 0)
    return {
      transcript: { ...transcript, graph: { ...transcript.graph, classOf } },
      scores: scoreMixtures(this.mixtures, features, Int32Array.from(columns.keys())),
    }
  }

  /** [frames, classes] log-likelihoods; only the classes of the transcript are filled in. */
  score(utterance: FlatStartUtterance): FloatMatrix {
    const { transcript, scores } = this.scoreCompactly(utterance)
    const { rows } = scores
    const cols = this.mixtureOfClass.length
    const data = new Float32Array(rows * cols)
    const columns = new Map(
      Array.from(utterance.transcript.graph.classOf, (id, state) => [id, transcript.graph.classOf[state]]),
    )
    for (const [id, column] of columns) {
      for (let row = 0; row < rows; row++) data[row * cols + id] = scores.data[row * scores.cols + column]
    }
    return { rows, cols, data }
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
  // A class that no word of the lexicon uses is in no unit, and is never scored.
  const classCount = 1 + speller.units.reduce((most, { classes }) => Math.max(most, ...classes), 0)
  const phoneStates = Array<number>(classCount).fill(0)
  speller.units.forEach(({ classes }, unit) =>
    classes.forEach((id, position) => {
      const name = `${position} ${phoneOfUnit[unit]}`
      phoneStates[id] = numbers.get(name) ?? numbers.size
      numbers.set(name, phoneStates[id])
    }),
  )
  return phoneStates
}

/** Aligns the utterances, and sums up the frames of each Gaussian of each mixture. */
function gatherStatistics(
  model: GaussianModel,
  utterances: readonly FlatStartUtterance[],
  threads: number,
  onProgress: (share: number) => void,
): Moments[][] {
  const { logWeights, firstGaussian, dimension } = model.mixtures
  const byGaussian = Array.from(logWeights, () => new Moments(dimension))
  for (let first = 0; first < utterances.length; first += utterancesAtOnce) {
    const requests = utterances
      .slice(first, first + utterancesAtOnce)
      .map((utterance) => model.scoreCompactly(utterance))
    align(requests, threads).forEach((alignment, index) => {
      if (alignment.status === 'skipped') return
      const { best, cols } = requests[index].scores
      const { features } = utterances[first + index]
      alignment.classes.forEach((column, frame) =>
        byGaussian[best[frame * cols + column]].add(features, frame, frame + 1),
      )
    })
    onProgress((first + requests.length) / utterances.length)
  }
  return Array.from(firstGaussian.subarray(1), (end, mixture) =>
    byGaussian.slice(firstGaussian[mixture], end),
  )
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
  const mixtureOfClass = phoneStatesOf(speller, phoneOfUnit)
  const pauseMixtures = speller.units[speller.pause].classes.map((id) => mixtureOfClass[id])
  const overall = new Moments(dimension)
  let statistics = [...new Set(mixtureOfClass)].map(() => [new Moments(dimension)])
  for (const utterance of utterances) {
    const { features } = utterance
    overall.add(features)
    spreadEvenly(speller, utterance).forEach((id, frame) =>
      statistics[mixtureOfClass[id]][0].add(features, frame, frame + 1),
    )
  }
  const estimate = (size: number): GaussianModel => {
    const sizeOf = (mixture: number): number => (pauseMixtures.includes(mixture) ? pauseFactor * size : size)
    return new GaussianModel(estimateMixtures(statistics, overall, sizeOf), mixtureOfClass)
  }
  mixtureSizes.forEach((size, pass) => {
    statistics = gatherStatistics(estimate(size), utterances, threads, (share) =>
      onProgress((pass + share) / mixtureSizes.length),
    )
  })
  // A size of 0 splits nothing.
  return estimate(0)
}
