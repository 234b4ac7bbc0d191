// Opens a run that has stored scores in place of a model.
import fs from 'node:fs'
import path from 'node:path'
import { readJob, readManifest } from '../../runs/run-folder.ts'
import { readStoredScores } from '../../runs/stored-scores.ts'
import { factsOf } from '../../schema/job/criterion.ts'
import { openCtcTargets } from './ctc-dumps.ts'
import { openDumpedSource } from './dumped-source.ts'
import { Dumps } from './dumps.ts'
import { audioFinder } from './recordings.ts'
import type { StoredSource } from './stored-source.ts'
import { openLoggedSource } from './logged-source.ts'

/** For a folder that `score` made, or a training loop's log. */
export function openStoredRun(folder: string): StoredSource {
  if (readManifest(folder).kind === 'log') return openLoggedSource(folder)
  const {
    corpus: written,
    stages: [{ criterion }],
  } = readJob(folder)
  // What the folder itself holds is named relative to it.
  const [features, tokens] = [written.features, written.tokens].map(
    (file) => file && path.resolve(folder, file),
  )
  const corpus = { ...written, features, tokens }
  const stored = readStoredScores(folder)
  const dumps = new Dumps(features ?? '', stored.values)
  const targets = factsOf(criterion).classes === 'tokens' ? openCtcTargets(dumps, corpus, stored) : undefined
  const blank = 'blank' in criterion ? criterion.blank : undefined
  return openDumpedSource({
    dumps,
    corpus,
    criterion,
    graphs: stored.graphs,
    ctc: targets?.withBlank(blank ?? targets.presumedBlank ?? dumps.classes - 1),
    // The scores can be shown without their recordings.
    audioOf: audioFinder(
      stored.audio && fs.existsSync(stored.audio) ? stored.audio : undefined,
      dumps.listed,
    ),
    frameSeconds: stored.frameSeconds,
    warnings: stored.warnings,
  })
}
