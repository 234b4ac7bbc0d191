import fs from 'node:fs'
import path from 'node:path'
import { projectRoot } from './cli.ts'

const folder = process.env.LATTICEWORK_REFERENCE_DATA ?? path.join(projectRoot, '../shared')

/** Conformance tests compare with other toolkits' values and use AN4. Without that data they are skipped. */
export const hasReferenceData = fs.existsSync(path.join(folder, 'golden'))

export function referenceFile(...parts) {
  return path.join(folder, ...parts)
}

/** The keys of the `htk-mmi` recipe. */
export const an4HtkCorpus = {
  features: referenceFile('an4/htk/train.scp'),
  labels: referenceFile('an4/htk/train.mlf'),
  states: referenceFile('an4/htk/state.list'),
  tying: referenceFile('an4/cntk/model.overalltying'),
  transitions: referenceFile('an4/cntk/model.transprob'),
  lattices: referenceFile('an4/cntk/den.lats.toc'),
}
