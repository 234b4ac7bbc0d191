// What every way of laying out a corpus of recordings offers. A new one is a file here and a line in list-corpus.ts.
import { extensionOf } from '../../formats/io/paths.ts'
import type { SoundSource } from '../../schema/utterance-id.ts'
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
  /** All below `folder` that are not hidden: sorted, relative, with forward slashes. */
  readonly files: () => readonly string[]
}

export interface CorpusLayout {
  fits(place: CorpusPlace): boolean
  /** Reads lists and transcripts, and opens no recording. */
  read(place: CorpusPlace): CorpusListing
}

/** With kinds that cannot be decoded, so that those are counted and named. */
const recordingExtensions = new Set(
  'wav wave w64 flac sph wv1 wv2 mp3 mp2 ogg oga opus aif aiff aifc m4a mp4 aac wma webm mka amr au caf shn wv ape'
    .split(' ')
    .map((extension) => `.${extension}`),
)

export function isRecordingName(name: string): boolean {
  return recordingExtensions.has(extensionOf(name))
}
