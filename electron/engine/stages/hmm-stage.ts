// Before each HMM stage of a job from recordings, the corpus is aligned afresh and, if need be, gets lattices.
import fs from 'node:fs'
import path from 'node:path'
import type { PreparedFeatures } from '../corpus/prepared/feature-index.ts'
import { type HmmFiles, writeHmmSet } from '../formats/cntk/hmm-set.ts'
import { quoted } from '../formats/io/text.ts'
import { readLabelList } from '../formats/label-list.ts'
import { type Lexicon, readLexicon } from '../text/lexicon.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { stageFolder } from '../runs/run-folder.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import { type LatticeCriterionConfig, usesLattices } from '../schema/job/criterion.ts'
import { InputError } from '../schema/errors.ts'
import { skipped } from '../schema/outcome.ts'
import { reasonIn, transcriptGraph } from '../recognition/alignment/align.ts'
import { Decoder } from '../recognition/decoding/decoder.ts'
import { chooseStates, hmmSetOf } from '../hmm/inventory.ts'
import { unigramModel } from '../automata/language-model.ts'
import { hmmSpeller } from '../hmm/speller.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import { openTrainedModel } from './trained-model.ts'
import { usesOwnHmms } from './models/stage-model.ts'
import { type AlignableSet, flatStart, type Hmms, networkScores } from './score-sources.ts'
import {
  isSupervised,
  readLeftOut,
  supervise,
  supervisionFilesIn,
  type SupervisionRequest,
} from './supervision.ts'
import { skipCauseIn } from '../corpus/corrections/apply.ts'
import { openTranscripts, type Transcripts } from '../corpus/transcripts.ts'

export interface RecordingSet {
  readonly name: 'train' | 'dev'
  readonly prepared: PreparedFeatures
}

function hmmFilesIn(folder: string): HmmFiles {
  const named = (name: string): string => path.join(folder, 'hmm', name)
  return {
    states: named('state.list'),
    tying: named('model.overalltying'),
    transitions: named('model.transprob'),
  }
}

/** The states are chosen once in a run, so that every stage has the same classes. */
function openHmms({ job, folder }: Session, lexicon: Lexicon, said: Transcripts['all']): Hmms {
  const files = hmmFilesIn(folder)
  const states = fs.existsSync(files.states)
    ? readLabelList(files.states).names
    : chooseStates(lexicon, said, job.hmm)
  const hmm = hmmSetOf(lexicon, states)
  writeHmmSet(files, hmm)
  return { hmm, lexicon, speller: hmmSpeller(hmm, lexicon) }
}

function alignableSet({ prepared }: RecordingSet, transcripts: Transcripts, { speller }: Hmms): AlignableSet {
  const graphOf: AlignableSet['graphOf'] = (key) => {
    const words = transcripts.wordsOf(key)
    if (words) return transcriptGraph(speller, words)
    return skipped(skipCauseIn(transcripts.correctionOf(key)) ?? { kind: 'noTranscript' })
  }
  return { prepared, graphOf }
}

function requireSomeUsable(
  { job }: Session,
  { name, prepared: { utterances } }: RecordingSet,
  reasonOf: (key: string) => string | undefined,
): void {
  if (utterances.some(({ key }) => reasonOf(key) === undefined)) return
  const [{ key }] = utterances
  throw new InputError(
    `none of the ${utterances.length} utterances can be aligned. The first, ${quoted(key)}, ${reasonOf(key)}. ` +
      'Check that the transcripts and the lexicon belong to these recordings.',
    { file: job.corpus[name] ?? name },
  )
}

/** A weak language model lets in the rivals that the acoustic model must learn to beat. */
function latticeMaker(
  { job, device }: Session,
  { amf, lmf, wp }: LatticeCriterionConfig,
  { lexicon, speller }: Hmms,
  said: Transcripts['all'],
  alsoSaid: Transcripts['all'],
): SupervisionRequest['latticesOf'] {
  const spelt = (words: readonly string[]): string[] =>
    words.flatMap((word) => lexicon.spellingOf(word) ?? [])
  const decoder = new Decoder(
    speller,
    unigramModel(new Set([...said, ...alsoSaid].flatMap(spelt)), said.map(spelt)),
  )
  const lmWeight = Math.max(0, lmf)
  const inLmUnits = amf / Math.max(1, lmWeight)
  const { latticeBeam } = job.hmm
  const beam = Math.max(job.decoding.beam, latticeBeam) * inLmUnits
  const settings = {
    lmWeight,
    wordPenalty: wp,
    beam,
    maxActive: job.decoding.maxActive,
    threads: device.threads,
  }
  return (scores) => decoder.lattices(scores, settings, latticeBeam * inLmUnits)
}

async function superviseAll(
  session: Session,
  stageIndex: number,
  sets: readonly RecordingSet[],
): Promise<void> {
  const { job, folder, device, trustModule } = session
  const { name, criterion } = job.stages[stageIndex]
  const transcripts = sets.map(({ name, prepared }) =>
    openTranscripts(
      { ...job.corpus, transcripts: prepared.transcripts, devTranscripts: prepared.transcripts },
      name,
    ),
  )
  // Copies at other speeds are no further examples of a word.
  const said = sets[0].prepared.utterances
    .filter(({ speed }) => speed === job.features.speeds[0])
    .map(({ key }) => transcripts[0].wordsOf(key) ?? [])
  const hmms = openHmms(session, readLexicon(job.corpus.lexicon ?? ''), said)
  const alignable = sets.map((set, index) => alignableSet(set, transcripts[index], hmms))
  sets.forEach((set, index) =>
    requireSomeUsable(session, set, (key) => reasonIn(alignable[index].graphOf(key))),
  )

  const before = job.stages.slice(0, stageIndex).findLast((stage) => usesOwnHmms(job, stage))
  const model = before && (await openTrainedModel(folder, device, { stage: before.name, trustModule }))
  try {
    const scores = model ? networkScores(job, model.acoustic) : flatStart(session, alignable[0], hmms)
    const latticesOf = usesLattices(criterion)
      ? latticeMaker(session, criterion, hmms, said, transcripts[1]?.all ?? [])
      : undefined
    for (const [index, set] of alignable.entries()) {
      const files = supervisionFilesIn(stageFolder(folder, name), sets[index].name)
      if (isSupervised(files)) continue
      const onProgress = beginActivity(session, latticesOf ? 'Making lattices' : 'Aligning')
      await supervise({
        set,
        files,
        scores,
        classNames: hmms.hmm.senones,
        latticesOf,
        threads: device.threads,
        onProgress,
      })
    }
  } finally {
    model?.acoustic.dispose()
  }
}

/** `sets` begins with the training set. Returns the corpus keys of what was made, and who was left out of training. */
export async function prepareHmmStage(
  session: Session,
  stageIndex: number,
  sets: readonly RecordingSet[],
): Promise<{ corpus: CorpusConfig; leftOut: SkippedUtterance[] }> {
  const { name, criterion } = session.job.stages[stageIndex]
  const files = sets.map((set) => supervisionFilesIn(stageFolder(session.folder, name), set.name))
  if (!files.every(isSupervised)) await superviseAll(session, stageIndex, sets)
  const leftOut = files.map(readLeftOut)
  sets.forEach((set, index) => {
    const reasons = new Map(leftOut[index].map(({ key, reason }) => [key, reason]))
    requireSomeUsable(session, set, (key) => reasons.get(key))
  })
  const [train, dev] = [files[0], files.at(1)]
  return {
    corpus: {
      ...hmmFilesIn(session.folder),
      features: train.features,
      labels: train.labels,
      devLabels: dev?.labels,
      ...(usesLattices(criterion) && { lattices: train.lattices, devLattices: dev?.lattices }),
    },
    leftOut: leftOut[0],
  }
}
