// Aligns people's recordings to transcripts that may be loose, with any model.
import path from 'node:path'
import { type Device, type DeviceOptions, openDevice } from '../../backend/device.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import type { CorpusListing } from '../../corpus/layouts/layout.ts'
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { describeUnlisted } from '../../corpus/prepared/unlisted-words.ts'
import { readAudioSeconds } from '../../formats/speech/audio.ts'
import { alignSound } from '../../recognition/alignment/loose/long-sound.ts'
import { timedWords, type TimedWords, worstFirst } from '../../recognition/alignment/loose/timed-words.ts'
import { alignWindow, type Listener } from '../../recognition/alignment/loose/window.ts'
import { Recognizer } from '../../recognition/recognizer.ts'
import type { SpeechModel } from '../../recognition/speech-model.ts'
import { InputError } from '../../schema/errors.ts'
import { nearestFrame, secondsAt, startingAt } from '../../schema/frame-clock.ts'
import { type Skipped, skipped } from '../../schema/outcome.ts'
import { someOf } from '../../schema/quantities.ts'
import { unlistedWords, type UnlistedWord } from '../../text/lexicon.ts'
import { readWords, readWordsAsTyped } from '../../text/transcript.ts'
import { type ModelOptions, openModel } from '../models/open-model.ts'
import { alignmentClockOf, type HeardUtterance, listenTo } from './listening.ts'
import type { AlignedRecording, AlignedUtterance } from './recordings.ts'

export interface AlignerOptions extends DeviceOptions, ModelOptions {
  /** A file to use in place of the model's own lexicon. */
  readonly lexicon?: string
}

export interface AlignCorpusOptions {
  /** Only these of the corpus's audio files. */
  readonly files?: readonly string[]
  /** Gets the share done, and may throw to stop the work. */
  readonly onProgress?: (share: number) => void
}

export interface CorpusAlignment {
  /** Each is aligned as it is asked for. They can be read once, and the other fields are complete after that. */
  readonly recordings: AsyncIterable<AlignedRecording>
  readonly skipped: readonly SkippedUtterance[]
  /** The words that the lexicon lacks, with what stood for each. */
  readonly unlistedWords: readonly UnlistedWord[]
  readonly notes: readonly string[]
}

/** Seconds into a recording. By default, all of it. */
export interface Stretch {
  readonly file: string
  readonly channel?: number
  readonly start?: number
  readonly end?: number
}

/** At `seconds` into the recording, a phone named `before` ends and one named `after` begins. A pause is `sil`. */
export interface TimePin {
  readonly seconds: number
  readonly before: string
  readonly after: string
}

/** About how much of the time that a corpus takes goes into its features. */
const featureShare = 0.25
/** A stretch is normalised together with this much of the recording on each side. */
const surroundingSeconds = 10
const longestStretchSeconds = 300

function listingOfFiles(listing: CorpusListing, files: readonly string[], data: string): CorpusListing {
  const wanted = new Set(files.map((file) => path.resolve(file)))
  const utterances = listing.utterances.filter(({ file }) => wanted.has(file))
  if (utterances.length > 0) return { utterances, skipped: [], notes: listing.notes }
  throw new InputError('holds none of these recordings. Give audio files with a transcript beside each.', {
    file: data,
  })
}

export class Aligner {
  private readonly recognizer: Recognizer
  private readonly listener: Listener
  private readonly priorScale: number

  constructor(
    private readonly model: SpeechModel,
    private readonly device: Device,
    options: AlignerOptions,
  ) {
    const { acoustic } = model
    const { units, classNames } = acoustic
    this.recognizer = new Recognizer(model, { lexicon: options.lexicon, threads: device.threads })
    const { speller } = this.recognizer
    const sounds =
      units.kind === 'hmm'
        ? { ofClass: units.hmm.phoneOfClass, pause: units.hmm.silence }
        : { ofClass: Int32Array.from(classNames.keys()), pause: speller.pause }
    this.listener = { speller, sounds, clock: alignmentClockOf(acoustic), logPriors: acoustic.logPriors }
    this.priorScale = units.kind === 'hmm' ? 1 : this.recognizer.defaultWeights.priorScale
  }

  /** The run's stage, or the name of the model's file. */
  get name(): string {
    return this.model.name
  }

  /** `data` is a corpus in any layout: a folder or a manifest. */
  async alignCorpus(data: string, { files, onProgress }: AlignCorpusOptions = {}): Promise<CorpusAlignment> {
    const { priorScale, device, model } = this
    const whole = listCorpus(data)
    const listing = files && listingOfFiles(whole, files, data)
    const { utterances } = listing ?? whole
    const listening = await listenTo(model.acoustic, {
      data,
      listing,
      priorScale,
      threads: device.threads,
      onProgress: (share) => onProgress?.(featureShare * share),
    })
    const { lexicon } = this.recognizer
    const unlisted = lexicon
      ? unlistedWords(
          lexicon,
          utterances.map(({ words = [] }) => readWords(words, lexicon)),
        )
      : []
    const unaligned: SkippedUtterance[] = []
    // Words stand in for time, which is not known until each recording has been opened.
    const workOf = ({ words }: { words?: readonly string[] }): number => 1 + (words?.length ?? 0)
    const work = utterances.reduce((sum, utterance) => sum + workOf(utterance), 0)
    const left = new Map<string, number>()
    for (const { recording } of utterances) left.set(recording, (left.get(recording) ?? 0) + 1)

    const alignOne = this.alignUtterance.bind(this)
    async function* recordings(): AsyncGenerator<AlignedRecording, void> {
      const begun = new Map<string, { source: HeardUtterance['source']; aligned: AlignedUtterance[] }>()
      let done = 0
      for await (const heard of listening.utterances) {
        const { source } = heard
        const { key, recording } = source
        const report = (share: number): void =>
          onProgress?.(featureShare + ((1 - featureShare) * (done + share * workOf(source))) / work)
        const result = alignOne(heard, report)
        report(1)
        done += workOf(source)
        if ('status' in result) unaligned.push({ key, reason: result.reason, cause: result.cause })
        else if (!begun.get(recording)?.aligned.push(result))
          begun.set(recording, { source, aligned: [result] })
        left.set(recording, (left.get(recording) ?? 1) - 1)
        const complete = left.get(recording) === 0 && begun.get(recording)
        if (!complete) continue
        begun.delete(recording)
        yield recordingOf(complete.source, complete.aligned)
      }
      // Those of which an utterance could not be heard.
      for (const { source, aligned } of begun.values()) yield recordingOf(source, aligned)
    }
    return {
      recordings: recordings(),
      get skipped() {
        return [...listening.skipped, ...unaligned]
      },
      unlistedWords: unlisted,
      notes: [
        ...device.notes,
        ...(model.notes ?? []),
        ...listening.notes,
        ...this.notesOnPhones(),
        ...(unlisted.length > 0 ? [describeUnlisted(unlisted, 'listed by latticework align --json')] : []),
      ],
    }
  }

  /** Aligns words that the user has checked, so that every one gets a time. Times are on the recording's axis. */
  async alignStretch(stretch: Stretch, text: string, pins: readonly TimePin[] = []): Promise<TimedWords> {
    const { listener, priorScale, device, model } = this
    const file = path.resolve(stretch.file)
    const seconds = readAudioSeconds(file)
    const [start, end] = [Math.max(0, stretch.start ?? 0), Math.min(seconds, stretch.end ?? seconds)]
    if (!(end > start && end - start <= longestStretchSeconds)) {
      throw new InputError(
        `cannot align from ${start} to ${end} s. Choose a stretch of up to ${longestStretchSeconds} s inside the recording.`,
        { file },
      )
    }
    const around = {
      start: Math.max(0, start - surroundingSeconds),
      end: Math.min(seconds, end + surroundingSeconds),
    }
    const utterance = {
      key: 'stretch',
      speaker: 'stretch',
      recording: 'stretch',
      file,
      channel: stretch.channel,
      ...around,
    }
    const listing = { utterances: [utterance], skipped: [] }
    const listening = await listenTo(model.acoustic, {
      data: file,
      listing,
      priorScale,
      threads: device.threads,
    })
    const words = readWordsAsTyped(text, this.recognizer.lexicon)
    for await (const { source, sound } of listening.utterances) {
      const outer = startingAt(listener.clock, source.start)
      const [first, last] = [start, end].map((time) =>
        Math.min(sound.frames, Math.max(0, nearestFrame(outer, time))),
      )
      const clock = { ...outer, offsetSeconds: secondsAt(outer, first) }
      const framePins = pins.map((pin) => ({ ...pin, frame: nearestFrame(clock, pin.seconds) }))
      const pinned = framePins.map((pin) => [pin.frame, pin.seconds] as const)
      const result =
        last > first
          ? alignWindow(listener, sound.scoresOf(first, last), words, 'checked', framePins)
          : skipped({ kind: 'noFrames' })
      if (result.status === 'aligned')
        return timedWords(result, words, clock, last - first, { start, end }, pinned)
      throw new InputError(
        `the stretch ${result.reason}. Choose a longer one, or change its words or pins.`,
        { file },
      )
    }
    throw new InputError('the stretch could not be heard. Choose another.', { file })
  }

  close(): void {
    this.model.acoustic.dispose()
    this.device.close()
  }

  private alignUtterance(
    { source, sound }: HeardUtterance,
    onProgress: (share: number) => void,
  ): AlignedUtterance | Skipped {
    const { key, speaker, tier, channel, start, end } = source
    if (!source.words) return skipped({ kind: 'noTranscript' })
    const words = readWordsAsTyped(source.words, this.recognizer.lexicon)
    const result = alignSound(this.listener, sound, words, onProgress)
    if (result.status === 'skipped') return result
    const timed = timedWords(result, words, startingAt(this.listener.clock, start), sound.frames, {
      start,
      end,
    })
    // A speaker who is known by a folder has its closing slash.
    return { key, speaker: tier ?? speaker.replace(/\/$/, ''), channel, start, end, ...timed }
  }

  private notesOnPhones(): string[] {
    const { units } = this.model.acoustic
    const phones = this.recognizer.lexicon?.phones ?? []
    const lacking =
      units.kind === 'hmm' ? phones.filter((phone) => units.hmm.phoneId(phone) === undefined) : []
    if (lacking.length === 0) return []
    return [
      `The model lacks the lexicon’s phones ${someOf(lacking)}. Pronunciations with them were not used.`,
    ]
  }
}

function recordingOf(
  { recording, file, textGrid }: HeardUtterance['source'],
  aligned: AlignedUtterance[],
): AlignedRecording {
  const utterances = aligned.sort((a, b) => a.start - b.start)
  const doubtful = utterances.flatMap(({ speaker, doubtful }) =>
    doubtful.map((place) => ({ recording, speaker, ...place })),
  )
  return {
    recording,
    file,
    seconds: readAudioSeconds(file),
    textGrid,
    utterances,
    doubtful: doubtful.sort(worstFirst),
  }
}

/**
 * `model` is `english`, a packed model, a run or an ONNX file. A run's HMM stages are preferred, since CTC's spikes have no
 * true durations. Close the result.
 */
export async function openAligner(model: string, options: AlignerOptions = {}): Promise<Aligner> {
  const device = openDevice(options)
  try {
    return new Aligner(await openModel(model, device, { ...options, prefersHmms: true }), device, options)
  } catch (error) {
    device.close()
    throw error
  }
}
