// Audio files, each with a .txt or .lab beside it, or in a folder of transcripts.
import { extensionOf, keyOfFile } from '../../../formats/io/paths.ts'
import type { CorpusPlace, OpenedCorpus } from '../layout.ts'
import { openTree, recordingStemFinder, stemOf } from './tree.ts'

/** Text files that corpora carry, which are transcripts only if a recording has their name. */
const paperwork =
  /^(readme|licen[cs]e|copying|notes?|lexicon|dict(ionary)?|tokens|words|phones|speakers?(-info)?)$/i

export function plain(place: CorpusPlace): OpenedCorpus {
  const recordingOf = recordingStemFinder(place)
  return openTree(place, {
    labelOfTranscript: (name) =>
      ['.txt', '.lab'].includes(extensionOf(name))
        ? (recordingOf(name) ?? (paperwork.test(keyOfFile(name)) ? undefined : stemOf(name)))
        : undefined,
    labelOfRecording: stemOf,
    newTranscript: (name) => `${stemOf(name)}.txt`,
  })
}
