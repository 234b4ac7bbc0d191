import path from 'node:path'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { SetName, UtteranceId } from '../schema/utterance-id.ts'
import { type PreparedUtterance, readPreparedFeatures } from './prepared/feature-index.ts'

function idOfPrepared(set: SetName, utterance: PreparedUtterance): UtteranceId {
  const { sourceKey, speed, recording, file, channel, start, end } = utterance
  return { set, key: sourceKey, speed, sound: { recording, file, channel, start, end } }
}

/**
 * Gives the identity behind each key of a feature list or of a run's records. `corpus` is as the reader gets it, as in
 * a stage's setup: if it was made from recordings, the index of its features lies beside its transcripts.
 */
export function openIdentities(corpus: CorpusConfig, set: SetName): (listedKey: string) => UtteranceId {
  const transcripts = set === 'dev' ? corpus.devTranscripts : corpus.transcripts
  const prepared = corpus[set] && transcripts ? readPreparedFeatures(path.dirname(transcripts)) : undefined
  const byKey = new Map(prepared?.utterances.map((utterance) => [utterance.key, utterance]))
  return (key) => {
    const utterance = byKey.get(key)
    return utterance ? idOfPrepared(set, utterance) : { set, key, speed: 1 }
  }
}
