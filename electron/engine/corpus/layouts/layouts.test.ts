import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { guardOutputs } from '../../formats/io/guard.ts'
import { writeFiles } from '../../formats/speech/testing/recordings.ts'
import { listCorpus } from './list-corpus.ts'
import { writeCorpus } from './write-corpus.ts'

const scratch = scratchFolders()
const jsonLines = (...values) =>
  values.map((value) => `${JSON.stringify(value).replaceAll('":', '": ')}\n`).join('')
const audio = (...names) => Object.fromEntries(names.map((name) => [name, 'sound']))
const recording = (id, source, channels = [0]) => ({ id, sources: [{ type: 'file', channels, source }] })
const supervision = (id, start, text, more) => ({ id, recording_id: 'r', start, duration: 1, text, ...more })

/** Praat's short form. A tier is its name, then an interval's text for each second. */
function textGrid(...tiers) {
  const end = tiers[0].length - 1
  const tierLines = tiers.flatMap(([name, ...texts]) => [
    `"IntervalTier" "${name}" 0 ${end} ${end}`,
    ...texts.map((text, at) => `${at} ${at + 1} "${text}"`),
  ])
  return [
    'File type = "ooTextFile"',
    'Object class = "TextGrid"',
    `0 ${end} <exists> ${tiers.length}`,
    ...tierLines,
    '',
  ].join('\n')
}

/** Three utterances that say "one", "two too" and "three", and their keys. */
const corpora = {
  Kaldi: [
    {
      ...audio('r.wav', 'q.wav'),
      'wav.scp': 'q q.wav\nr r.wav',
      segments: 'a q 0 1\nb r 0 1 0\nc r 0 1 1',
      text: 'a one\nb two too\nc three',
      utt2spk: 'a x\nb y\nc y',
    },
    ['a', 'b', 'c'],
  ],
  plain: [
    {
      ...audio('s/a.wav', 's/b.mp3', 's/c.ogg'),
      's/a.txt': 'one',
      's/b.lab': '0.0 0.5 two\n0.5 1 too',
      's/c.TXT': 'three',
      'README.txt': 'x',
    },
    ['a', 'b', 'c'],
  ],
  LibriSpeech: [
    {
      ...audio('1/2/1-2-0.flac', '1/2/1-2-1.flac', '3/4/3-4-0.opus'),
      '1/2/1-2.trans.txt': '1-2-0 one\n1-2-1 two too',
      '3/4/3-4.trans.txt': '3-4-0 three',
    },
    ['1-2-0', '1-2-1', '3-4-0'],
  ],
  LibriTTS: [
    {
      ...audio('1/2/a.wav', '1/2/b.wav', '1/2/c.wav'),
      '1/2/a.normalized.txt': 'one',
      '1/2/a.original.txt': '1',
      '1/2/b.original.txt': 'two too',
      '1/2/c.normalized.txt': 'three',
      '1/2/1_2.trans.tsv': 'a\t1\tone',
    },
    ['a', 'b', 'c'],
  ],
  VCTK: [
    {
      ...audio(
        'wav48_silence_trimmed/p1/p1_1_mic1.flac',
        'wav48_silence_trimmed/p1/p1_2_mic1.flac',
        'wav48_silence_trimmed/p2/p2_1_mic2.flac',
      ),
      'txt/p1/p1_1.txt': 'one',
      'txt/p1/p1_2.txt': 'two too',
      'txt/p2/p2_1.txt': 'three',
      'speaker-info.txt': 'ID',
    },
    ['p1_1_mic1', 'p1_2_mic1', 'p2_1_mic2'],
  ],
  TextGrid: [
    { ...audio('r.wav'), 'r.TextGrid': textGrid(['Ann', 'one', '', 'two too'], ['Bo', '', 'three', '']) },
    ['r-Ann-1', 'r-Ann-2', 'r-Bo-1'],
  ],
  LJSpeech: [
    {
      ...audio('wavs/a.wav', 'wavs/b.1.wav', 'wavs/c.flac'),
      'metadata.csv': 'a|"1|one\r\nb.1|two too|\r\nc|three',
    },
    ['a', 'b.1', 'c'],
    'metadata.csv',
  ],
  'Common Voice': [
    {
      ...audio('clips/a.mp3', 'clips/b.mp3', 'clips/c.mp3'),
      'train.tsv':
        '\ufeffclient_id\tpath\tsentence\tage\nx\ta.mp3\tone\t\nx\tb.mp3\ttwo too\t\ny\tc\tthree\t\n',
      'clip_durations.tsv': 'clip\tduration',
    },
    ['a', 'b', 'c'],
    'train.tsv',
  ],
  NeMo: [
    {
      ...audio('a.wav', 'r.wav'),
      'm.json': jsonLines(
        { audio_filepath: 'a.wav', duration: 1, text: 'one' },
        { audio_filepath: 'r.wav', offset: 0, duration: 1, text: 'two too' },
        { audio_filepath: 'r.wav', offset: 1.5, duration: 1, text: 'three', lang: 'en' },
      ),
    },
    ['a', 'r', 'r-1.5'],
    'm.json',
  ],
  'Lhotse cuts': [
    {
      ...audio('r.wav'),
      'cuts.jsonl': jsonLines(
        {
          id: 'x',
          start: 1,
          duration: 3,
          supervisions: [supervision('a', 0, 'one'), supervision('b', 1, 'two too')],
          recording: recording('r', 'r.wav'),
        },
        {
          id: 'y',
          start: 5,
          duration: 1,
          supervisions: [supervision('c', 0, 'three')],
          recording: recording('r', 'r.wav'),
        },
      ),
    },
    ['x-a', 'x-b', 'y'],
    'cuts.jsonl',
  ],
  'Lhotse supervisions': [
    {
      ...audio('r.wav'),
      'recordings.jsonl.gz': zlib.gzipSync(jsonLines(recording('r', 'r.wav'))),
      'supervisions.jsonl': jsonLines(
        supervision('a', 0, 'one'),
        supervision('b', 1, 'two too'),
        supervision('c', 2, 'three'),
      ),
    },
    ['a', 'b', 'c'],
    'supervisions.jsonl',
  ],
}

const textsOf = ({ utterances }) => utterances.map(({ words }) => words?.join(' '))
const soundsOf = ({ utterances }) =>
  utterances.map(({ file, start, end, channel }) => [path.basename(file), start, end, channel])

describe.each(Object.entries(corpora))('%s', (_, [files, keys, manifest]) => {
  const edits = new Map([
    [keys[0], null],
    [keys[1], 'mended\twords'],
  ])

  test('is read, and written again with its edits', () => {
    const [data, out] = [writeFiles(scratch(), files), path.join(scratch(), 'clean')]
    const listing = listCorpus(data)
    expect(listing.utterances.map(({ key }) => key)).toEqual(keys)
    expect([textsOf(listing), listing.skipped]).toEqual([['one', 'two too', 'three'], []])

    for (let time = 0; time < 2; time++)
      expect(guardOutputs({ force: true }, () => writeCorpus(data, out, edits))).toEqual({
        kept: 2,
        dropped: 1,
        corrected: 1,
        notes: [],
      })
    const copy = listCorpus(out)
    expect([textsOf(copy), copy.skipped]).toEqual([['mended words', 'three'], []])
    expect(soundsOf(copy)).toEqual(soundsOf(listing).slice(1))
    expect(copy.utterances.every(({ file }) => fs.existsSync(file))).toBe(true)
    expect(() => guardOutputs({ force: true }, () => writeCorpus(data, data, edits))).toThrow(/inputs|twice/)
    expect(listCorpus(data)).toEqual(listing)
  })

  if (!manifest) return
  test('as a manifest gives a manifest whose kept lines are unchanged', () => {
    const data = writeFiles(scratch(), files)
    const out = path.join(data, `clean-${manifest}`)
    writeCorpus(path.join(data, manifest), out, edits)
    expect(textsOf(listCorpus(out))).toEqual(['mended words', 'three'])
    const lastLineOf = (text) => text.replace(/\n$/, '').split('\n').at(-1)
    expect(lastLineOf(fs.readFileSync(out, 'utf8'))).toBe(lastLineOf(files[manifest]))
  })
})

const read = (files, set) => listCorpus(writeFiles(scratch(), files), set)

test('segments keep their times and channels', () => {
  expect(soundsOf(read(corpora.Kaldi[0])).slice(1)).toEqual([
    ['r.wav', 0, 1, 0],
    ['r.wav', 0, 1, 1],
  ])
  expect(soundsOf(read(corpora.NeMo[0]))[2]).toEqual(['r.wav', 1.5, 2.5, undefined])
  expect(soundsOf(read(corpora['Lhotse cuts'][0]))[1]).toEqual(['r.wav', 2, 3, 0])
  const sources = [0, 1].map((channel) => ({ type: 'file', channels: [channel], source: `${channel}.wav` }))
  const sides = read({
    'recordings.jsonl': jsonLines(
      { id: 'r', sources },
      { id: 'p', sources: [{ type: 'command', channels: [0], source: 'sox' }] },
    ),
    'supervisions.jsonl': jsonLines(
      supervision('a', 0, 'one', { channel: 1 }),
      supervision('b', 0, 'two', { recording_id: 'p' }),
    ),
  })
  expect([soundsOf(sides), sides.skipped[0].reason]).toEqual([
    [['1.wav', 0, 1, 0]],
    expect.stringContaining('command'),
  ])
})

test('nothing in a folder vanishes from the count', () => {
  const tree = read({
    ...audio('a.wav', 'a.m4a', 'b.m4a'),
    'a.txt': 'one',
    'lost.txt': 'two',
    'gone.TextGrid': '',
  })
  expect(tree.utterances.map(({ file }) => path.basename(file))).toEqual(['a.wav', 'b.m4a'])
  expect(tree.skipped.map(({ cause }) => cause.file)).toEqual(['lost.txt', 'gone.TextGrid'])
  expect(tree.notes).toEqual([expect.stringContaining('a.m4a')])
  expect(read({ ...corpora.LJSpeech[0], ...audio('wavs/d.wav') }).skipped).toMatchObject([
    { key: 'wavs/d.wav' },
  ])
})

test('transcripts may have a folder of their own, and alignments there are no lost transcripts', () => {
  const listing = read({
    ...audio('sound/a.wav', 'x/b.wav', 'y/c.wav'),
    'words/a.txt': 'one',
    'y/b.txt': 'another speaker’s',
    'aligned/a.TextGrid': textGrid(['words', 'won']),
  })
  expect([textsOf(listing), listing.skipped.map(({ key }) => key)]).toEqual([
    ['one', undefined, undefined],
    ['y/b'],
  ])
})

test('of several manifests, the set’s own is read, or the user is asked', () => {
  const tsv = (name) => `path\tsentence\n${name}.mp3\t${name}`
  const files = Object.fromEntries(
    ['train', 'dev', 'invalidated', 'validated'].map((name) => [`${name}.tsv`, tsv(name)]),
  )
  expect(['train', 'dev', undefined].flatMap((set) => textsOf(read(files, set)))).toEqual([
    'train',
    'dev',
    'validated',
  ])
  expect(() => read({ 'a.tsv': tsv('a'), 'b.tsv': tsv('b') })).toThrow(/several manifests: a.tsv, b.tsv/)
})

test('an alignment’s words are joined into utterances, and its phones are passed over', () => {
  const { utterances, notes } = read({
    ...audio('r.wav'),
    'r.TextGrid': textGrid(
      ['Ann - words', 'one', 'two', 'sil', '', 'three'],
      ['Ann - phones', 'w', 't', '', '', 'th'],
    ),
  })
  expect(utterances.map(({ tier, start, end, words }) => [tier, start, end, words])).toEqual([
    ['Ann', 0, 2.25, ['one', 'two']],
    ['Ann', 3.75, 5.25, ['three']],
  ])
  expect(notes).toEqual([expect.stringContaining('"Ann - phones"')])
})

test.each([
  ['a line that is not JSON', { 'm.jsonl': '{"audio_filepath": "a.wav"}\n{"audio' }, /m.jsonl:2: .*not JSON/],
  [
    'a line with no recording',
    { 'm.jsonl': '{"audio_filepath": "a.wav"}\n{"text": "a"}' },
    /m.jsonl:2: audio_filepath/,
  ],
  ['a repeated line', { 'metadata.csv': 'a|one\na|two' }, /metadata.csv:2: duplicate key "a"/],
  ['supervisions alone', { 's.jsonl': jsonLines(supervision('a', 0, 'one')) }, /no manifest of recordings/],
])('%s is refused', (_, files, message) => expect(() => read(files)).toThrow(message))
