// Every parser of ours, with its samples: [clean content, reader].
import { binarySamples, textSamples } from '../../../electron/engine/formats/testing/samples.ts'
import { audioSamples } from './audio.ts'
import { corpusSamples } from './corpora.ts'
import { modelSamples } from './models.ts'

const samples = { ...textSamples, ...binarySamples, ...audioSamples, ...corpusSamples, ...modelSamples }

/** Parsers that read several kinds of file. Their samples take turns. */
const withSeveralSamples = {
  'script list': ['HTK list', 'Kaldi list'],
  MLF: ['MLF', 'MLF as tiers'],
  'label list': ['label list', 'symbol table'],
  'HMM set': ['transitions', 'tying'],
  'HTK features': ['HTK', 'compressed HTK'],
  'Kaldi binary matrices': ['Kaldi matrix', 'Kaldi matrices'],
  'Kaldi alignments': ['Kaldi alignments', 'Kaldi text alignments'],
  'Kaldi model': ['Kaldi model', 'Kaldi text model'],
  'CNTK lattice': ['CNTK version 1', 'CNTK version 2'],
  Ogg: ['Opus', 'Vorbis'],
  'Kaldi data folder': ['Kaldi wav.scp', 'Kaldi segments', 'Kaldi text', 'Kaldi utt2spk'],
  'transcript of a recording': ['typed transcript', 'LibriTTS', 'VCTK'],
  Lhotse: ['Lhotse cuts', 'Lhotse recordings', 'Lhotse supervisions'],
  'text TextGrid': ['TextGrid', 'chronological TextGrid', 'TextGrid transcript'],
  'label file': ['label file', 'Festival labels'],
  'token list': ['token list', 'token vocabulary'],
  npz: ['stored npz', 'deflated npz'],
}

const grouped = new Set(Object.values(withSeveralSamples).flat())
const alone = Object.keys(samples).flatMap((name) => (grouped.has(name) ? [] : [[name, [name]]]))

export const parsers = Object.fromEntries(
  [...Object.entries(withSeveralSamples), ...alone].map(([parser, names]) => [
    parser,
    names.map((name) => samples[name]),
  ]),
)
