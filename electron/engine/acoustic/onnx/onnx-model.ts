// A CTC model that was exported as ONNX, as an acoustic model.
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import type { CorpusListing, SpokenUtterance } from '../../corpus/layouts/layout.ts'
import { prepareFeatures } from '../../corpus/prepared/prepare.ts'
import { resample } from '../../features/resample.ts'
import { readHtkFeatures } from '../../formats/htk/features.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { readAudio } from '../../formats/speech/audio.ts'
import { InputError, isUserError, messageOf } from '../../schema/errors.ts'
import { clockOf, secondsPerFrame } from '../../schema/frame-clock.ts'
import { type FeatureConfig, withoutAugmentation } from '../../schema/job/features.ts'
import { explain, type SkipCause } from '../../schema/skip-cause.ts'
import type { Lexicon } from '../../text/lexicon.ts'
import type { AcousticModel, HeardRecording } from '../acoustic-model.ts'
import { scaledLikelihoods } from '../priors.ts'
import { type FrontEnd, frontEndOf } from './front-ends.ts'
import { type TokenChoice, tokensOfModel } from './model-tokens.ts'
import { type OnnxNetwork, probeNetwork } from './onnx-network.ts'
import { openOnnxSession } from './session.ts'

type Input = { readonly source: HeardRecording['source']; readonly rows: FloatMatrix }

/** A corpus as a model's inputs, which are made one at a time. */
interface Inputs {
  readonly utterances: readonly (Pick<SpokenUtterance, 'key' | 'words'> & {
    readonly read: () => Input | SkipCause
  })[]
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
}

/** A segment may end this many seconds after its recording, as Kaldi allows. */
const mostOvershoot = 0.5

function inputOf(
  spoken: SpokenUtterance,
  frontEnd: Exclude<FrontEnd['source'], FeatureConfig>,
): Input | SkipCause {
  const { key, file, start = 0, words } = spoken
  try {
    const audio = readAudio(file, { ...spoken, wantedRate: frontEnd.sampleRate })
    const end = start + audio.samples.length / audio.sampleRate
    if ((spoken.end ?? end) > end + mostOvershoot)
      throw new InputError(`its segment ends at ${spoken.end} s, after the recording`)
    if (!audio.samples.every(Number.isFinite)) throw new InputError('its samples include NaN or infinity')
    const rows = frontEnd.rowsOf(resample(audio, frontEnd.sampleRate))
    const source = {
      ...spoken,
      sourceKey: key,
      start,
      end,
      speed: 1,
      firstFrame: 0,
      frames: rows.rows,
      words: words?.length ? words : undefined,
    }
    return { source, rows }
  } catch (error) {
    if (isUserError(error)) return { kind: 'unreadableAudio', detail: error.message }
    throw error
  }
}

async function inputsOf(
  data: string,
  { source: frontEnd }: FrontEnd,
  listing?: CorpusListing,
): Promise<Inputs> {
  if ('rowsOf' in frontEnd) {
    const { utterances, skipped, notes = [] } = listing ?? listCorpus(data)
    return {
      utterances: utterances.map((spoken) => ({ ...spoken, read: () => inputOf(spoken, frontEnd) })),
      skipped,
      notes,
    }
  }
  const { utterances, skipped, notes, archive } = await prepareFeatures({
    data,
    listing,
    config: withoutAugmentation(frontEnd),
  })
  const read = (source: Input['source']): Input => ({
    source,
    rows: readHtkFeatures(archive, { first: source.firstFrame, last: source.firstFrame + source.frames - 1 }),
  })
  return {
    utterances: utterances.map((source) => ({
      key: source.sourceKey,
      words: source.words,
      read: () => read(source),
    })),
    skipped,
    notes,
  }
}

async function hear(network: OnnxNetwork, { source, rows }: Input): Promise<HeardRecording | SkipCause> {
  try {
    const logits = await network.logitsOf(rows)
    if (logits.data.some(Number.isNaN)) return { kind: 'scoresNotFinite' }
    return logits.rows > 0 ? { key: source.key, frames: logits.rows, logits, source } : { kind: 'noFrames' }
  } catch (error) {
    // Most often the recording is shorter than the model's first convolutions.
    return { kind: 'modelFailed', seconds: source.end - source.start, detail: messageOf(error).slice(0, 200) }
  }
}

export interface OnnxOptions extends TokenChoice {
  readonly threads: number
  readonly lexicon?: Lexicon
}

export async function openOnnxModel(file: string, options: OnnxOptions): Promise<AcousticModel> {
  const session = await openOnnxSession(file, options.threads)
  try {
    const frontEnd = frontEndOf(session)
    const network = await probeNetwork(session, frontEnd)
    const tokens = tokensOfModel(file, frontEnd, network.classes, options, options.lexicon)
    const clock = clockOf(Number((frontEnd.secondsPerRow * network.stride).toPrecision(9)))
    const note = `The model is given ${frontEnd.description}. Its frames last ${Number((1000 * secondsPerFrame(clock)).toPrecision(4))} ms, and its blank is class ${tokens.blank}.`
    return {
      classNames: tokens.classNames,
      units: { kind: 'ctc', tokens },
      clock,
      async hearCorpus(data, onProgress, listing) {
        const { utterances, ...listed } = await inputsOf(data, frontEnd, listing)
        const skipped = [...listed.skipped]
        async function* batches(): AsyncGenerator<HeardRecording[], void> {
          for (const [done, { key, words, read }] of utterances.entries()) {
            const input = read()
            const heard = 'kind' in input ? input : await hear(network, input)
            if ('kind' in heard) skipped.push({ key, words, ...explain(heard) })
            else yield [heard]
            onProgress?.((done + 1) / utterances.length)
          }
          const [first] = skipped.slice(listed.skipped.length)
          if (skipped.length - listed.skipped.length === utterances.length)
            throw new InputError(
              `none of the recordings can be used. The first, "${first.key}", ${first.reason}`,
              { file: data },
            )
        }
        return { batches: batches(), skipped, notes: [note, ...listed.notes] }
      },
      scoresOf: ({ logits }) => scaledLikelihoods(logits, undefined, 0),
      dispose: () => void session.close(),
    }
  } catch (error) {
    await session.close()
    throw error
  }
}
