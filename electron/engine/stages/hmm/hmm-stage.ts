// Before each HMM stage of a job from recordings, it gets its HMMs, and the corpus is aligned and, if need be, gets lattices.
import fs from 'node:fs'
import path from 'node:path'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { hmmFilesIn, holdsHmmModel, readHmmModel, writeHmmModel } from '../../hmm/files.ts'
import { HmmModel } from '../../hmm/model.ts'
import { firstTransitions } from '../../hmm/topologies.ts'
import { TreeStatistics } from '../../hmm/tree.ts'
import type { Alignment } from '../../recognition/alignment/align.ts'
import { chainStatesInContext, inChainClasses } from '../../recognition/alignment/contexts.ts'
import { spreadSample } from '../../recognition/alignment/fast-start.ts'
import { stageFolder } from '../../runs/run-folder.ts'
import { beginActivity, type Session } from '../../runs/session/session.ts'
import { InputError } from '../../schema/errors.ts'
import type { Job } from '../../schema/job/job.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import { factsOf, usesLattices } from '../../schema/job/criterion.ts'
import type { StageConfig } from '../../schema/job/stage.ts'
import { usesOwnHmms } from '../models/stage-model.ts'
import { openTrainedModel } from '../trained-model.ts'
import {
  type AlignableSet,
  lexiconOfJob,
  openAlignable,
  type RecordingSet,
  requireSomeAlignable,
} from './alignable.ts'
import { latticeMaker } from './lattices.ts'
import { type AlignmentSource, framesOf, gaussianSource, networkSource } from './sources.ts'
import { isSupervised, readLeftOut, supervise, supervisionFilesIn } from './supervision.ts'

/** A left-biphone tree is grown from no more frames than this. */
const chainTreeFrames = 1_200_000

const needsChainHmms = ({ criterion }: StageConfig): boolean => factsOf(criterion).hmms === 'own'

/** Lattices come from the network of the stage before, which must have the same three-state HMMs. */
export function requireNetworkBeforeLattices(job: Job): void {
  const stages = job.stages.filter((stage) => usesOwnHmms(job, stage))
  const lacking = stages.find(
    ({ criterion }, at) => usesLattices(criterion) && (at === 0 || needsChainHmms(stages[at - 1])),
  )
  if (!lacking) return
  throw new InputError(
    `Stage "${lacking.name}" uses ${factsOf(lacking.criterion).title}, whose lattices come from a network that was ` +
      'trained on three-state HMMs. Put a cross-entropy stage before it.',
  )
}

/** Version 1 kept one set of HMMs for the whole run. */
function hmmFolderOf(run: string, { name }: StageConfig): string {
  return holdsHmmModel(stageFolder(run, name)) ? stageFolder(run, name) : path.join(run, 'hmm')
}

const hmmsOf = (run: string, stage: StageConfig): HmmModel =>
  readHmmModel(hmmFilesIn(hmmFolderOf(run, stage)).states)

async function growChainHmms(
  session: Session,
  source: AlignmentSource,
  training: AlignableSet,
): Promise<HmmModel> {
  const onProgress = beginActivity(session, 'Tying states')
  const { phones, pauseProbability, pronunciations } = source.hmm.data
  const shape = { topology: 'chain', context: 'left-biphone', phones } as const
  const sample = spreadSample(training.originals, framesOf, chainTreeFrames)
  const tree = new TreeStatistics(shape, training.cepstraOf(sample[0]).cols)
  let done = 0
  for await (const batch of source.align(training, sample)) {
    for (const { utterance, alignment } of batch) {
      if (alignment.status === 'aligned')
        tree.add(training.cepstraOf(utterance), chainStatesInContext(alignment, source.hmm))
    }
    onProgress((done += batch.length) / sample.length)
  }
  const { chainStates: maxStates, minExamples } = session.job.hmm
  const { classes } = tree.grow({ maxStates, minExamples }, () => onProgress(1))
  const transitions = firstTransitions('chain', phones)
  return new HmmModel({ ...shape, classes, transitions, pauseProbability, pronunciations })
}

/** Stages of one topology have the same HMMs, so that each can go on from the weights of the one before. */
async function writeHmms(
  session: Session,
  stage: StageConfig,
  earlier: readonly StageConfig[],
  source: AlignmentSource,
  training: AlignableSet,
): Promise<void> {
  const chainBefore = earlier.findLast(needsChainHmms)
  let { hmm } = source
  if (needsChainHmms(stage))
    hmm = chainBefore ? hmmsOf(session.folder, chainBefore) : await growChainHmms(session, source, training)
  writeHmmModel(stageFolder(session.folder, stage.name), hmm)
}

async function superviseAll(
  session: Session,
  stageIndex: number,
  recordings: readonly RecordingSet[],
): Promise<void> {
  const { job, folder: run, device, trustModule } = session
  const stage = job.stages[stageIndex]
  const { criterion } = stage
  const folder = stageFolder(run, stage.name)
  const lexicon = lexiconOfJob(job)
  const sets = recordings.map((set) => openAlignable(job, set, lexicon))
  const earlier = job.stages.slice(0, stageIndex).filter((each) => usesOwnHmms(job, each))
  const wantsNetwork = usesLattices(criterion) || job.hmm.alignWith === 'network'
  const before = wantsNetwork ? earlier.findLast((each) => !needsChainHmms(each)) : undefined
  const model = before && (await openTrainedModel(run, device, { stage: before.name, trustModule }))
  try {
    const source = model
      ? networkSource(session, model.acoustic, hmmsOf(run, before), lexicon)
      : gaussianSource(session, sets[0], lexicon)
    if (!holdsHmmModel(folder)) {
      // Labels without their HMMs beside them name other units.
      for (const { name } of sets) fs.rmSync(supervisionFilesIn(folder, name).leftOut, { force: true })
      await writeHmms(session, stage, earlier, source, sets[0])
    }
    const hmm = hmmsOf(run, stage)
    const inStageClasses = (alignment: Alignment): Alignment =>
      hmm.topology === 'chain' ? inChainClasses(alignment, source.hmm, hmm) : alignment
    for (const set of sets) {
      const files = supervisionFilesIn(folder, set.name)
      if (isSupervised(files)) continue
      const onProgress = beginActivity(session, usesLattices(criterion) ? 'Making lattices' : 'Aligning')
      const latticesOf = usesLattices(criterion)
        ? latticeMaker(session, criterion, source.speller, sets[0], set)
        : undefined
      await supervise({
        set,
        files,
        source,
        inStageClasses,
        classNames: hmm.classNames,
        latticesOf,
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
  const { job, folder } = session
  const stage = job.stages[stageIndex]
  const files = sets.map((set) => supervisionFilesIn(stageFolder(folder, stage.name), set.name))
  if (!files.every(isSupervised)) await superviseAll(session, stageIndex, sets)
  const leftOut = files.map(readLeftOut)
  sets.forEach((set, index) => requireSomeAlignable(job, set, leftOut[index]))
  const [train, dev] = [files[0], files.at(1)]
  return {
    corpus: {
      ...hmmFilesIn(hmmFolderOf(folder, stage)),
      features: train.features,
      labels: train.labels,
      devLabels: dev?.labels,
      ...(usesLattices(stage.criterion) && { lattices: train.lattices, devLattices: dev?.lattices }),
    },
    leftOut: leftOut[0],
  }
}
