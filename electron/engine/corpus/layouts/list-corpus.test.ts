import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { listCorpus } from './list-corpus.ts'
import { writeFiles } from '../../formats/speech/testing/recordings.ts'

const scratch = scratchFolders()
const read = (files) => listCorpus(writeFiles(scratch(), files))

test('a Kaldi folder finds recordings in itself and in its parent', () => {
  const root = writeFiles(scratch(), {
    'data/wav.scp': 'a own é.wav\r\nb audio\\b.wav\r\n',
    'data/text': 'a one \u3000two\nb\nc three',
    'data/utt2spk': 'a anna',
    'data/own é.wav': '',
    'audio/b.wav': '',
  })
  expect(listCorpus(path.join(root, 'data'))).toEqual({
    utterances: [
      {
        key: 'a',
        speaker: 'anna',
        recording: 'a',
        file: path.join(root, 'data/own é.wav'),
        words: ['one', 'two'],
      },
      { key: 'b', speaker: 'b', recording: 'b', file: path.join(root, 'audio/b.wav'), words: [] },
    ],
    notes: [],
    skipped: [{ key: 'c', reason: expect.any(String), cause: { kind: 'noRecording', file: 'text' } }],
  })
})

test('segments cut recordings, and a bad one is skipped alone', () => {
  const { utterances, skipped } = read({
    'wav.scp': 'r r.wav',
    segments: 'a r 0.5 1.25\nb r 2 -1\nc q 0 1\nd r 3 3',
  })
  expect(utterances.map(({ key, start, end }) => [key, start, end])).toEqual([
    ['a', 0.5, 1.25],
    ['b', 2, undefined],
  ])
  expect(skipped.map(({ key }) => key)).toEqual(['c', 'd'])
})

test('a plain folder pairs audio with text, and takes subfolders as speakers', () => {
  const { utterances } = read({
    'anna/a.1.WAV': '',
    'anna/a.1.txt': 'one\u00a0\ntwo\n',
    'anna/._a.1.WAV': '',
    'b c.flac': '',
    'b c.LAB': '0 1500000 three\n1500000 3000000 four',
    'd.sph': '',
    'timit.wav': '',
    'timit.TXT': '0 46797 she had',
  })
  expect(utterances.map(({ key, speaker, words }) => [key, speaker, words])).toEqual([
    ['a.1', 'anna/', ['one', 'two']],
    ['b c', 'b c', ['three', 'four']],
    ['d', 'd', undefined],
    ['timit', 'timit', ['she', 'had']],
  ])
})

test('file names that repeat get their folder in the key', () => {
  expect(read({ 'x/1.wav': '', 'y/1.wav': '' }).utterances.map(({ key }) => key)).toEqual(['x/1', 'y/1'])
})

test('a file in place of the folder is told from a wrong path', () => {
  const folder = writeFiles(scratch(), { 'wav.scp': 'a a.wav' })
  expect(() => listCorpus(path.join(folder, 'wav.scp'))).not.toThrow()
  expect(() => listCorpus(path.join(folder, 'absent'))).toThrow(/no such file or folder/)
})

test.each([
  ['a shell pipe', { 'wav.scp': 'a x.wav\nb flac -dc b.flac |' }, /wav.scp:2: .*shell pipe/],
  ['a duplicate key', { 'wav.scp': 'a x.wav\na y.wav' }, /duplicate key "a"/],
  ['lists with no key in common', { 'wav.scp': 'a x.wav', text: 'A1 one' }, /0 of 1 matched.*"a".*"A1"/],
  ['a segment without times', { 'wav.scp': 'r x.wav', segments: 'a r' }, /segments:1: expected a start/],
  ['a folder without recordings', { 'a.txt': 'one' }, /no recording/],
])('%s is refused', (_, files, message) => expect(() => read(files)).toThrow(message))
