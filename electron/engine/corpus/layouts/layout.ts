// What every way of laying out a corpus of recordings offers. A new one is a file here and a line in list-corpus.ts.
import { extensionOf } from '../../formats/io/paths.ts'
import { readText, splitFirstField } from '../../formats/io/text.ts'
import type { SetName, SoundSource } from '../../schema/utterance-id.ts'
import type { SkippedUtterance } from '../corpus-types.ts'

export interface SpokenUtterance extends SoundSource {
  readonly key: string
  /** The utterance's own key where the speaker is unknown. */
  readonly speaker: string
  /** As typed, cut at spaces; `readWords` reads them. Absent if the utterance has no transcript. */
  readonly words?: readonly string[]
  /** The TextGrid, and its tier, whose interval it is. */
  readonly textGrid?: string
  readonly tier?: string
}

export interface CorpusListing {
  readonly utterances: readonly SpokenUtterance[]
  /** What the corpus names, but cannot give a recording for. */
  readonly skipped: readonly SkippedUtterance[]
  /** The choices that were made in reading it. */
  readonly notes?: readonly string[]
}

/** What the user named: a folder, or a manifest in it. Paths are absolute. */
export interface CorpusPlace {
  readonly folder: string
  readonly manifest?: string
  /** What the corpus is wanted for, which picks among a folder's manifests. */
  readonly set?: SetName
  /** The files below `folder` that are not hidden: sorted, relative, with forward slashes. */
  readonly files: () => readonly string[]
}

/** By key, an utterance's new transcript, or null to leave it out. */
export type CorpusEdits = ReadonlyMap<string, string | null>

/** By a file's name in the corpus's folder, its new text, or null to leave it out. */
export type FileChanges = Map<string, string | null>

export interface OpenedCorpus extends CorpusListing {
  /** The one file that lists the utterances, if there is such a file. */
  readonly manifest?: string
  /** Its lists may point anywhere, so a copy of the corpus holds only the files that `changesFor` gives. */
  readonly isOnlyLists?: boolean
  /** `out` is the folder that the copy is to lie in. */
  changesFor(edits: CorpusEdits, out: string): FileChanges
}

/** Reads lists and transcripts, and opens no recording. Undefined if the corpus is laid out in another way. */
export type CorpusLayout = (place: CorpusPlace) => OpenedCorpus | undefined

/** The best first. Kinds that cannot be decoded are among them, so that they are counted and named. */
export const recordingExtensions =
  'wav wave flac sph wv1 aif aiff aifc opus ogg oga mp3 wv2 w64 mp2 m4a mp4 aac wma webm mka amr au caf shn wv ape'
    .split(' ')
    .map((extension) => `.${extension}`)

export function isRecordingName(name: string): boolean {
  return recordingExtensions.includes(extensionOf(name))
}

/** The text of a list, with each line that is not blank passed through `edit`, which gives null to leave it out. */
export function editedLines(file: string, edit: (text: string, line: number) => string | null): string {
  return readText(file, { asWritten: true })
    .split('\n')
    .map((text, at) => (text.trim() === '' ? null : edit(text, at + 1)))
    .map((text) => (text === null ? '' : `${text}\n`))
    .join('')
}

/** A list whose lines are a key and its words, with the edits made. */
export function editedTranscripts(file: string, edits: CorpusEdits): string {
  return editedLines(file, (text) => {
    const key = firstFieldOf(text)
    const typed = edits.get(key)
    return typed === undefined ? text : typed === null ? null : `${key} ${typed}`.trimEnd()
  })
}

export function firstFieldOf(text: string): string {
  return splitFirstField(text.trim())[0].normalize('NFC')
}
