// What comes with a model: tokens, stored scores, and the parts of a packed one.
import fs from 'node:fs'
import zlib from 'node:zlib'
import { installedFile } from '../../../electron/engine/backend/installation.ts'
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

export const modelSamples = {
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
