// Ranks the utterances that a run trained on.
import { type DeviceOptions, openDevice } from '../../backend/device.ts'
import { surveyCorpus } from '../../corpus/corpus.ts'
import { openIdentities } from '../../corpus/identities.ts'
import { openTranscripts } from '../../corpus/transcripts.ts'
import { Recognizer, type RecognizerOptions } from '../../recognition/recognizer.ts'
import { listCheckpoints, readManifest } from '../../runs/run-folder.ts'
import { readStageSetup } from '../../runs/stage-setup.ts'
import type { Reading } from '../../runs/view/run-follower.ts'
import { framesIn, standardClock } from '../../schema/frame-clock.ts'
import { factsOf } from '../../schema/job/criterion.ts'
import type { StageConfig } from '../../schema/job/stage.ts'
import type { Ranking } from '../../schema/view/suspects.ts'
import { canRecognize } from '../../stages/models/stage-model.ts'
import { openTrainedModel, stageIndexOf, type TrainedModel } from '../../stages/trained-model.ts'
import { Listener } from './listener.ts'
import { averaged, ranked } from './ranking.ts'
import { recordFindings } from './record-findings.ts'
import { type WordFindings, WordTally } from './word-findings.ts'

/** Of a larger corpus, only this much is listened to: what the records make most suspect. */
const mostSecondsHeard = 2 * 3600
const utterancesAtOnce = 16
/** How far through a stage its checkpoints are taken from. CTC learns wrong words by heart sooner than HMMs do. */
const checkpointShares = { tokens: [0.4, 0.7, 1], states: [0.8, 1] }

export interface RunRankingOptions extends DeviceOptions, Pick<RecognizerOptions, 'lexicon' | 'lm'> {
  /** The stage to listen with. */
  readonly stage?: string
  readonly trustModule?: string
  /** Gets the share done, and may throw to stop the work. */
  readonly onProgress?: (share: number) => void
}

/** Of the stages that can recognise words, the one that has trained longest. */
export function stageToListenWith({ job, index: { folder, epochs } }: Reading): StageConfig | undefined {
  if (readManifest(folder).kind !== 'training') return undefined
  const epochsOf = ({ name }: StageConfig): number => epochs.filter(({ stage }) => stage === name).length
  const canListen = (stage: StageConfig): boolean => {
    const setup = readStageSetup(folder, stage.name)
    return setup.corpus.transcripts !== undefined && canRecognize({ folder, job, stage, setup })
  }
  return job.stages
    .filter((stage) => epochsOf(stage) > 0 && canListen(stage))
    .sort((a, b) => epochsOf(b) - epochsOf(a))[0]
}

/** `keys` are the user's, most wanted first. */
function listen(
  model: TrainedModel,
  keys: readonly string[],
  options: RecognizerOptions,
  onProgress: (share: number) => void,
): WordFindings {
  const { job, setup, acoustic } = model
  const { features, extraInputs } = setup.corpus
  const { corpus } = surveyCorpus({ corpus: { features, extraInputs }, reader: job.reader, needs: 'nothing' })
  try {
    const [transcripts, idOf] = [openTranscripts(setup.corpus), openIdentities(setup.corpus, 'train')]
    const unlike = (key: string): number => Math.abs(idOf(key).speed - 1)
    // The copy that is most like the recording comes last, and so stands for it.
    const copies = new Map(
      corpus.utterances
        .toReversed()
        .sort((a, b) => unlike(b.key) - unlike(a.key))
        .map((copy) => [idOf(copy.key).key, copy]),
    )
    let framesLeft = framesIn(standardClock, mostSecondsHeard)
    const chosen = keys.flatMap((key) => {
      const copy = copies.get(key)
      const typed = copy && transcripts.wordsOf(copy.key)
      return typed && (framesLeft -= copy.frames) > 0 ? { key, listedKey: copy.key, typed } : []
    })
    const said = chosen.map(({ typed }) => typed)
    const tally = new WordTally(new Listener(new Recognizer(model, options), said, options), said)
    for (let first = 0; first < chosen.length; first += utterancesAtOnce) {
      onProgress(first / chosen.length)
      const batch = new Map(
        chosen.slice(first, first + utterancesAtOnce).map((each) => [each.listedKey, each]),
      )
      tally.add(
        acoustic.hearKeys(corpus, [...batch.keys()]).map((heard) => ({ ...batch.get(heard.key)!, heard })),
      )
    }
    return tally.result()
  } finally {
    corpus.close()
  }
}

/** By the run's records and, where it can recognise words, by listening to its corpus anew. */
export async function rankRun(reading: Reading, options: RunRankingOptions = {}): Promise<Ranking> {
  const byRecords = recordFindings(reading)
  const { job, index } = reading
  const stage =
    options.stage === undefined
      ? stageToListenWith(reading)
      : job.stages[stageIndexOf(job, options.stage, index.folder)]
  if (!stage) return { utterances: ranked(byRecords) }

  const all = listCheckpoints(index.folder).flatMap((entry) =>
    job.stages[entry.stage] === stage ? entry.step : [],
  )
  const stepAt = (share: number): number | undefined =>
    all.find((step) => step - all[0] >= share * (all[all.length - 1] - all[0]))
  const steps = [...new Set(checkpointShares[factsOf(stage.criterion).classes].map(stepAt))]
  const keys = ranked(byRecords).map(({ key }) => key)
  const heard: WordFindings[] = []
  const device = openDevice(options)
  try {
    for (const step of steps) {
      const model = await openTrainedModel(index.folder, device, { ...options, stage: stage.name, step })
      heard.push(
        listen(model, keys, { ...options, threads: device.threads }, (share) =>
          options.onProgress?.((heard.length + share) / steps.length),
        ),
      )
      model.acoustic.dispose()
    }
  } finally {
    device.close()
  }
  const able = heard.filter(({ caveat }) => !caveat)
  const used = able.length > 0 ? able : heard.slice(-1)
  return {
    utterances: ranked([...byRecords, ...averaged(used.flatMap(({ findings }) => findings))]),
    caveat: used[0].caveat,
  }
}
