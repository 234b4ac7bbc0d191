import { z } from 'zod'
import { pathField } from './fields.ts'

const layers = z.int().min(1).max(200)
const width = z.int().min(1).max(16384)
const subsampling = z.int().min(1).max(16)
const dropout = z.number().min(0).lt(1)
const dropoutHelp = 'Share of hidden units zeroed in training'
const fullRate = z
  .boolean()
  .default(false)
  .describe(
    'Subsample only the hidden layers: the output layer scores every input frame, which suits three-state HMMs',
  )

const context = z
  .int()
  .min(0)
  .max(100)
  .default(2)
  .describe('Further input frames that the first layer sees on each side')

const recurrentKeys = {
  layers: layers.default(3).describe('Recurrent layers'),
  width: width.default(256).describe('Cells in a layer, in each direction'),
  subsampling: subsampling.default(1).describe('Input frames stacked into one hidden frame'),
  fullRate,
  dropout: dropout.default(0).describe(dropoutHelp),
}

export const ModelConfig = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('dnn').describe('Feed-forward layers on each frame alone'),
    layers: layers.default(3).describe('Hidden layers'),
    width: width.default(512).describe('Units in a hidden layer'),
    activation: z.enum(['sigmoid', 'tanh', 'relu']).default('relu').describe('Hidden non-linearity'),
    dropout: dropout.default(0).describe(dropoutHelp),
  }),
  z.strictObject({
    kind: z.literal('tdnn').describe('Time-delay layers, each over a few neighbouring frames'),
    layers: layers.default(5).describe('Hidden layers'),
    width: width.default(256).describe('Units in a hidden layer'),
    offsets: z
      .array(z.array(z.int().min(-1000).max(1000)).min(1))
      .min(1)
      .default([
        [-2, -1, 0, 1, 2],
        [-1, 0, 1],
      ])
      .describe(
        "The frames that each layer sees, at its input's frame rate; the last list holds for later layers",
      ),
    dilations: z
      .array(z.int().min(1).max(1000))
      .min(1)
      .default([1])
      .describe("Multiplies each layer's offsets; the last holds for later layers"),
    subsampling: subsampling.default(1).describe('Input frames to a hidden frame; the first layer does it'),
    fullRate,
    layerNorm: z.boolean().default(true).describe('Normalise each hidden frame'),
    residual: z
      .boolean()
      .default(true)
      .describe("Add a layer's input to its output, from the second layer on"),
    dropout: dropout.default(0).describe(dropoutHelp),
  }),
  z.strictObject({
    kind: z
      .literal('tdnnf')
      .describe('Time-delay layers, each factored through a semi-orthogonal bottleneck'),
    layers: layers.default(9).describe('Factored layers'),
    width: width.default(512).describe('Units in a hidden layer'),
    bottleneck: width.default(96).describe('Units between a layer’s two factors'),
    dilations: z
      .array(z.int().min(0).max(1000))
      .min(1)
      .default([1])
      .describe('How many hidden frames each layer looks to either side; the last holds for later layers'),
    subsampling: subsampling.default(3).describe('Input frames stacked into one hidden frame'),
    context,
    fullRate,
    normalization: z
      .enum(['batch', 'layer'])
      .default('batch')
      .describe('Normalise each unit over the minibatch, or each frame over its units'),
    bypass: z
      .number()
      .min(0)
      .max(1)
      .default(0.66)
      .describe('Share of a layer’s input that is added to its output'),
    dropout: dropout.default(0).describe(dropoutHelp),
  }),
  z
    .strictObject({
      kind: z.literal('conformer').describe('Blocks of self-attention, convolution and feed-forward layers'),
      layers: layers.default(6).describe('Blocks'),
      width: width.default(144).describe('Units between the modules of a block'),
      heads: z
        .int()
        .min(1)
        .max(128)
        .default(4)
        .describe('Attention heads; each takes an equal part of the width'),
      expansion: z
        .int()
        .min(1)
        .max(16)
        .default(4)
        .describe('A feed-forward layer is this many times the width'),
      reach: z
        .int()
        .min(0)
        .max(100)
        .default(7)
        .describe('Hidden frames that a convolution sees to either side'),
      subsampling: subsampling.default(4).describe('Input frames stacked into one hidden frame'),
      context,
      fullRate,
      dropout: dropout.default(0.1).describe(dropoutHelp),
    })
    .refine(({ width, heads }) => width % heads === 0 && width / heads <= 128, {
      path: ['heads'],
      message: 'The heads must cut the width into equal parts of at most 128 units',
    }),
  z.strictObject({
    kind: z.literal('lstm').describe('LSTM layers that run forwards in time'),
    ...recurrentKeys,
  }),
  z.strictObject({ kind: z.literal('blstm').describe('Bidirectional LSTM layers'), ...recurrentKeys }),
  z.strictObject({
    kind: z.literal('module').describe('A model of your own, as a JavaScript module'),
    path: pathField('file', 'The ES module. It is code, and runs only when you also say that you trust it'),
    options: z.record(z.string(), z.json()).default({}).describe('Handed to the module as they are'),
  }),
])
export type ModelConfig = z.output<typeof ModelConfig>
export type ModelOfKind<Kind extends ModelConfig['kind']> = Extract<ModelConfig, { kind: Kind }>
/** A model as a user writes it. */
export type ModelConfigInput = z.input<typeof ModelConfig>

/** Input frames to an output frame, as far as the settings tell: a module's is known only once it is built. */
export function outputSubsampling(config: ModelConfig): number {
  return 'subsampling' in config && !config.fullRate ? config.subsampling : 1
}
