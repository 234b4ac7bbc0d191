import { requireHmm } from '../../corpus/lattices/source.ts'
import { logPriorsFor } from '../../criteria/stage-criterion.ts'
import { openStoredRun } from '../scores/stored-run.ts'
import type { InspectedStage } from './inspected-stage.ts'

/** A run that holds another toolkit's scores in place of a model. */
export function openStoredStage(folder: string): InspectedStage {
  const run = openStoredRun(folder)
  const { criterion, classNames, blank, clock, corpus, priors } = run
  const bareLabels =
    blank === undefined ? undefined : ({ classNames, blank, separator: null, unit: 'phones' } as const)
  return {
    config: criterion,
    classes: { names: classNames, tokens: run.tokens ?? bareLabels, phones: corpus?.hmm?.phoneOfSenone },
    setting: { subsampling: 1, blank, hmm: () => corpus?.hmm ?? requireHmm({}) },
    corpus,
    follows: { words: run.tokens !== undefined, boundaries: false },
    idOf(key) {
      const audio = run.audioOf(key)
      return { set: 'train', key, speed: 1, sound: audio && { ...audio, recording: key } }
    },
    load({ key, step, correction }) {
      const { notes, ...stored } = run.load(key, { step: step ?? undefined, words: correction?.words })
      return {
        ...stored,
        logPriors: priors && ((config) => logPriorsFor(config, priors)),
        labelClock: clock,
        scoreClock: clock,
        warnings: notes,
      }
    },
    close: () => run.close(),
  }
}
