// The built-in recipes, cut down until a run takes a moment.
import path from 'node:path'
import { writeLatticeCorpus } from '../../../../e2e/support/lattice-corpus.ts'
import { toneLexicon, writeToneFolder } from '../../../../e2e/support/tone-speech.ts'
import { writeFiles } from '../../formats/speech/testing/recordings.ts'
import { loadJob, resolveJob } from '../load-job.ts'

const onOneCore = ['device=cpu', 'threads=1']

/** Cross entropy on shuffled frames, then MMI. Its corpus is written into `folder`. */
export function smallLatticeJob(folder, ...settings) {
  const corpus = writeLatticeCorpus(folder)
  const small = ['model.width=16', 'model.layers=1', 'epochs=2']
  return loadJob('htk-mmi', [...corpus.settings, ...onOneCore, ...small, ...settings])
}

/** From recordings: a flat start, then lattices and MMI, with held-out data. */
export function smallHybridJob(folder) {
  const at = (name) => path.join(folder, name)
  writeToneFolder(at('train'), 12, 1)
  writeToneFolder(at('dev'), 2, 2)
  writeFiles(folder, { 'lexicon.txt': toneLexicon })
  const job = loadJob('hybrid', [
    ...[`train=${at('train')}`, `dev=${at('dev')}`, `lexicon=${at('lexicon.txt')}`, ...onOneCore],
    ...[
      'features.speeds=[1]',
      'model.layers=1',
      'model.width=16',
      'epochs=1',
      'stages.*.minibatch.frames=200',
    ],
  ])
  return resolveJob({ ...job, stages: [job.stages[0], job.stages.at(-1)] })
}
