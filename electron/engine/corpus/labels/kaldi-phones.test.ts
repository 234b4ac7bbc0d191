import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { chainModelText } from '../../formats/testing/kaldi-bytes.ts'
import { open, writeFeatures, writeLines } from '../testing/corpus-files.ts'

const newFolder = scratchFolders()

test('a Kaldi alignment’s phones have the names that the model’s states have', () => {
  const folder = newFolder()
  writeLines(folder, 'phones.txt', ['<eps> 0', 'aa_B 1', 'b_E 2'])
  const corpus = open({
    features: writeFeatures(folder, [2]),
    labels: writeLines(folder, 'ali.ark', ['u0 1 1']),
    kaldiModel: writeLines(folder, 'final.mdl', [chainModelText]),
  })
  const { reference, segments } = corpus.load('u0')
  expect([segments.phones[0].name, corpus.hmm.phoneOfSenone[reference[0]]]).toEqual(['aa', 'aa'])
})
