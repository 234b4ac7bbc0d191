import type { Device } from '../../backend/device.ts'
import { type Corpus, surveyCorpus } from '../../corpus/corpus.ts'
import { framePinsOf, labelClockOf } from '../../corpus/corrections/pins.ts'
import { openTokenizer, type Tokenizer } from '../../corpus/labels/ctc-targets.ts'
import { readPreparedFeatures } from '../../corpus/prepared/feature-index.ts'
import { openTranscripts } from '../../corpus/transcripts.ts'
import { readJob } from '../../runs/run-folder.ts'
import { subsampled } from '../../schema/frame-clock.ts'
import { stageLogPriors } from '../../stages/class-priors.ts'
import { stageModelOf, usesOwnHmms } from '../../stages/models/stage-model.ts'
import { openStageOfRun } from '../../stages/open-stage.ts'
import type { InspectedStage, LoadedUtterance, LoadRequest, Targets } from './inspected-stage.ts'
import { openRealigner, type Realigner } from './realigner.ts'
import { realignedTargets, storedTargets } from './targets.ts'

/** The corpus is opened as the user gave it, and each utterance's correction is laid over it as it is loaded. */
export async function openTrainedStage(
  folder: string,
  name: string,
  device: Device,
  trustModule?: string,
): Promise<InspectedStage> {
  const job = readJob(folder)
  const stage = await openStageOfRun(folder, name, device, {
    trustModule,
    corpus: { corrections: undefined },
  })
  const { corpus, setup, config, setting } = stage
  const { request, labelStreams } = corpus
  const runStage = { folder, job, stage: config, setup }
  const transcripts = openTranscripts(setup.corpus)
  const spellsTargets = request.needs === 'ctc-transcripts'
  const makesAlignments = usesOwnHmms(job, config)
  let tokenizer: Tokenizer | undefined
  let realign: Realigner | undefined
  let everything: Corpus | undefined

  /** A corpus that has the utterance's features, even if the stage leaves it out. */
  function corpusWith(key: string): Corpus {
    if (corpus.indexOf(key) !== undefined) return corpus
    const prepared = setup.preparedFeatures ? readPreparedFeatures(setup.preparedFeatures) : undefined
    const lists = { ...request.corpus, features: prepared?.features ?? request.corpus.features }
    return (everything ??= surveyCorpus({
      ...request,
      corpus: lists,
      needs: 'nothing',
      wholeUtterances: false,
    }).corpus)
  }

  function spelt(words: readonly string[]): Targets {
    const target = (tokenizer ??= openTokenizer({ ...request, labelStreams }, [])).targetOf(words)
    return 'reason' in target
      ? { supervision: target, words }
      : { supervision: { target }, words: target.words }
  }

  function load({ key, step, correction, isChanged }: LoadRequest): LoadedUtterance {
    const labelClock = labelClockOf(job.reader, corpus.idOf(key))
    const source = corpusWith(key)
    const at = source.indexOf(key)
    const loaded = at === undefined ? undefined : source.loader.load(at)
    const features = loaded && 'features' in loaded ? loaded.features[0] : undefined
    const priors = step === null ? undefined : stage.loadCheckpoint(step).priors
    const model = priors && stageModelOf(runStage, stage.network, priors)
    const heard = features && model?.acoustic.hearKeys(source, [key])[0]

    const units = model?.acoustic.units
    const pins = correction?.boundaries ?? []
    // Alignments that the job made already hold the pins that it was given.
    let targets = storedTargets(corpus, key, makesAlignments ? [] : pins, labelClock)
    const typed = transcripts.wordsOf(key)
    const words = correction?.words ?? typed
    if (spellsTargets && correction?.words) targets = spelt(correction.words)
    else if (units?.kind === 'hmm' && words && model && heard && (isChanged || !targets.segments)) {
      realign ??= openRealigner(runStage, units.hmm)
      const alignment = realign({ model, heard, features, typed: words, pins: framePinsOf(pins, labelClock) })
      targets =
        alignment.status === 'skipped'
          ? { supervision: alignment, words }
          : realignedTargets(targets, alignment, corpus)
    }
    return {
      ...targets,
      typed: typed ?? targets.words,
      features,
      scores: heard?.logits,
      logPriors: priors && ((config) => stageLogPriors(config, priors)),
      labelClock,
      scoreClock: subsampled(labelClock, setting.subsampling),
    }
  }

  const [{ classNames, blank, separator = null, unit }] = setup.outputs
  const tokens =
    blank === undefined
      ? undefined
      : { classNames, blank, separator, unit: unit === 'states' || !unit ? 'phones' : unit }
  return {
    config: config.criterion,
    classes: { names: classNames, tokens, phones: tokens ? undefined : corpus.hmm?.phoneOfSenone },
    setting,
    corpus,
    follows: { words: spellsTargets || makesAlignments, boundaries: !spellsTargets },
    idOf: (key) => corpus.idOf(key),
    load,
    close() {
      everything?.close()
      stage.close()
    },
  }
}
