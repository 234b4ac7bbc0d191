import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { readNpyMatrix } from '../../electron/engine/formats/npy.ts'
import { latticeworkJson } from '../support/cli.ts'
import { hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'

const scratch = scratchFolders()

describe.skipIf(!hasReferenceData).each(['an130-mcen-b', 'an357-mscg2-b'])('features of %s', (key) => {
  test.each([
    ['fbank', '--kind fbank --bins 40'],
    ['mfcc', '--kind mfcc --no-energy'],
    ['mfcc-energy', '--kind mfcc'],
  ])('%s equals Kaldi’s', (name, flags) => {
    const out = path.join(scratch(), 'out.npy')
    latticeworkJson(['features', referenceFile('an4/audio', `${key}.flac`), out, ...flags.split(' ')])
    const [ours, kaldi] = [out, referenceFile('golden/kaldi', `${key}.${name}.npy`)].map(readNpyMatrix)
    expect([ours.rows, ours.cols]).toEqual([kaldi.rows, kaldi.cols])
    expect(Math.max(...ours.data.map((value, at) => Math.abs(value - kaldi.data[at])))).toBeLessThan(0.001)
  })
})
