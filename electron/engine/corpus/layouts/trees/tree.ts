// What the layouts share whose folders are the list: every recording is in the corpus, and has its transcript nearby.
import path from 'node:path'
import { extensionOf, keyOfFile } from '../../../formats/io/paths.ts'
import { readLines } from '../../../formats/io/text.ts'
import { countOf, someOf } from '../../../schema/quantities.ts'
import { explain } from '../../../schema/skip-cause.ts'
import { withoutTimes } from '../../../text/timed-lines.ts'
import {
  type CorpusPlace,
  type FileChanges,
  isRecordingName,
  type OpenedCorpus,
  recordingExtensions,
  type SpokenUtterance,
} from '../layout.ts'

/** A recording as one utterance, with no transcript yet. */
export interface TreeRecording {
  /** In the corpus's folder. */
  readonly name: string
  readonly whole: SpokenUtterance
}

/** A file's name in the corpus's folder, less its extension. */
export function stemOf(name: string): string {
  return path.posix.join(path.posix.dirname(name), keyOfFile(name)).normalize('NFC')
}

/** Each subfolder is a speaker. Of a recording that is there in several formats, the best is taken. */
export function recordingsIn({ folder, files }: CorpusPlace): {
  recordings: TreeRecording[]
  notes: string[]
} {
  const rankOf = (name: string): number => recordingExtensions.indexOf(extensionOf(name))
  const all = files().filter(isRecordingName)
  const best = new Map<string, string>()
  for (const name of all) {
    const rival = best.get(stemOf(name))
    if (rival === undefined || rankOf(name) < rankOf(rival)) best.set(stemOf(name), name)
  }
  const names = [...best.values()]
  // Speakers' folders often repeat file names, and then the folder is part of the key.
  const namesSuffice = new Set(names.map(keyOfFile)).size === names.length
  const recordings = names.map((name) => {
    const key = namesSuffice ? keyOfFile(name) : stemOf(name)
    const speaker = name.includes('/') ? `${path.posix.dirname(name)}/` : key
    return { name, whole: { key, speaker, recording: key, file: path.join(folder, name) } }
  })
  const doubles = all.filter((name) => best.get(stemOf(name)) !== name)
  const note = `Passed over ${countOf(doubles.length, 'recording')} with a namesake in a better format: ${someOf(doubles)}.`
  return { recordings, notes: doubles.length > 0 ? [note] : [] }
}

/**
 * Gives the stem of the recording that a file belongs to: its namesake beside it or, for a file in a folder with no
 * recordings, its only namesake anywhere.
 */
export function recordingStemFinder({ files }: CorpusPlace): (name: string) => string | undefined {
  const stems = new Set(files().filter(isRecordingName).map(stemOf))
  const folders = new Set(Array.from(stems, (stem) => path.posix.dirname(stem)))
  const byName = new Map<string, string | undefined>()
  for (const stem of stems)
    byName.set(path.posix.basename(stem), byName.has(path.posix.basename(stem)) ? undefined : stem)
  return (name) => {
    const stem = stemOf(name)
    if (!folders.has(path.posix.dirname(stem))) return byName.get(path.posix.basename(stem))
    return stems.has(stem) ? stem : undefined
  }
}

/** How a layout with a file for each transcript names those files. */
export interface TranscriptFiles {
  /** What a file that holds a transcript has in common with its recording; undefined for any other file. */
  readonly labelOfTranscript: (name: string) => string | undefined
  readonly labelOfRecording: (name: string) => string
  /** Where a recording's transcript goes if it has none. */
  readonly newTranscript: (name: string) => string
  readonly speakerOf?: (name: string) => string
}

export function openTree(place: CorpusPlace, naming: TranscriptFiles): OpenedCorpus {
  const { recordings, notes } = recordingsIn(place)
  const transcripts = new Map<string, string[]>()
  for (const name of place.files()) {
    const label = naming.labelOfTranscript(name)
    if (label !== undefined) transcripts.set(label, [...(transcripts.get(label) ?? []), name])
  }
  const newTranscripts = new Set(recordings.map(({ name }) => naming.newTranscript(name)))
  /** Of several, the one with the layout's usual name. */
  const transcriptOf = (recording: string): string | undefined => {
    const names = transcripts.get(naming.labelOfRecording(recording))
    return (
      names?.find((name) => newTranscripts.has(name)) ??
      names?.find((name) => stemOf(name) === stemOf(recording)) ??
      names?.[0]
    )
  }
  const wordsIn = (name: string): string[] =>
    withoutTimes(Array.from(readLines(path.join(place.folder, name)), ({ text }) => text))

  const utterances = recordings.map(({ name, whole }) => {
    const transcript = transcriptOf(name)
    const speaker = naming.speakerOf?.(name) ?? whole.speaker
    return { ...whole, speaker, words: transcript === undefined ? undefined : wordsIn(transcript) }
  })
  const heard = new Set(recordings.map(({ name }) => naming.labelOfRecording(name)))
  const skipped = [...transcripts]
    .filter(([label]) => !heard.has(label))
    .map(([label, [file]]) => ({ key: label, ...explain({ kind: 'noRecording', file }) }))

  const changesFor: OpenedCorpus['changesFor'] = (edits) => {
    const changes: FileChanges = new Map()
    const kept = recordings.filter(({ whole }) => edits.get(whole.key) !== null)
    const keptLabels = new Set(kept.map(({ name }) => naming.labelOfRecording(name)))
    for (const [label, names] of transcripts)
      if (heard.has(label) && !keptLabels.has(label)) for (const name of names) changes.set(name, null)
    for (const { name, whole } of kept) {
      const typed = edits.get(whole.key)
      if (typed !== undefined) changes.set(transcriptOf(name) ?? naming.newTranscript(name), `${typed}\n`)
    }
    return withoutRecordings(
      changes,
      place,
      recordings.filter(({ whole }) => edits.get(whole.key) === null),
    )
  }
  return { utterances, skipped, notes, changesFor }
}

/** Adds to `changes` that these recordings are left out, with all other files of their names. */
export function withoutRecordings(
  changes: FileChanges,
  { files }: CorpusPlace,
  dropped: readonly TreeRecording[],
): FileChanges {
  const stems = new Set(dropped.map(({ name }) => stemOf(name)))
  for (const name of files()) if (stems.has(stemOf(name))) changes.set(name, null)
  return changes
}
