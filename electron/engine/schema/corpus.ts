import { z } from 'zod'
import { pathField } from './fields.ts'

export const CorpusConfig = z.strictObject({
  features: pathField('file', 'Feature list (HTK or Kaldi SCP) or Kaldi archive').optional(),
  labels: pathField('file', 'Frame labels: an MLF, or Kaldi alignments with kaldiModel').optional(),
  states: pathField('file', 'Label list: one class name a line').optional(),
  tying: pathField('file', 'HMM units: unit, topology and senones on each line').optional(),
  transitions: pathField('file', 'HMM transition probabilities: one topology a line').optional(),
  lattices: pathField(
    'file-or-folder',
    'Denominator lattices: a CNTK toc, a folder of SLF, or a Kaldi archive',
  ).optional(),
  kaldiModel: pathField('file', 'Kaldi transition model (final.mdl)').optional(),
  transcripts: pathField('file', 'Transcripts for CTC: Kaldi text, or a word MLF').optional(),
  tokens: pathField('file', 'CTC token list (default: the tokens of the transcripts)').optional(),
  train: pathField(
    'folder',
    'Recordings: a Kaldi data folder, or audio files with a .txt beside each',
  ).optional(),
  dev: pathField('folder', 'Held-out recordings, in the same form').optional(),
  lexicon: pathField('file', 'Pronunciations: a word and its phones on each line').optional(),
  lm: pathField('file', 'ARPA language model, for decoding').optional(),
})
export type CorpusConfig = z.output<typeof CorpusConfig>
