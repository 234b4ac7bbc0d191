// Ranks a corpus of recordings, with what is needed to listen to it and to clean it.
import path from 'node:path'
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { readAudioSeconds } from '../../formats/speech/audio.ts'
import { isRunFolder } from '../../runs/run-folder.ts'
import { RunFollower, type Reading } from '../../runs/view/run-follower.ts'
import { InputError } from '../../schema/errors.ts'
import { skipped } from '../../schema/outcome.ts'
import type { CorpusRanking, SpokenSuspect } from '../../schema/view/suspects.ts'
import { type ModelUse, withModelAtWork } from '../../stages/models/model-use.ts'
import { Listener } from './listener.ts'
import { rankRun, stageToListenWith } from './rank-run.ts'
import { ranked } from './ranking.ts'
import { WordTally } from './word-findings.ts'

type Spoken = Pick<SpokenSuspect, 'transcript' | 'seconds' | 'audio'>

function spokenOf(
  {
    file,
    channel,
    start = 0,
    words = [],
  }: { file: string; channel?: number; start?: number; words?: readonly string[] },
  end: number,
): Spoken {
  return { transcript: words.join(' '), seconds: end - start, audio: { file, channel, start, end } }
}

function secondsIn(file: string): number {
  return readAudioSeconds(file)
}

/** By listening alone, which suits a corpus that the model was not trained on. */
function rankUnseenCorpus(use: ModelUse): Promise<CorpusRanking> {
  const transcripts = listCorpus(use.data).utterances.flatMap(({ words }) => (words ? [words] : []))
  if (transcripts.length === 0)
    throw new InputError(
      'has no transcripts to judge. "latticework decode" recognises recordings that have none.',
      { file: use.data },
    )
  return withModelAtWork(use, async ({ recognizer, threads, batches, report }) => {
    const tally = new WordTally(new Listener(recognizer, transcripts, { threads, lm: use.lm }), transcripts)
    const spoken = new Map<string, Spoken>()
    const untranscribed: string[] = []
    for await (const batch of batches) {
      for (const { source } of batch) {
        if (source.words) spoken.set(source.sourceKey, spokenOf(source, source.end))
        else untranscribed.push(source.sourceKey)
      }
      tally.add(
        batch.flatMap((heard) =>
          heard.source.words ? { heard, key: heard.source.sourceKey, typed: heard.source.words } : [],
        ),
      )
    }
    const { findings, caveat, skipped: unspelt } = tally.result()
    const { notes, skipped: unheard } = report()
    const { reason } = skipped({ kind: 'noTranscript' })
    return {
      data: path.resolve(use.data),
      utterances: ranked(findings).map((suspect) => ({ ...suspect, ...spoken.get(suspect.key)! })),
      caveat,
      skipped: [...unheard, ...untranscribed.map((key) => ({ key, reason })), ...unspelt],
      notes,
    }
  })
}

async function rankTrainedCorpus(reading: Reading, use: ModelUse): Promise<CorpusRanking> {
  const listing = listCorpus(use.data, 'train')
  const { utterances, caveat } = await rankRun(reading, use)
  const unranked = new Map(listing.utterances.map((utterance) => [utterance.key, utterance]))
  const spoken = utterances.flatMap((suspect) => {
    const utterance = unranked.get(suspect.key)
    unranked.delete(suspect.key)
    return utterance ? { ...suspect, ...spokenOf(utterance, utterance.end ?? secondsIn(utterance.file)) } : []
  })
  if (spoken.length === 0)
    throw new InputError(
      'has none of the utterances of a finished epoch of this run, so nothing can be ranked.',
      { file: use.data },
    )
  return {
    data: path.resolve(use.data),
    set: 'train',
    utterances: spoken,
    caveat,
    skipped: [
      ...listing.skipped,
      ...Array.from(unranked.keys(), (key) => ({ key, reason: 'was not trained on' })),
    ],
    notes: listing.notes ?? [],
  }
}

/** Without `data`, a run ranks its own corpus. A run with no model that can listen ranks `data` by its records. */
export async function rankCorpus(
  use: Omit<ModelUse, 'data'> & { readonly data?: string },
): Promise<CorpusRanking> {
  const reading = isRunFolder(use.model) ? new RunFollower(use.model).read() : undefined
  const own = reading?.job.corpus.train
  const data = use.data ?? own
  if (data === undefined)
    throw new InputError('has no corpus of recordings of its own. Name the one to rank (--data).', {
      file: use.model,
    })
  const isByRun = reading && (use.data === undefined || (!own && !stageToListenWith(reading)))
  const ranking = await (isByRun
    ? rankTrainedCorpus(reading, { ...use, data })
    : rankUnseenCorpus({ ...use, data }))
  return isByRun || ranking.data === own ? { ...ranking, run: path.resolve(use.model) } : ranking
}
