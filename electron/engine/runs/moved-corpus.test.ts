import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { writeFiles } from '../formats/speech/testing/recordings.ts'
import { locatorOf, recordMove } from './moved-corpus.ts'

const newFolder = scratchFolders()

function movedCorpus() {
  const [run, disk] = [newFolder(), newFolder()]
  writeFiles(disk, { 'old/corpus/train/s/u.wav': '', 'old/corpus/lexicon.txt': '', 'old/stays.txt': '' })
  fs.renameSync(path.join(disk, 'old/corpus'), path.join(disk, 'renamed'))
  return { run, at: (name) => path.join(disk, name) }
}

test.each(['renamed', 'renamed/train', 'renamed/train/s'])(
  'choosing %s finds all that moved, and only that',
  (chosen) => {
    const { run, at } = movedCorpus()
    recordMove(run, at('old/corpus/train/s/u.wav'), at(chosen))
    const names = [
      'old/corpus/train/s/u.wav',
      'old/corpus/lexicon.txt',
      'old/stays.txt',
      'old/corpus/never.txt',
    ]
    expect(names.map(at).map(locatorOf(run))).toEqual(
      ['renamed/train/s/u.wav', 'renamed/lexicon.txt', ...names.slice(2)].map(at),
    )
  },
)

test('a folder without the file is refused', () => {
  const { run, at } = movedCorpus()
  expect(() => recordMove(run, at('old/corpus/lexicon.txt'), at('old'))).toThrow(/has no lexicon.txt/)
})
