// Tells a file's format from its first bytes, whatever its name.
import { fillsFile, guessHtkHeader } from './htk/features.ts'
import { type ByteSource, readHead, withSource } from './io/bytes.ts'
import { isFile, resolveListedPath } from './io/paths.ts'
import { asByteText, isDecimal, splitFields, splitFirstField, toNumber } from './io/text.ts'
import { fstMagic } from './kaldi/basics.ts'
import { npyMagic } from './npy.ts'
import { audioFormatOf } from './speech/audio.ts'
import { zipMagic } from './io/zip.ts'
import { binarySignature } from './praat/values.ts'

export const audioDescriptions = {
  wav: 'WAV audio',
  flac: 'FLAC audio',
  sphere: 'SPHERE audio',
  aiff: 'AIFF audio',
  mp3: 'MP3 audio',
  opus: 'Ogg Opus audio',
  vorbis: 'Ogg Vorbis audio',
} as const

export const formatDescriptions = {
  htk: 'HTK features',
  npy: 'NumPy array',
  npz: 'NumPy archive of arrays',
  torch: 'PyTorch tensors',
  'kaldi-matrix': 'Kaldi matrix',
  'kaldi-matrices': 'Kaldi archive of matrices',
  'kaldi-int-vectors': 'Kaldi archive of alignments',
  'kaldi-lattices': 'Kaldi archive of lattices',
  'kaldi-model': 'Kaldi transition model',
  'htk-scp': 'HTK feature list',
  'kaldi-scp': 'Kaldi script file',
  mlf: 'HTK master label file',
  lab: 'Label file',
  slf: 'HTK lattice',
  'cntk-lattices': 'CNTK lattice archive',
  'cntk-toc': 'CNTK lattice table of contents',
  'cntk-transitions': 'CNTK HMM transitions',
  'cntk-text-labels': 'CNTK frame labels as text',
  'cntk-config': 'CNTK config',
  'label-list': 'Label list',
  numbers: 'Statistics, a number a line',
  arpa: 'ARPA language model',
  ctm: 'CTM alignment',
  textgrid: 'Praat TextGrid',
  safetensors: 'Safetensors weights',
  ...audioDescriptions,
  text: 'Text of no known format',
  empty: 'Empty file',
  unknown: 'Binary data of no known format',
} as const
export type FileFormat = keyof typeof formatDescriptions

const headBytes = 1 << 16

/** Formats that say what they are. `head` has one character a byte. */
function bySignature(head: string): FileFormat | undefined {
  if (head.startsWith(npyMagic)) return 'npy'
  if (head.startsWith(zipMagic) && head.includes('/data.pkl')) return 'torch'
  if (head.startsWith(zipMagic) && head.includes('.npy')) return 'npz'
  // Before PyTorch 1.6: a pickle of its magic number.
  if (head.startsWith('\x80\x02\x8a\x0al\xfc\x9cF')) return 'torch'
  if (head.startsWith(`${binarySignature}\x08TextGrid`)) return 'textgrid'
  if (head.startsWith('LAT \x01\0\0\0') || head.startsWith('LAT \x02\0\0\0')) return 'cntk-lattices'
  if (head.startsWith('\0B<TransitionModel>')) return 'kaldi-model'
  if (/^\0B([FD][MV]|CM[23]?) /.test(head)) return 'kaldi-matrix'
  if (/^....\0\0\0\0\{["} ]/s.test(head)) return 'safetensors'
  const object = head.slice(/^[^\0- ]+ /.exec(head)?.[0].length ?? head.length)
  if (object.startsWith(fstMagic)) return 'kaldi-lattices'
  if (object.startsWith('\0B\x04')) return 'kaldi-int-vectors'
  return /^\0B([FD][MV]|CM[23]?) /.test(object) ? 'kaldi-matrices' : undefined
}

function scpDialect(lines: readonly string[], file: string): FileFormat | undefined {
  const exists = (written: string): boolean => written !== '' && isFile(resolveListedPath(written, file))
  const all = (pattern: RegExp): boolean => lines.every((line) => pattern.test(line))
  const some = (test: (line: string) => boolean): boolean => lines.slice(0, 5).some(test)
  if (some((line) => /\[ ?-?\d+ ?, ?-?\d+ ?\]$/.test(line))) return 'htk-scp'
  if (all(/^\S+\s.*(\S:\d+(\[[\d:,]*\])?|\|)$/)) return 'kaldi-scp'
  // A word of a label list or transcript could name a file by chance, so a path must also look like one.
  const namesFile = (written: string): boolean => /[./\\]/.test(written) && exists(written)
  if (some((line) => namesFile(line) || namesFile(line.slice(line.indexOf('=') + 1).trim()))) return 'htk-scp'
  if (some((line) => namesFile(splitFirstField(line)[1]))) return 'kaldi-scp'
  if (all(/^\S+\.(\w{2,7})$/) && all(/[/\\=]|\.(mfcc?|htk|fbank|plp|fea|npy)$/i)) return 'htk-scp'
  return all(/^\S+\s+\S+\.(wav|flac|sph|npy|mat|ark|htk)$/i) ? 'kaldi-scp' : undefined
}

function byFields(rows: readonly string[][]): FileFormat {
  const all = (test: (fields: string[]) => boolean): boolean => rows.every(test)
  const numbers = (fields: string[]): boolean => fields.every((field) => toNumber(field) !== undefined)
  const wholes = (fields: string[]): boolean => fields.every((field) => /^-?\d+$/.test(field))
  if (all((fields) => fields.length === 1)) {
    // Whole numbers that never repeat can as well be the names of classes.
    const distinctWholes = all(wholes) && new Set(rows.flat()).size === rows.length
    return all(numbers) && !distinctWholes ? 'numbers' : 'label-list'
  }
  if (all((fields) => fields.length === 2 && wholes(fields.slice(1)))) return 'label-list'
  const isTopology = ([, states, ...values]: string[]): boolean =>
    values.length === (Number(states) + 1) ** 2 &&
    numbers(values) &&
    values.every((value) => Number(value) <= 1)
  if (all(isTopology)) return 'cntk-transitions'
  if (all((fields) => wholes(fields.slice(1)))) return 'kaldi-int-vectors'
  // "0 100000 12 -3.5 a" is a label line whose state is a number.
  const isWord = (fields: string[]): boolean =>
    fields.length >= 5 && fields.length <= 8 && (fields[2] === '*' || numbers(fields.slice(2, 4)))
  if (all(isWord) && !all((fields) => wholes(fields.slice(0, 3)))) return 'ctm'
  return all((fields) => fields.length >= 3 && wholes(fields.slice(0, 2))) ? 'lab' : 'text'
}

/** "start end name" a line, in any unit; or Festival's "end colour name" under a line "#". */
function isLabelFile(lines: readonly string[]): boolean {
  const rows = lines.slice(lines.indexOf('#') + 1).map(splitFields)
  const isLabel = ([, , name = '*']: string[]): boolean => name !== '*' && toNumber(name) === undefined
  // A pause may have no name in Audacity's files, and a digit may be a word.
  return (
    rows.filter(isLabel).length > rows.length / 2 &&
    rows.every(([start, end = '']) => isDecimal(start) && isDecimal(end))
  )
}

function byText(text: string, whole: boolean, file: string): FileFormat {
  const written = text.split(/[\r\n]+/).map((line) => line.trim())
  if (!whole && written.length > 1) written.pop()
  const lines = written.filter((line) => line !== '' && !line.startsWith(';;')).slice(0, 400)
  const has = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line))
  if (lines.length === 0) return 'empty'
  const [first, second = ''] = lines
  if (first === '#!MLF!#' || /^".*\.(lab|rec)"$/.test(first)) return 'mlf'
  if (/"(ooTextFile|Praat chronological)/.test(first)) return 'textgrid'
  if (first.startsWith('<TransitionModel>')) return 'kaldi-model'
  if (/^VERSION=\d/.test(first) || has(/^J=\d+\s+S=/)) return 'slf'
  if (has(/^\\data\\$/)) return 'arpa'
  if (has(/(^|\s)(N|NODES)=\d+(\s|$)/) && has(/(^|\s)(L|LINKS)=\d+(\s|$)/)) return 'slf'
  if (isLabelFile(lines)) return 'lab'
  if (has(/^(command|action|configFile|include)\s*=[^[]*$/i) || has(/^\w+\s*=\s*[[{](?!\d+\]$)/))
    return 'cntk-config'
  if (/^\[(\s|$)/.test(first)) return 'kaldi-matrix'
  if (/^\S+\s+\[(\s|$)/.test(first) && !first.startsWith('{"')) return 'kaldi-matrices'
  if (/^\S+$/.test(first) && /^\d+\s+\d+\s+\d+(\s|$)/.test(second)) return 'kaldi-lattices'
  if (/=.*\[\d+\]$/.test(first.slice(-4096))) return 'cntk-toc'
  if (/^\d+\s+\|\S+\s+\d+:/.test(first)) return 'cntk-text-labels'
  const short = lines.every((line) => line.length <= 4096)
  return (short ? scpDialect(lines, file) : undefined) ?? byFields(lines.map(splitFields))
}

export function formatOfSource(source: ByteSource): FileFormat {
  const signed = bySignature(readHead(source, 4200).toString('latin1'))
  if (signed) return signed
  const header = guessHtkHeader(source)
  if (header && fillsFile(header, source)) return 'htk'
  // MP3 has no signature, and steady features can pass for its frames.
  const audio = audioFormatOf(source)
  if (audio) return audio
  const { source: text, encoding } = asByteText(source)
  const head = readHead(text, headBytes)
  const zero = head.indexOf(0)
  // An HTK header always holds a zero byte. This file is truncated or padded, which reading it will say.
  if (header && (header.period < 1e8 || header.frames < 1e6) && readHead(source, 12).includes(0) && zero >= 0)
    return 'htk'
  // An archive may begin as text and go on in binary.
  const end =
    zero >= 0 ? zero : head.length === text.size ? head.length : head.lastIndexOf(10) + 1 || head.length
  const format = byText(
    // Only the shape counts here. Bytes that are not valid are the reader's to refuse, with their line.
    new TextDecoder(encoding).decode(head.subarray(0, end)),
    end === text.size,
    source.file,
  )
  return zero < 0 || format.startsWith('kaldi-') ? format : 'unknown'
}

export function detectFormat(file: string): FileFormat {
  return withSource(file, formatOfSource)
}
