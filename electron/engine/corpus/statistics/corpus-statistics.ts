import { InputError } from '../../schema/errors.ts'
import { readStatistics } from '../../formats/cntk/statistics.ts'
import type { CorpusIndex } from '../index/corpus-index.ts'
import type { FeatureStatistics } from '../corpus-types.ts'
import { inputConfigsOf } from '../input-streams.ts'
import { labelConfigsOf } from '../labels/label-streams.ts'
import { flooredShares, StackedMoments } from './moments.ts'
import type { UtteranceLoader } from '../utterance-loader.ts'

function readVector(file: string, length: number, what: string): Float64Array {
  const values = readStatistics(file)
  if (values.length === length) return values
  throw new InputError(
    `has ${values.length} numbers, but there are ${length} ${what}. Give one a line, or leave the file out to have them computed.`,
    { file },
  )
}

export function storedStatisticsOf(index: CorpusIndex, input: number): Partial<FeatureStatistics> {
  const files = inputConfigsOf(index.request)[input]
  const [mean, inverseDeviation] = [files.mean, files.inverseDeviation].map((file) =>
    file === undefined ? file : readVector(file, index.inputs[input].dim, 'values after context stacking'),
  )
  return { mean, inverseDeviation }
}

export function featureStatisticsOf(
  index: CorpusIndex,
  loader: UtteranceLoader,
  input: number,
): FeatureStatistics {
  const { mean, inverseDeviation } = storedStatisticsOf(index, input)
  if (mean && inverseDeviation) return { mean, inverseDeviation }
  const measured = measure(index, loader, input)
  return { mean: mean ?? measured.mean, inverseDeviation: inverseDeviation ?? measured.inverseDeviation }
}

function measure(index: CorpusIndex, loader: UtteranceLoader, input: number): FeatureStatistics {
  const share = index.request.reader.statisticsFrames / index.frames.reduce((sum, frames) => sum + frames, 0)
  const moments = new StackedMoments(index.inputs[input])
  let passed = 0
  index.frames.forEach((frames, utterance) => {
    passed += frames
    if (moments.frames >= share * passed) return
    const loaded = loader.load(utterance)
    if (!('reason' in loaded)) moments.add(loaded.features[input], frames)
  })
  if (moments.frames === 0)
    throw new InputError(
      'Every utterance has damaged features: NaN, infinity or a wrong checksum. Make them again.',
    )
  return moments.finish()
}

export function storedPriorsOf(index: CorpusIndex, stream: number): Float64Array | undefined {
  const { count, ctc } = index.labelStreams[stream]
  const file = labelConfigsOf(index.request)[stream].priors
  // A file of state priors belongs to the stages on frame labels; CTC has other classes, or one more.
  return !file || ctc ? undefined : readPriors(file, count)
}

/** Probabilities or counts, as written. */
export function readPriors(file: string, classes: number): Float64Array {
  const priors = readVector(file, classes, 'classes')
  if (priors.some((prior) => prior < 0) || priors.every((prior) => prior === 0)) {
    throw new InputError('priors must be probabilities or counts, not logs, and not all 0.', { file })
  }
  return priors
}

export function priorsOf(index: CorpusIndex, loader: UtteranceLoader, stream: number): Float64Array {
  const counts = storedPriorsOf(index, stream) ?? countClasses(index, loader, stream)
  return flooredShares(counts, index.request.reader.priorFloor)
}

function countClasses(index: CorpusIndex, loader: UtteranceLoader, stream: number): Float64Array {
  const { count, ctc } = index.labelStreams[stream]
  const counts = new Float64Array(count)
  index.frames.forEach((frames, utterance) => {
    if (ctc) {
      // A trained CTC model gives each label about one frame, and the rest to the blank.
      const { labels } = loader.targetOf(utterance)
      for (const label of labels) counts[label]++
      counts[ctc.blank] += Math.ceil(frames / (index.request.subsampling ?? 1)) - labels.length
    } else {
      const { labels, starts } = loader.labelSegmentsOf(utterance, stream)
      labels.forEach((label, at) => (counts[label] += (starts[at + 1] ?? frames) - starts[at]))
    }
  })
  return counts
}
