// Reads a file of any format through, and sums up what it holds.
import path from 'node:path'
import { InputError, isUserError } from '../schema/errors.ts'
import { readArpa } from './arpa.ts'
import { readCntkConfig } from './cntk/config.ts'
import { readTopologies } from './cntk/hmm-set.ts'
import { readLatticeRecord } from './cntk/lattice-record.ts'
import { readStatistics } from './cntk/statistics.ts'
import { textLabelSequences } from './cntk/text-labels.ts'
import { readCtm } from './ctm.ts'
import { audioDescriptions, detectFormat, type FileFormat, formatDescriptions } from './detect.ts'
import { htkChecksumHolds, htkHeaderOf } from './htk/features.ts'
import { type MlfEntry, mlfEntries, type MlfOptions, readLabelFile } from './htk/mlf.ts'
import type { TimeOptions } from './htk/time-unit.ts'
import { readSlf } from './htk/slf.ts'
import { withSource } from './io/bytes.ts'
import { ByteCursor } from './io/cursor.ts'
import { isFile, isFolder } from './io/paths.ts'
import { readLines } from './io/text.ts'
import { kaldiIntVectors } from './kaldi/int-vectors.ts'
import { openKaldiLattices } from './kaldi/lattice.ts'
import { readTransitionModel } from './kaldi/transition-model.ts'
import { readLabelList } from './label-list.ts'
import { openWordLattices } from './lattice-files.ts'
import { isFolderOfArrays, openMatrices } from './matrix-files.ts'
import { npyHeaderOf } from './npy.ts'
import { readSafetensors } from './safetensors.ts'
import { readScp } from './scp.ts'
import { readAudio, readAudioInfo } from './speech/audio.ts'
import { readTextGrid } from './textgrid.ts'
import { latticeFrames } from './word-lattice.ts'

type Facts = Readonly<Record<string, number | string | boolean | readonly (number | string)[] | undefined>>

/** Counts such as `frames`, `nodes` and `arcs` are totals over the file's utterances. */
export type Inspection = Facts & {
  readonly format: FileFormat | 'slf-folder'
  readonly description: string
  /** The number of entries of a list that cannot be read. */
  readonly unreadable?: number
  /** The first few reasons. */
  readonly problems?: readonly string[]
  /** The unit of time that was assumed. */
  readonly note?: string
}

const shownProblems = 5
const audioBlockSeconds = 60

function problemFacts(reasons: readonly string[]): Facts {
  return reasons.length === 0 ? {} : { unreadable: reasons.length, problems: reasons.slice(0, shownProblems) }
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0)

/** Counts the items as utterances, and adds up what `measure` gives for each. */
function totals<Item>(items: Iterable<Item>, measure: (item: Item) => Record<string, number>): Facts {
  const sums: Record<string, number> = { utterances: 0 }
  for (const item of items) {
    sums.utterances++
    for (const [name, value] of Object.entries(measure(item))) sums[name] = (sums[name] ?? 0) + value
  }
  return sums
}

function htkFacts(file: string): Facts {
  return withSource(file, (source) => {
    const header = htkHeaderOf(source)
    const { frames, dim, kind, period, byteOrder, compressed } = header
    const checksum = header.checksum ? (htkChecksumHolds(source, header) ? 'right' : 'wrong') : undefined
    return { frames, dim, kind, periodMs: period / 1e4, byteOrder, compressed, checksum }
  })
}

function npyFacts(file: string): Facts {
  const { shape, type } = withSource(file, npyHeaderOf)
  const isMatrix = shape.length >= 2 && shape.slice(0, -2).every((size) => size === 1)
  return { ...(isMatrix && { frames: shape.at(-2), dim: shape.at(-1) }), shape, type }
}

function matrixFacts(file: string): Facts {
  const { format, entries, unreadable } = openMatrices(file)
  const dims = [...new Set(entries.filter(({ frames }) => frames > 0).map(({ dim }) => dim))]
  return {
    utterances: format === 'kaldi-matrix' ? undefined : entries.length + unreadable.length,
    frames: entries.length > 0 ? sum(entries.map(({ frames }) => frames)) : undefined,
    ...(dims.length > 1 ? { dims } : { dim: dims.at(0) }),
    ...problemFacts(unreadable.map(({ reason }) => reason)),
  }
}

/** A list may also name audio, alignments or lattices, and its files may be elsewhere. */
function listFacts(file: string): Facts {
  // The paths of a data folder's wav.scp may also start from the folder above it.
  const folder = path.dirname(file)
  const folders = path.basename(file) === 'wav.scp' ? ['.', folder, path.join(folder, '..')] : undefined
  const { entries } = readScp(file, { folders })
  const present = entries.find((entry) => isFile(entry.path))
  const lists = present && detectFormat(present.path)
  if (
    lists &&
    (lists in audioDescriptions || ['kaldi-int-vectors', 'kaldi-lattices', 'slf'].includes(lists))
  ) {
    const missing = entries.filter((entry) => !isFile(entry.path))
    const reasons = missing.map((entry) => `${file}:${entry.line}: ${entry.path}: no such file.`)
    return { utterances: entries.length, lists, ...problemFacts(reasons) }
  }
  const facts = matrixFacts(file)
  if (facts.frames !== undefined || !entries.every(({ rows }) => rows)) return facts
  return { ...facts, frames: sum(entries.map(({ rows }) => rows!.last - rows!.first + 1)) }
}

function labelFacts(read: (options: MlfOptions) => Iterable<MlfEntry>, times: TimeOptions): Facts {
  let note: string | undefined
  const entries = read({ ...times, note: (text) => (note = text) })
  const names = new Set<string>()
  const sums = totals(entries, ({ segments }) => {
    for (const { name } of segments) names.add(name)
    return { segments: segments.length, frames: segments.at(-1)?.end ?? 0 }
  })
  return { ...sums, distinctLabels: names.size, note }
}

function wordLatticeFacts(file: string): Facts {
  const reasons: string[] = []
  const sums = totals(openWordLattices(file), (entry): Record<string, number> => {
    try {
      const lattice = entry.load()
      return {
        nodes: lattice.nodeFrames.length,
        arcs: lattice.arcFrom.length,
        frames: latticeFrames(lattice),
      }
    } catch (error) {
      if (!isUserError(error)) throw error
      reasons.push(`${entry.key}: ${error.message}`)
      return {}
    }
  })
  return { ...sums, ...problemFacts(reasons) }
}

/** Needs neither the toc nor the symlist. */
function latticeArchiveFacts(file: string): Facts {
  function* records(cursor: ByteCursor): Generator<ReturnType<typeof readLatticeRecord>> {
    while (cursor.remaining > 0) yield readLatticeRecord(cursor)
  }
  return withSource(file, (source) =>
    totals(records(new ByteCursor(source)), ({ nodeFrames, arcs }) => ({
      nodes: nodeFrames.length,
      arcs,
      frames: nodeFrames.at(-1) ?? 0,
    })),
  )
}

/** Decodes it all, as only that finds damage inside. */
function audioFacts(file: string): Facts {
  const info = readAudioInfo(file)
  const seconds = info.samples / info.sampleRate
  for (let start = 0; start < seconds; start += audioBlockSeconds)
    readAudio(file, { start, end: start + audioBlockSeconds })
  return { ...info, seconds: Number(seconds.toFixed(3)) }
}

function factsOf(file: string, format: FileFormat, times: TimeOptions): Facts {
  switch (format) {
    case 'htk':
      return htkFacts(file)
    case 'npy':
      return npyFacts(file)
    case 'npz':
    case 'torch':
    case 'kaldi-matrix':
    case 'kaldi-matrices':
      return matrixFacts(file)
    case 'htk-scp':
    case 'kaldi-scp':
      return listFacts(file)
    case 'kaldi-int-vectors':
      return totals(kaldiIntVectors(file), ({ values }) => ({ frames: values.length }))
    case 'kaldi-lattices':
      return totals(openKaldiLattices(file), (entry) => {
        const { stored, nodeFrames } = entry.load()
        return { nodes: stored.states, arcs: stored.arcs, frames: nodeFrames.at(-1) ?? 0 }
      })
    case 'kaldi-model': {
      const { phones, pdfs, pdfOf } = readTransitionModel(file)
      return { phones: phones.length, pdfs, transitionIds: pdfOf.length - 1 }
    }
    case 'mlf':
      return labelFacts((options) => mlfEntries(file, options), times)
    case 'lab':
      return labelFacts((options) => [readLabelFile(file, options)], times)
    case 'slf': {
      const lattice = readSlf(file)
      const { nodeFrames, arcFrom, wordNames, unitNames } = lattice
      const names = { words: wordNames.length, units: unitNames.length }
      return { nodes: nodeFrames.length, arcs: arcFrom.length, frames: latticeFrames(lattice), ...names }
    }
    case 'cntk-lattices':
      return latticeArchiveFacts(file)
    case 'cntk-toc':
      return wordLatticeFacts(file)
    case 'cntk-transitions':
      return { topologies: readTopologies(file).length }
    case 'cntk-text-labels':
      return totals(textLabelSequences(file), ({ classes, boundaries }) => ({
        frames: classes.length,
        boundaries: boundaries.length,
      }))
    case 'cntk-config':
      return { commands: readCntkConfig(file).own('command')?.written.text }
    case 'label-list':
      return { labels: readLabelList(file).names.length }
    case 'numbers':
      return { values: readStatistics(file).length }
    case 'arpa': {
      const { words, orders } = readArpa(file)
      return { words: words.length, ngrams: orders.map(({ logProbs }) => logProbs.length) }
    }
    case 'ctm':
      return totals(readCtm(file), ({ words }) => ({ words: words.length }))
    case 'textgrid': {
      const { duration, tiers } = readTextGrid(file)
      const intervals = sum(tiers.map((tier) => tier.intervals.length))
      return { seconds: duration, tiers: tiers.map(({ name }) => name), intervals }
    }
    case 'safetensors': {
      const tensors = [...readSafetensors(file).tensors.values()]
      return { tensors: tensors.length, values: sum(tensors.map(({ data }) => data.length)) }
    }
    case 'wav':
    case 'flac':
    case 'sphere':
    case 'aiff':
    case 'mp3':
    case 'opus':
    case 'vorbis':
      return audioFacts(file)
    case 'text':
      return { lines: totals(readLines(file), () => ({})).utterances }
    case 'empty':
      throw new InputError('is empty. Check the step that made it.', { file })
    case 'unknown':
      throw new InputError(
        'is in no format that Latticework reads, or is cut short. docs/reference/formats.md lists them.',
        { file },
      )
  }
}

/** Tells a file's format by its content. Throws if the file itself is damaged; a list's bad entries are counted. */
export function inspectFile(file: string, times: TimeOptions = {}): Inspection {
  if (isFolderOfArrays(file))
    return { format: 'npy', description: 'Folder of NumPy arrays', ...matrixFacts(file) }
  if (isFolder(file))
    return { format: 'slf-folder', description: 'Folder of HTK lattices', ...wordLatticeFacts(file) }
  const format = detectFormat(file)
  return { format, description: formatDescriptions[format], ...factsOf(file, format, times) }
}
