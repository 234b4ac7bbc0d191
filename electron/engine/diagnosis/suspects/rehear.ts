// Sets each transcript against what the model would choose to hear, among all sequences of the corpus's words.
import { type DeviceOptions, openDevice } from '../../backend/device.ts'
import type { Rehearing } from './rehearing-signal.ts'
import { type Corpus, surveyCorpus } from '../../corpus/corpus.ts'
import { align, transcriptGraph } from '../../recognition/alignment/align.ts'
import { Decoder } from '../../recognition/decoding/decoder.ts'
import { unigramModel } from '../../automata/language-model.ts'
import { type CheckpointChoice, openTrainedModel, type TrainedModel } from '../../stages/trained-model.ts'
import { Recognizer } from '../../recognition/recognizer.ts'
import { openTranscripts } from '../../corpus/transcripts.ts'

const utterancesAtOnce = 16
/** In nats. */
const beam = 40
/** Without it, HMMs explain any odd sound with a string of short words. CTC needs none. */
const hmmWordPenalty = -10

export interface RehearOptions extends CheckpointChoice, DeviceOptions {
  readonly trustModule?: string
}

function* rehearWith(
  model: TrainedModel,
  corpus: Corpus,
  keys: readonly string[],
  threads: number,
): Generator<Rehearing> {
  const { job, setup, acoustic } = model
  const recognizer = new Recognizer(model, { threads })
  const transcripts = openTranscripts(setup.corpus)
  const decoder = new Decoder(recognizer.speller, unigramModel(new Set(transcripts.all.flat()), []))
  // With no language model, the two searches differ only in being free or not, and their scores compare.
  const wordPenalty = acoustic.units.kind === 'ctc' ? 0 : hmmWordPenalty
  const search = { ...job.decoding, beam, lmWeight: 0, wordPenalty, threads }

  for (let first = 0; first < keys.length; first += utterancesAtOnce) {
    const requests = acoustic
      .hearKeys(corpus, keys.slice(first, first + utterancesAtOnce))
      .flatMap((heard) => {
        const transcript = transcriptGraph(recognizer.speller, transcripts.wordsOf(heard.key) ?? [])
        if (transcript.status === 'skipped') return []
        return {
          key: heard.key,
          transcript,
          scores: acoustic.scoresOf(heard, recognizer.defaultWeights.priorScale),
        }
      })
    const free = decoder.decode(
      requests.map(({ scores }) => scores),
      search,
    )
    for (const [id, forced] of align(requests, threads).entries()) {
      if (forced.status === 'skipped') continue
      const [said, heard] = [forced.words, free[id].words].map((words) => recognizer.asInLexicon(words))
      // Equal words may still differ in score by rounding.
      const margin =
        heard.join(' ') === said.join(' ') ? 0 : free[id].score - forced.score - wordPenalty * said.length
      yield { key: requests[id].key, said, heard, margin: Math.max(0, margin) }
    }
  }
}

/** Keys that the stage has no features for are passed over. */
export async function rehear(
  folder: string,
  keys: readonly string[],
  options: RehearOptions,
): Promise<Rehearing[]> {
  const device = openDevice(options)
  let corpus: Corpus | undefined
  try {
    const model = await openTrainedModel(folder, device, options)
    const { features, extraInputs } = model.setup.corpus
    corpus = surveyCorpus({
      corpus: { features, extraInputs },
      reader: model.job.reader,
      needs: 'nothing',
    }).corpus
    const present = new Set(corpus.utterances.map(({ key }) => key))
    return [
      ...rehearWith(
        model,
        corpus,
        keys.filter((key) => present.has(key)),
        device.threads,
      ),
    ]
  } finally {
    corpus?.close()
    device.close()
  }
}
