// Decodes a stage's held-out recordings: a sample quickly, all of them with care, or a sample once for many weights.
import path from 'node:path'
import type { Heard } from '../acoustic/acoustic-model.ts'
import type { HearOptions, NetworkModel } from '../acoustic/network-model.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { readPreparedFeatures } from '../corpus/prepared/feature-index.ts'
import { openTranscripts, type Transcripts } from '../corpus/transcripts.ts'
import type { Rivals } from '../recognition/decoding/rivals.ts'
import { tuneWeights } from '../recognition/decoding/tuning.ts'
import { Recognizer } from '../recognition/recognizer.ts'
import type { SpeechModel } from '../recognition/speech-model.ts'
import { framesIn } from '../schema/frame-clock.ts'
import type { DecodingWeights, UtteranceErrors } from '../schema/job/search.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'

/** Takes the share done. It throws when the job is stopped. */
export type Progress = (share: number) => void

/** Three weights need no more speech than this. */
const tuningSeconds = 30 * 60

interface Trial {
  readonly rivals: Rivals
  /** Of a hypothesis. Most weights give one that has been counted already. */
  readonly errorsIn: (words: readonly string[]) => number
}

export class HeldOutWords {
  readonly recognizer: Recognizer
  private readonly transcripts: Transcripts

  constructor(
    private readonly model: SpeechModel<NetworkModel>,
    private readonly setup: StageSetup,
    threads: number,
  ) {
    this.recognizer = new Recognizer(model, { threads })
    this.transcripts = openTranscripts(setup.corpus, 'dev')
  }

  /** Frames of features in so many seconds. */
  framesIn(seconds: number): number {
    return framesIn({ ...this.model.acoustic.clock, subsampling: 1 }, seconds)
  }

  /** In a tight beam, for an even sample of about `frames`, which is the same every time. */
  async sampleErrors(frames: number, onProgress: Progress): Promise<UtteranceErrors[]> {
    return this.errorsWith(this.recognizer.defaultWeights, { mostFrames: frames, onProgress }, 'quick')
  }

  /** Of the whole set. The words of a recording that cannot be read count as deleted. */
  async errors(weights: DecodingWeights, onProgress: Progress): Promise<UtteranceErrors[]> {
    const { preparedFeatures, corpus } = this.setup
    const prepared =
      preparedFeatures && corpus.devFeatures
        ? readPreparedFeatures(path.dirname(corpus.devFeatures))
        : undefined
    const lost = [...(prepared?.skipped ?? [])]
    const onSkipped = (utterance: SkippedUtterance): void =>
      void lost.push({ ...utterance, words: this.transcripts.wordsOf(utterance.key) })
    const errors = await this.errorsWith(weights, { onProgress, onSkipped }, 'full')
    return [...errors, ...this.recognizer.errorsOfUnread(lost)]
  }

  /** One search makes lattices, and every setting is tried on those. */
  async tune(onProgress: Progress): Promise<DecodingWeights> {
    const { recognizer, model } = this
    const start = recognizer.defaultWeights
    if (recognizer.isGreedy) return start
    const trials: Trial[] = []
    for await (const batch of this.batches({ mostFrames: this.framesIn(tuningSeconds), onProgress })) {
      recognizer.rivals(batch, start, model.acoustic.logPriors).forEach((rivals, index) => {
        trials.push({ rivals, errorsIn: this.counterFor(batch[index].key) })
      })
    }
    const fixed = model.acoustic.logPriors
      ? model.decoding
      : { ...model.decoding, priorScale: start.priorScale }
    return tuneWeights(start, fixed, (weights) => {
      onProgress(1)
      return trials.reduce((sum, { rivals, errorsIn }) => sum + errorsIn(rivals.bestWith(weights)), 0)
    })
  }

  private counterFor(key: string): Trial['errorsIn'] {
    const reference = this.transcripts.wordsOf(key) ?? []
    const counted = new Map<string, number>()
    return (words) => {
      const text = words.join(' ')
      const errors =
        counted.get(text) ?? this.recognizer.errorsOf(key, reference, { words, isWhole: true }).errors
      counted.set(text, errors)
      return errors
    }
  }

  private async errorsWith(
    weights: DecodingWeights,
    options: HearOptions,
    effort: 'quick' | 'full',
  ): Promise<UtteranceErrors[]> {
    const errors: UtteranceErrors[] = []
    for await (const batch of this.batches(options)) {
      this.recognizer.recognize(batch, weights, effort).forEach((hypothesis, index) => {
        const { key } = batch[index]
        errors.push(this.recognizer.errorsOf(key, this.transcripts.wordsOf(key) ?? [], hypothesis))
      })
    }
    return errors
  }

  /** Of the utterances that have a transcript. */
  private async *batches(options: HearOptions): AsyncGenerator<Heard[], void> {
    const { corpus } = this.setup
    const extraInputs = corpus.extraInputs?.map((input) => ({
      ...input,
      features: input.devFeatures ?? input.features,
    }))
    const heldOut = { ...corpus, features: corpus.devFeatures, extraInputs }
    for await (const batch of this.model.acoustic.hearFeatures(heldOut, options))
      yield batch.filter(({ key }) => this.transcripts.wordsOf(key))
  }
}
