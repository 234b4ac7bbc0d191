// LibriSpeech: READER/CHAPTER/KEY.flac, with READER-CHAPTER.trans.txt (key words...) beside the recordings.
import path from 'node:path'
import { keyOfFile } from '../../formats/io/paths.ts'
import { readTranscripts } from '../../formats/transcripts.ts'
import { explain } from '../../schema/skip-cause.ts'
import { type CorpusLayout, isRecordingName } from './layout.ts'

const isChapterList = (name: string): boolean => /\.trans\.txt$/i.test(name)

export const librispeech: CorpusLayout = {
  fits: ({ files }) => files().some(isChapterList),
  read({ folder, files }) {
    const said = new Map(
      files()
        .filter(isChapterList)
        .flatMap((list) =>
          readTranscripts(path.join(folder, list)).map(({ key, words }) => [key, { words, list }]),
        ),
    )
    const utterances = files()
      .filter(isRecordingName)
      .map((name) => {
        const key = keyOfFile(name)
        // A chapter was recorded at one sitting, so it is the group to normalise together.
        const speaker = path.basename(said.get(key)?.list ?? key).replace(/\.trans\.txt$/i, '')
        return { key, speaker, recording: key, file: path.join(folder, name), words: said.get(key)?.words }
      })
    for (const { key } of utterances) said.delete(key)
    const skipped = Array.from(said, ([key, { list }]) => ({
      key,
      ...explain({ kind: 'noRecording', file: list }),
    }))
    return { utterances, skipped }
  },
}
