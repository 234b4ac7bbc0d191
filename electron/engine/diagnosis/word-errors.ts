// Joins a stage's stored errors on dev with the speakers and recordings that they belong to.
import path from 'node:path'
import { readPreparedFeatures } from '../corpus/prepared/feature-index.ts'
import { openTranscripts } from '../corpus/transcripts.ts'
import { isFile } from '../formats/io/paths.ts'
import { alignWords } from '../recognition/error-rate.ts'
import { readStageDecoding } from '../runs/stage-decoding.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { UtteranceErrors, WordPair } from '../schema/job/search.ts'
import type { WordErrors } from '../schema/view/word-errors.ts'
import { wordsToCompare } from '../text/transcript.ts'

/** Undefined until the stage has finished, and if it has no held-out words. */
export function readWordErrors(folder: string, stage: string): WordErrors | undefined {
  const decoding = readStageDecoding(folder, stage)
  if (!decoding) return undefined
  const { corpus } = readStageSetup(folder, stage)
  const prepared =
    corpus.dev && corpus.devFeatures ? readPreparedFeatures(path.dirname(corpus.devFeatures)) : undefined
  const sources = new Map(prepared?.utterances.map((source) => [source.key, source]))
  const transcripts = decoding.utterances.every(({ alignment }) => alignment)
    ? undefined
    : openTranscripts(corpus, 'dev')
  const alignmentOf = ({ key, hypothesis, alignment }: UtteranceErrors): WordPair[] =>
    alignment ?? alignWords(wordsToCompare(transcripts?.wordsOf(key) ?? []), wordsToCompare(hypothesis))

  const utterances = decoding.utterances.map((utterance) => {
    const shown = { ...utterance, alignment: alignmentOf(utterance), speaker: '', seconds: 0 }
    const source = sources.get(utterance.key)
    if (!source) return shown
    const { sourceKey, speaker, file, channel, start, end } = source
    const audio = isFile(file) ? { file, channel, start, end } : undefined
    return { ...shown, key: sourceKey, speaker, audio, seconds: end - start }
  })
  return { errorRate: decoding.errorRate, utterances }
}
