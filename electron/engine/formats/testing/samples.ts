// A small clean file of each format, and a reader that gives everything in it as plain values.
import fs from 'node:fs'
import path from 'node:path'
import { readAlignments } from '../alignments.ts'
import { readArpa } from '../arpa.ts'
import { readCntkConfig } from '../cntk/config.ts'
import { readHmmSet, readTopologies } from '../cntk/hmm-set.ts'
import { readLabelTargets } from '../cntk/label-targets.ts'
import { readSymlist, readToc } from '../cntk/lattice-archive.ts'
import { decodeLatticeRecord } from '../cntk/lattice-record.ts'
import { writeLatticeArchive } from '../cntk/lattice-writer.ts'
import { readStatistics } from '../cntk/statistics.ts'
import { textLabelSequences } from '../cntk/text-labels.ts'
import { readCtm } from '../ctm.ts'
import { encodeHtkFeatures } from '../htk/features.ts'
import { frameClasses, readMlf } from '../htk/mlf.ts'
import { readSlf } from '../htk/slf.ts'
import { withSource } from '../io/bytes.ts'
import { kaldiIntVectors } from '../kaldi/int-vectors.ts'
import { openKaldiLattices } from '../kaldi/lattice.ts'
import { readTransitionModel } from '../kaldi/transition-model.ts'
import { labelListOf, readLabelList } from '../label-list.ts'
import { loadMatrix } from '../matrix-files.ts'
import { requireMatrices } from './matrices.ts'
import { readNpy } from '../npy.ts'
import { readSafetensors } from '../safetensors.ts'
import { readScp } from '../scp.ts'
import { formatTextGrid, readTextGrid } from '../textgrid.ts'
import { readTranscripts } from '../transcripts.ts'
import { bytes, float32, int32, int64, matrixOf, npyFile, uint16 } from './files.ts'
import * as kaldi from './kaldi-bytes.ts'

export const slfText = `VERSION=1.0
lmscale=12.00 wdpenalty=-1.00
N=4 L=4
I=0 t=0.00 W=!NULL
I=1 t=0.04 W=café
I=2 t=0.04 W=B
I=3 t=0.06 W=</s>
J=0 S=0 E=1 a=-10.00 l=-1.000 d=:a,0.04:sp,0.00:
J=1 S=0 E=2 a=-12.00 l=-2.000 d=:b,0.03:sp,0.01:
J=2 S=1 E=3 a=-5.00 l=0.000 d=:sil,0.02:
J=3 S=2 E=3 a=-5.00 l=0.000 d=:sil,0.02:
`

export const mlfText = `#!MLF!#
"*/café.lab"
0 200000 a_s2 -1.5 a -3 ÉTÉ
200000 300000 a_s3 -1.5
300000 500000 sil_s2 0 sil 0 </s>
.
"dir.x/u.2.lab"
0 100000 sil_s2
.
`

export const configText = `Data = "données" # a comment
command = speech
speech = [
  action = train
  SimpleNetworkBuilder = [ layerSizes = 39:64*2:10; applyMeanVarNorm = true ]
  SGD = [ maxEpochs = 3; minibatchSize = 256:1024; learningRatesPerMB = 0.8:3.2*2:0.08 ]
  reader = [
    features = [ dim = 39; scpFile = $Data$/train.scp ]
    labels = [ mlfFile = "$Data$/train.mlf"; labelDim = 10 ]
  ]
]
`

const states = labelListOf(['a_s2', 'a_s3', 'sil_s2'])
const transitionsText = 'T1 1 1 0 0.5 0.5\nTsp 1 0.5 0.5 0.5 0.5\n'
const withoutLines = (key, value) => (key === 'line' || key === 'file' ? undefined : value)
const plain = (value) => JSON.parse(JSON.stringify(value, withoutLines))
const readMatrices = (file) => requireMatrices(file).map((entry, index) => [index, loadMatrix(entry)])
const readLattices = (file) => openKaldiLattices(file).map(({ key, load }) => [key, load()])
const readVectors = (file) => [...kaldiIntVectors(file)]

function readTying(tying) {
  const files = { tying, states: `${tying}.states`, transitions: `${tying}.transitions` }
  fs.writeFileSync(files.states, states.names.join('\n'))
  fs.writeFileSync(files.transitions, transitionsText)
  return readHmmSet(files)
}

function readConfig(file) {
  const valuesOf = (block) =>
    block.items.map((item) => [
      item.path,
      item.written.text.startsWith('[') ? valuesOf(item.block()) : item.list(),
    ])
  return valuesOf(readCntkConfig(file))
}

const grid = {
  duration: 1,
  tiers: [{ name: 'words', intervals: [{ start: 0.25, end: 0.5, text: '"café"' }] }],
}

/** [content, reader, the format that detection gives]. */
export const textSamples = {
  'HTK list': [
    'café.mfc=.../a.htk[0,9]\ndir/u.mfc=.../a.htk[10,12]\n',
    (file) => plain(readScp(file)),
    'htk-scp',
  ],
  'Kaldi list': ['café .../a.ark:5\nu .../a.ark:90[1:2,0:3]\n', (file) => plain(readScp(file)), 'kaldi-scp'],
  MLF: [mlfText, (file) => readMlf(file).map((entry) => [plain(entry), frameClasses(entry, states)]), 'mlf'],
  'MLF as tiers': [mlfText, (file) => [...readAlignments(file)], 'mlf'],
  'label list': ['sil\né\nb\n', readLabelList, 'label-list'],
  'symbol table': ['<eps> 0\né 2\nb 1\n', readLabelList, 'label-list'],
  transcripts: ['u1 UN CAFÉ\nu2\nu3 ΔΥΟ\n', (file) => plain(readTranscripts(file)), 'text'],
  SLF: [slfText, readSlf, 'slf'],
  toc: ['café=den.lats[0]\nu=[144]\n', readToc, 'cntk-toc'],
  symlist: ['é\nb\nc b\n', readSymlist, 'text'],
  transitions: [transitionsText, readTopologies, 'cntk-transitions'],
  tying: ['é T1 a_s2\nb T1 a_s2\nsp Tsp sil_s2\n', readTying, 'text'],
  ARPA: [
    'Made by hand.\n\\data\\\nngram 1=2\nngram 2=1\n\\1-grams:\n-1 <s> -0.5\n-2 é\n\\2-grams:\n-3 <s> é\n\\end\\\n',
    readArpa,
    'arpa',
  ],
  CTM: [';; a comment\nu 1 0.00 0.30 CAFÉ 0.9\nu 1 0.30 0.12 B\n', readCtm, 'ctm'],
  TextGrid: [formatTextGrid(grid), readTextGrid, 'textgrid'],
  statistics: ['0.5\n-1e-3\n2\n', readStatistics, 'numbers'],
  'label targets': ['a_s2 01\na_s3 10\nsil_s2 11\n', (file) => readLabelTargets(file, states), undefined],
  'labels as text': [
    '0 |l 5:2\n0 |l 5:1\n1 |l 7:2\n',
    (file) => [...textLabelSequences(file)],
    'cntk-text-labels',
  ],
  config: [configText, readConfig, 'cntk-config'],
  'Kaldi text matrices': ['é  [\n  1 2\n  3 4 ]\nv  [ 5 6 ]\n', readMatrices, 'kaldi-matrices'],
  'Kaldi text alignments': ['é 2 4 3 3\nv 1 1\n', readVectors, 'kaldi-int-vectors'],
  'Kaldi text lattices': [
    `é ${kaldi.compactLatticeText}v ${kaldi.plainLatticeText}`,
    readLattices,
    'kaldi-lattices',
  ],
  'Kaldi text model': [kaldi.chainModelText, readTransitionModel, 'kaldi-model'],
}

/** One arc of unit 1 for 3 frames, with a = -5 and l = -2. */
export const versionOneLattice = bytes(
  ['LAT ', int32(1, 2, 1), float32(1, 0), Buffer.from(Float64Array.of(0.01).buffer), int32(3, 1 << 31)],
  ['NODE', int32(2), uint16(0, 3), 'EDGE', int32(1), int64(1 << 20), float32(-5, -2)],
  ['ALIG', int32(1, 1 | (3 << 19)), 'END '],
)

function versionTwoLattice(folder) {
  const [slf, archive] = ['sample.lat', 'sample.lats'].map((name) => path.join(folder, name))
  fs.writeFileSync(slf, slfText)
  writeLatticeArchive(archive, [['u', readSlf(slf)]])
  return fs.readFileSync(archive)
}

export const readRecord = (file) =>
  withSource(file, (source) => decodeLatticeRecord(source, 0, ['sp', 'a', 'b', 'sil']))
const tensorHeader = '{"__metadata__":{"a":"b"},"w":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}}'
const features = matrixOf([
  [1, 2],
  [3, 5],
  [-1, 0],
])

/** Like `textSamples`. The content may be a function of a scratch folder. */
export const binarySamples = {
  HTK: [encodeHtkFeatures(features), readMatrices, 'htk'],
  'compressed HTK': [
    encodeHtkFeatures(features, { compressed: true, byteOrder: 'little' }),
    readMatrices,
    'htk',
  ],
  npy: [
    npyFile('<f4', '2, 2', float32(1, 2, 3, 4), 'True'),
    (file) => [readNpy(file), readMatrices(file)],
    'npy',
  ],
  'Kaldi matrix': [kaldi.kaldiMatrices.cm, readMatrices, 'kaldi-matrix'],
  'Kaldi matrices': [kaldi.mixedArchive, readMatrices, 'kaldi-matrices'],
  'Kaldi alignments': [bytes('u \0B', kaldi.sized(3, 2, 4, 3)), readVectors, 'kaldi-int-vectors'],
  'Kaldi lattices': [
    bytes('u ', kaldi.compactLattice, 'v ', kaldi.plainLattice),
    readLattices,
    'kaldi-lattices',
  ],
  'Kaldi model': [kaldi.chainModel, readTransitionModel, 'kaldi-model'],
  'CNTK version 1': [versionOneLattice, readRecord, 'cntk-lattices'],
  'CNTK version 2': [versionTwoLattice, readRecord, 'cntk-lattices'],
  safetensors: [
    bytes(int64(tensorHeader.length), tensorHeader, float32(1, 2)),
    readSafetensors,
    'safetensors',
  ],
}

export const contentOf = (content, folder) =>
  Buffer.from(typeof content === 'function' ? content(folder) : content)
