// LibriTTS: READER/CHAPTER/KEY.wav, with KEY.normalized.txt, in which numbers are spelt out, and KEY.original.txt.
import type { CorpusLayout } from '../layout.ts'
import { openTree, stemOf } from './tree.ts'

const transcriptEnding = /\.(normalized|original)\.txt$/i

export const libritts: CorpusLayout = (place) => {
  if (place.manifest || !place.files().some((name) => transcriptEnding.test(name))) return undefined
  return openTree(place, {
    labelOfTranscript: (name) =>
      transcriptEnding.test(name) ? name.replace(transcriptEnding, '').normalize('NFC') : undefined,
    labelOfRecording: stemOf,
    newTranscript: (name) => `${stemOf(name)}.normalized.txt`,
  })
}
