// LibriSpeech: READER/CHAPTER/KEY.flac, with READER-CHAPTER.trans.txt (key words...) beside the recordings.
import path from 'node:path'
import { keyOfFile } from '../../../formats/io/paths.ts'
import { readTranscripts } from '../../../formats/transcripts.ts'
import { explain } from '../../../schema/skip-cause.ts'
import { type CorpusLayout, editedTranscripts, type FileChanges } from '../layout.ts'
import { recordingsIn, withoutRecordings } from './tree.ts'

const listEnding = /\.trans\.txt$/i

export const librispeech: CorpusLayout = (place) => {
  const { folder, manifest, files } = place
  if (manifest && !listEnding.test(manifest)) return undefined
  const lists = files().filter((name) => listEnding.test(name))
  if (lists.length === 0) return undefined
  const inChapter = (name: string, key: string): string => path.posix.join(path.posix.dirname(name), key)
  const said = new Map(
    lists.flatMap((list) =>
      readTranscripts(path.join(folder, list)).map(({ key, words }) => [
        inChapter(list, key),
        { key, words, list },
      ]),
    ),
  )
  const { recordings, notes } = recordingsIn(place)
  const unheard = new Map(said)
  const lineOf = (name: string): ReturnType<typeof said.get> => said.get(inChapter(name, keyOfFile(name)))
  const utterances = recordings.map(({ name, whole }) => {
    const line = lineOf(name)
    unheard.delete(inChapter(name, keyOfFile(name)))
    // A chapter was recorded at one sitting, so it is the group to normalise together.
    return line
      ? { ...whole, speaker: path.basename(line.list).replace(listEnding, ''), words: line.words }
      : whole
  })
  return {
    utterances,
    skipped: Array.from(unheard.values(), ({ key, list }) => ({
      key,
      ...explain({ kind: 'noRecording', file: list }),
    })),
    notes,
    changesFor(edits) {
      const editsByList = new Map<string, Map<string, string | null>>()
      for (const { name, whole } of recordings) {
        const [line, typed] = [lineOf(name), edits.get(whole.key)]
        if (line && typed !== undefined)
          editsByList.set(line.list, new Map(editsByList.get(line.list)).set(line.key, typed))
      }
      const changes: FileChanges = new Map()
      for (const [list, own] of editsByList)
        changes.set(list, editedTranscripts(path.join(folder, list), own))
      return withoutRecordings(
        changes,
        place,
        recordings.filter(({ whole }) => edits.get(whole.key) === null),
      )
    },
  }
}
