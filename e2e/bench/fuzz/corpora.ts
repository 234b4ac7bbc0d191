// The files of a corpus. One is damaged at a time, among clean companions.
import fs from 'node:fs'
import path from 'node:path'
import { readCorrections } from '../../../electron/engine/corpus/corrections/file.ts'
import { listCorpus } from '../../../electron/engine/corpus/layouts/list-corpus.ts'
import { readAlignments } from '../../../electron/engine/formats/alignments.ts'
import { writeFiles } from '../../../electron/engine/formats/speech/testing/recordings.ts'
import { configText } from '../../../electron/engine/formats/testing/samples.ts'
import { bytes } from '../../../electron/engine/formats/testing/files.ts'
import { formatTextGrid, readTextGrid } from '../../../electron/engine/formats/textgrid.ts'
import { formatImportedJob, importCntkConfig } from '../../../electron/engine/import/cntk/job.ts'
import { loadJob } from '../../../electron/engine/jobs/load-job.ts'
import { readLexicon } from '../../../electron/engine/text/lexicon.ts'
import { readWords } from '../../../electron/engine/text/transcript.ts'

const inCorpus = (files, name) => [
  files[name],
  (file) => {
    const folder = path.join(path.dirname(file), 'corpus')
    writeFiles(folder, fs.existsSync(folder) ? {} : files)
    fs.copyFileSync(file, path.join(folder, name))
    return listCorpus(folder).utterances.map(({ words }) => readWords(words ?? []))
  },
]
const beside = (recording, name, text, others = {}) =>
  inCorpus({ [recording]: '', [name]: text, ...others }, name)
const jsonLines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('')

const kaldi = {
  'r.wav': '',
  'wav.scp': 'r r.wav\nq ./r.wav\n',
  segments: 'a r 0 1.5\nb r 1.5 -1 1\nc q 0 1\n',
  text: 'a one\nb “Two,” too [noise]\nc\n',
  utt2spk: 'a x\nb y\nc y\n',
}
const recording = { id: 'r', sources: [{ type: 'file', channels: [0, 1], source: 'r.wav' }], duration: 9 }
const supervision = {
  id: 'a',
  recording_id: 'r',
  start: 0,
  duration: 1,
  channel: 1,
  text: 'one',
  speaker: 's',
}
const lhotse = {
  'r.wav': '',
  'recordings.jsonl': jsonLines(recording),
  'supervisions.jsonl': jsonLines(supervision),
}
const intervals = [{ start: 0.2, end: 0.5, text: 'one two' }]
const grid = formatTextGrid({
  duration: 1,
  tiers: ['Ann', 'Bo - words'].map((name) => ({ name, intervals })),
})

const double = (value) => Buffer.from(Float64Array.of(value).buffer).swap64()
const domain = [double(0), double(1)]
const binaryGrid = bytes(
  ['ooBinaryFile\x08TextGrid', domain, '\x01\0\0\0\x01\x0cIntervalTier\0\x01w', domain],
  ['\0\0\0\x01', domain, '\xff\xff\0\x01\0\xe9'],
)
const copyGrid = (file) => formatTextGrid(readTextGrid(file))
const readLabels = (file) => [...readAlignments(file)]

export const corpusSamples = {
  ...Object.fromEntries(
    ['wav.scp', 'segments', 'text', 'utt2spk'].map((name) => [`Kaldi ${name}`, inCorpus(kaldi, name)]),
  ),
  'typed transcript': beside('a.wav', 'a.txt', '0.0 0.5 “It’s\n0.5 1 well-known, <s> [door slams] 3.5%\n'),
  'TextGrid transcript': beside('a.wav', 'a.TextGrid', grid),
  LibriSpeech: beside('1/2/1-2-0.flac', '1/2/1-2.trans.txt', '1-2-0 ONE\n1-2-1 TWO TOO\n'),
  LibriTTS: beside('1/2/a.wav', '1/2/a.normalized.txt', 'One, two.'),
  VCTK: beside('wav48/p1/p1_1.wav', 'txt/p1/p1_1.txt', 'One, two.', { 'speaker-info.txt': 'ID' }),
  LJSpeech: beside('wavs/a.wav', 'metadata.csv', 'a|"1|one\nb.1|two too|\n'),
  'Common Voice': beside(
    'clips/a.mp3',
    'train.tsv',
    'client_id\tpath\tsentence\nx\ta.mp3\t"One"\ny\tb\ttwo\n',
  ),
  NeMo: beside(
    'r.wav',
    'm.json',
    jsonLines(...[0, 2].map((offset) => ({ audio_filepath: 'r.wav', offset, duration: 1, text: 'one' }))),
  ),
  'Lhotse cuts': beside(
    'r.wav',
    'cuts.jsonl',
    jsonLines({ id: 'x', start: 1, duration: 3, channel: 0, supervisions: [supervision], recording }),
  ),
  'Lhotse recordings': inCorpus(lhotse, 'recordings.jsonl'),
  'Lhotse supervisions': inCorpus(lhotse, 'supervisions.jsonl'),
  'binary TextGrid': [binaryGrid, copyGrid],
  'chronological TextGrid': [
    '"Praat chronological TextGrid text file"\n0 1\n2\n"IntervalTier" "w" 0 1\n"TextTier" "t" 0 1\n1 0 1\n"a"\n2 0.5\n"H"\n',
    copyGrid,
  ],
  'label file': ['0.00 0.15 a\n0.150\t0.400\tb c\n', readLabels],
  'Festival labels': ['separator ;\n#\n0.15 125 a\n0.40 125 b\n', readLabels],
  lexicon: [
    ';;; x\ncat 0.5 k a t sp\ncat(2) [c] k e t # y\nnew york\tn u\ntax\t1\t0.1\t1\t1\tt a k s\n<unk> spn\n',
    (file) => ['act', 'Cat', '4'].map(readLexicon(file).pronounce),
  ],
  corrections: [
    JSON.stringify({ version: 2, utterances: [{ set: 'train', key: 'a', excluded: true, words: ['one'] }] }),
    readCorrections,
  ],
  job: [
    'corpus: &c { train: data, lexicon: l.txt }\nfeatures: { speeds: [0.9, 1] }\nstages:\n  - name: a\n    epochs: 2\n    criterion: { kind: ctc }\n    optimizer: { kind: sgd, rate: 0.1 }\n',
    (file) => loadJob(file),
  ],
  'CNTK import': [configText, (file) => formatImportedJob(importCntkConfig(file))],
}
