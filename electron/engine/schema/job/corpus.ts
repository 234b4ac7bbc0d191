import { z } from 'zod'
import { isEncoding, timeUnits } from '../text-forms.ts'
import { pathField } from './fields.ts'
import { contextField, inputDimField } from './reader.ts'

const streamName = z.string().regex(/^[a-z][\w-]*$/i, 'Start with a letter; use letters, digits, - and _')

/** Where one feature stream comes from. */
const featureKeys = {
  features: pathField('file', 'Feature list (HTK or Kaldi SCP) or Kaldi archive').optional(),
  featurePrefix: pathField('folder', 'Joined in front of every path in the feature list').optional(),
  devFeatures: pathField('file', 'Held-out features, in the same form').optional(),
  mean: pathField('file', 'Feature means, one a line (default: computed from the corpus)').optional(),
  inverseDeviation: pathField(
    'file',
    'Inverse standard deviations, one a line (default: computed from the corpus)',
  ).optional(),
}

/** Where one label stream comes from. */
const labelKeys = {
  labels: pathField('file', 'Frame labels: an MLF, or Kaldi alignments with kaldiModel').optional(),
  labelFiles: pathField('file', 'In place of labels: a list of such files, one path a line').optional(),
  devLabels: pathField('file', 'Frame labels of the held-out features').optional(),
  states: pathField('file', 'Label list: one class name a line').optional(),
  classes: z
    .int()
    .min(1)
    .max(2 ** 24)
    .optional()
    .describe('Number of classes (default: the label list’s length, or the highest id and one)'),
  labelTargets: pathField('file', 'A target vector for each class: its name, then 0s and 1s').optional(),
  priors: pathField('file', 'Class priors, one a line (default: counted from the labels)').optional(),
}

export const ExtraInputConfig = z.strictObject({
  name: streamName.describe('Names the model input'),
  ...featureKeys,
  features: featureKeys.features.unwrap(),
  context: contextField,
  dim: inputDimField,
  pairByLine: z
    .boolean()
    .optional()
    .describe('If no key matches the main list’s, pair the two lists line by line'),
  expandToUtterance: z
    .boolean()
    .default(false)
    .describe('Each entry is one frame, such as an i-vector, repeated for the whole utterance'),
})
export type ExtraInputConfig = z.output<typeof ExtraInputConfig>

export const ExtraLabelsConfig = z.strictObject({
  name: streamName.describe('Names the model output'),
  ...labelKeys,
  weight: z.number().min(0).default(1).describe('Multiplies this task’s cross entropy'),
})
export type ExtraLabelsConfig = z.output<typeof ExtraLabelsConfig>

export const targetUnits = ['characters', 'pieces', 'phones', 'words'] as const
export type TargetUnit = (typeof targetUnits)[number]

export const CorpusConfig = z.strictObject({
  ...featureKeys,
  ...labelKeys,
  tying: pathField('file', 'HMM units: unit, topology and senones on each line').optional(),
  transitions: pathField('file', 'HMM transition probabilities: one topology a line').optional(),
  lattices: pathField(
    'file-or-folder',
    'Denominator lattices: a CNTK toc, a folder of SLF, or a Kaldi archive',
  ).optional(),
  latticePrefix: pathField('folder', 'Joined in front of every archive path in the toc').optional(),
  devLattices: pathField('file-or-folder', 'Lattices of the held-out features').optional(),
  kaldiModel: pathField('file', 'Kaldi transition model (final.mdl)').optional(),
  kaldiPhones: pathField(
    'file',
    'Names of Kaldi’s phones (default: phones.txt beside kaldiModel)',
  ).optional(),
  kaldiWords: pathField(
    'file',
    'Names of Kaldi’s words (default: words.txt beside the lattices or kaldiModel)',
  ).optional(),
  silencePhones: z
    .array(z.int().min(1))
    .optional()
    .describe('Kaldi phone ids that boosting and sMBR count as silence'),
  unigram: pathField('file', 'ARPA word list; with it, every MLF entry must mark its words').optional(),
  transcripts: pathField('file', 'Transcripts for CTC: Kaldi text, or a word MLF').optional(),
  devTranscripts: pathField('file', 'Transcripts of the held-out features').optional(),
  tokens: pathField(
    'file',
    'CTC tokens: a list, a vocab.json or a SentencePiece model (default: the tokens of the transcripts)',
  ).optional(),
  targetUnit: z
    .enum(targetUnits)
    .optional()
    .describe(
      'What a CTC token is (default: phones with a lexicon, word pieces or words if tokens lists them, or characters)',
    ),
  wordSeparator: z
    .string()
    .regex(/^\S+$/, 'Use a token with no spaces')
    .optional()
    .describe('Token between the words of a CTC target (default: | for characters, otherwise none)'),
  train: pathField('file-or-folder', 'Recordings and transcripts: a corpus’s folder or manifest').optional(),
  dev: pathField('file-or-folder', 'Held-out recordings, in the same form').optional(),
  allowOverlap: z
    .boolean()
    .optional()
    .describe('Train on utterances that are also held out (default: leave them out)'),
  verbatim: z
    .boolean()
    .optional()
    .describe(
      'CTC targets keep capitals and punctuation, and a word that the lexicon lacks skips its utterance',
    ),
  lexicon: pathField('file', 'Pronunciations: a word and its phones on each line').optional(),
  lm: pathField('file', 'ARPA language model, for decoding').optional(),
  corrections: pathField(
    'file',
    'A run’s corrections.json: exclusions, transcripts and boundaries',
  ).optional(),
  encoding: z
    .string()
    .refine(isEncoding, 'Use a name such as latin1, windows-1251, shift_jis or gb18030')
    .optional()
    .describe('Encoding of the corpus’s text files that have no byte order mark (default: utf-8)'),
  labelTimeUnit: z
    .enum(timeUnits)
    .exclude(['samples'])
    .optional()
    .describe('What the times of the label MLFs count (default: told from each file)'),
  extraInputs: z.array(ExtraInputConfig).optional().describe('More feature streams, such as i-vectors'),
  extraLabels: z.array(ExtraLabelsConfig).optional().describe('More label streams, for multi-task training'),
})
export type CorpusConfig = z.output<typeof CorpusConfig>

/** An utterance that cannot be trained on. */
export const CorpusProblem = z.object({
  key: z.string(),
  frames: z.int().optional(),
  reason: z.string(),
  /** The stages that skip it for this reason. */
  stages: z.array(z.string()),
})
export type CorpusProblem = z.output<typeof CorpusProblem>

/** What reading a job's whole corpus found. */
export const CorpusCheck = z.object({
  /** Utterances listed, usable or not. Copies at other speeds count only among the frames. */
  utterances: z.int(),
  /** What is left for each stage to train on. */
  stages: z.array(z.object({ name: z.string(), utterances: z.int(), frames: z.int() })),
  problems: z.array(CorpusProblem),
  /** Words of the training transcripts that the lexicon lacks, most frequent first, with what stands for each. */
  unlistedWords: z.array(
    z.object({ word: z.string(), count: z.int(), source: z.enum(['guessed', 'noise']), phones: z.string() }),
  ),
  /** What the reader did by itself, such as trimming. */
  notes: z.array(z.string()),
  /** Why the job cannot start. Empty if it can. */
  errors: z.array(z.string()),
})
export type CorpusCheck = z.output<typeof CorpusCheck>
