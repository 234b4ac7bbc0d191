// What comes with a model: tokens, stored scores, and the parts of a packed one.
import fs from 'node:fs'
import zlib from 'node:zlib'
import { Network } from '../../../electron/engine/acoustic/network.ts'
import { openDevice } from '../../../electron/engine/backend/device.ts'
import { readAcceptor } from '../../../electron/engine/formats/openfst/text.ts'
import { writeSafetensors } from '../../../electron/engine/formats/safetensors.ts'
import { parseHmmModel } from '../../../electron/engine/hmm/files.ts'
import { monophones } from '../../../electron/engine/hmm/topologies.ts'
import { buildModel } from '../../../electron/engine/networks/model.ts'
import { ModelConfig } from '../../../electron/engine/schema/job/model.ts'
import { openPackedModel } from '../../../electron/engine/stages/models/packed-model.ts'
import { installedFile } from '../../../electron/engine/formats/io/installation.ts'
import { loadMatrix, openMatrices } from '../../../electron/engine/formats/matrix-files.ts'
import { sentencePieceBytes } from '../../../electron/engine/formats/testing/sentencepiece.ts'
import { readTokenList } from '../../../electron/engine/formats/tokens/token-list.ts'
import { lexiconOf } from '../../../electron/engine/text/lexicon.ts'
import { packLexicon, unpackLexicon } from '../../../electron/engine/text/packed-lexicon.ts'

const npz = (name) => [
  () => fs.readFileSync(installedFile(`electron/engine/formats/testing/${name}.npz`)),
  (file) => openMatrices(file).entries.map((entry) => loadMatrix(entry)),
]
const lexicon = lexiconOf(['cat', 'tact', 'at'].map((word) => [word, [...word]]))

const hmms = monophones(['sil', 'a'])
const { classNames } = hmms
const description = {
  model: { kind: 'tdnn', layers: 1, width: 2, offsets: [[-1, 0, 1]], dilations: [1], subsampling: 1 },
  inputs: [{ name: 'features', dim: 3, context: [0, 0] }],
  outputs: [{ name: 'labels', classes: classNames.length, classNames }],
  features: { bins: 3 },
  hmm: JSON.stringify(hmms.data),
  decoding: {},
  startWeights: { lmWeight: 1, wordPenalty: 0, priorScale: 1 },
}
let device, weights

/** The file holds the description, which is packed here with weights that fit the clean one. */
async function openDescribed(file) {
  device ??= openDevice({ device: 'cpu', threads: 1 })
  if (!weights) {
    const model = await buildModel(ModelConfig.parse(description.model), {
      ...description,
      precision: 'float32',
    })
    weights = new Network(device, model).tensors()
  }
  const packed = zlib.gzipSync(fs.readFileSync(file)).toString('base64')
  writeSafetensors(`${file}.lwm`, {
    tensors: weights,
    metadata: { format: 'latticework-model-1', description: packed },
  })
  const { acoustic } = await openPackedModel(`${file}.lwm`, device)
  acoustic.network.dispose()
}

export const modelSamples = {
  'packed model': [JSON.stringify(description), openDescribed],
  'OpenFst acceptor': ['0 1 1 0.5\n1 1 2\n1 7 3 Infinity\n7 0.25\n1\n', (file) => readAcceptor(file, 3)],
  HMMs: [JSON.stringify(hmms.data), (file) => parseHmmModel(fs.readFileSync(file, 'utf8'), file)],
  'token list': ['<blk> 0\n▁a 1\nb 2\n#0 3\n', readTokenList],
  'token vocabulary': ['{"<pad>": 0, "|": 1, "A": 2, "é": 3}', readTokenList],
  SentencePiece: [sentencePieceBytes({ '<unk>': 0, '▁a': -1, b: -2, '<0xC3>': -3 }), readTokenList],
  'stored npz': npz('stored'),
  'deflated npz': npz('deflated'),
  // Damage goes inside the gzip, whose checksum would stop all of it.
  'packed lexicon': [
    () => zlib.gunzipSync(packLexicon(lexicon)),
    (file) => ['act', 'cat'].map(unpackLexicon(zlib.gzipSync(fs.readFileSync(file)), file).pronounce),
  ],
}
