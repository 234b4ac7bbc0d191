// Audio files, each with a .txt or .lab beside it.
import { extensionOf, keyOfFile } from '../../../formats/io/paths.ts'
import { type CorpusPlace, isRecordingName, type OpenedCorpus } from '../layout.ts'
import { openTree, stemOf } from './tree.ts'

/** Text files that corpora carry, which are transcripts only if a recording has their name. */
const paperwork =
  /^(readme|licen[cs]e|copying|notes?|lexicon|dict(ionary)?|tokens|words|phones|speakers?(-info)?)$/i

export function plain(place: CorpusPlace): OpenedCorpus {
  const heard = new Set(place.files().filter(isRecordingName).map(stemOf))
  const isTranscript = (name: string): boolean =>
    ['.txt', '.lab'].includes(extensionOf(name)) &&
    (heard.has(stemOf(name)) || !paperwork.test(keyOfFile(name)))
  return openTree(place, {
    labelOfTranscript: (name) => (isTranscript(name) ? stemOf(name) : undefined),
    labelOfRecording: stemOf,
    newTranscript: (name) => `${stemOf(name)}.txt`,
  })
}
