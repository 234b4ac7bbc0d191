// An ONNX model that understands the language of tone-speech.ts, in the shape that Hugging Face exports wav2vec 2.0.
import { PbfWriter } from 'pbf'
import { writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { pitches } from './tone-speech.ts'

export const toneTokens = ['<pad>', '|', 'A', 'B', 'C', 'D']
const [kernel, stride] = [400, 320]

/** A protocol buffer from pairs of a field number of onnx.proto and its value, which may be such a list itself. */
function write(pbf, fields) {
  for (const [field, value] of fields) {
    if (typeof value === 'number') pbf.writeVarintField(field, value)
    else if (typeof value === 'string') pbf.writeStringField(field, value)
    else if (value instanceof Float32Array) pbf.writeBytesField(field, new Uint8Array(value.buffer))
    else pbf.writeMessage(field, () => write(pbf, value))
  }
  return pbf
}

const each = (field, values) => values.map((value) => [field, value])
const weights = (name, dims, values) => [
  5,
  [...each(1, dims), [2, 1], [8, name], [9, Float32Array.from(values)]],
]
const port = (field, name, dims) => {
  const shape = dims.map((size) => [1, [[typeof size === 'number' ? 1 : 2, size]]])
  return [
    field,
    [
      [1, name],
      [
        2,
        [
          [
            1,
            [
              [1, 1],
              [2, shape],
            ],
          ],
        ],
      ],
    ],
  ]
}
const node = (operator, inputs, output, lists = {}) => {
  const attributes = Object.entries(lists).map(([name, values]) => [
    5,
    [[1, name], ...each(8, values), [20, 7]],
  ])
  return [1, [...each(1, inputs), [2, output], [4, operator], ...attributes]]
}

/** A letter's logit grows with the energy at its pitch, and silence is heard as the gap between words. */
export function toneModelBytes({ samples = 'samples', extraInput = undefined } = {}) {
  const filters = Object.values(pitches).flatMap((hertz) =>
    [Math.sin, Math.cos].flatMap((wave) =>
      Array.from({ length: kernel }, (_, at) => (2 / kernel) * wave((2 * Math.PI * hertz * at) / 16_000)),
    ),
  )
  const mix = toneTokens.flatMap((_, token) =>
    Array.from({ length: 8 }, (_, filter) => (filter >> 1 === token - 2 ? 12 : 0)),
  )
  const graph = [
    weights('filters', [8, 1, kernel], filters),
    weights('mix', [toneTokens.length, 8, 1], mix),
    weights('bias', [toneTokens.length], [5, 5.1, 0, 0, 0, 0]),
    weights('one', [1, 1, 1], [1]),
    node('Mul', ['input_values', 'one'], 'sound'),
    node('Conv', ['sound', 'filters'], 'parts', { strides: [stride] }),
    node('Mul', ['parts', 'parts'], 'energies'),
    node('Conv', ['energies', 'mix', 'bias'], 'byClass'),
    node('Transpose', ['byClass'], 'logits', { perm: [0, 2, 1] }),
    port(11, 'input_values', [1, samples]),
    ...(extraInput ? [port(11, extraInput, [1, 4])] : []),
    port(12, 'logits', [1, 'frames', toneTokens.length]),
  ]
  return Buffer.from(
    write(new PbfWriter(), [
      [1, 8],
      [7, graph],
      [8, [[2, 17]]],
    ]).finish(),
  )
}

/** Writes model.onnx and vocab.json into `folder`. */
export function writeToneModel(folder) {
  const vocabulary = Object.fromEntries(toneTokens.map((token, id) => [token, id]))
  writeFiles(folder, { 'model.onnx': toneModelBytes(), 'vocab.json': JSON.stringify(vocabulary) })
}
