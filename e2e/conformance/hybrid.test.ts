import path from 'node:path'
import { expect, test } from 'vitest'
import { an4Settings, medianWordStartError } from '../support/an4-hybrid.js'
import { latticeworkJson } from '../support/cli.ts'
import { hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'

const scratch = scratchFolders()
const cutDown = [
  'features.speeds=[1]',
  'model.layers=3',
  'model.width=128',
  'stages.*.minibatch.frames=900',
  'epochs=1',
  'stages.flat-start.epochs=2',
  // With only two, the error rate is anywhere from 15 to 26%, by the seed.
  'stages.cross-entropy.epochs=4',
  'features.specAugment=null',
  'model.dropout=0',
  'threads=1',
  'hmm.latticeBeam=5',
  'decoding={beam: 8, wordPenalty: 0, priorScale: 0.75}',
]

test.skipIf(!hasReferenceData)(
  'a cut-down hybrid recipe recognises and aligns AN4',
  { timeout: 600_000 },
  () => {
    const [an4, run, out] = [referenceFile('an4'), scratch(), scratch()]
    const { stages } = latticeworkJson([
      'train',
      'hybrid',
      '--out',
      run,
      '--set',
      ...an4Settings(an4),
      ...cutDown,
    ])
    expect(stages.flatMap(({ epochs }) => epochs.map(({ frames, skipped }) => [frames, skipped]))).toEqual(
      Array(7).fill([219_764, 0]),
    )

    const dev = ['--data', path.join(an4, 'dev')]
    const decoded = latticeworkJson(['decode', run, ...dev])
    expect(decoded.words).toBe(738)
    expect(decoded.errors).toBe(Math.min(...stages.map((stage) => stage.dev.errors)))
    expect(decoded.wer).toBeLessThan(16)

    latticeworkJson(['align', run, ...dev, '--out', out, '--format', 'ctm'])
    const { words, medianMs } = medianWordStartError(an4, path.join(out, 'alignment.ctm'))
    expect(words).toBe(738)
    expect(medianMs).toBeLessThanOrEqual(30)
  },
)
