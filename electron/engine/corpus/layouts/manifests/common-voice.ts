// Common Voice: train.tsv and its like, whose header names the columns path, sentence and client_id, and clips/.
// Fields are not quoted: a quotation mark belongs to the sentence.
import { keyOfFile } from '../../../formats/io/paths.ts'
import { readLines, splitWords } from '../../../formats/io/text.ts'
import { InputError } from '../../../schema/errors.ts'
import { manifestLayout, recordingFinder } from './manifest.ts'

export const commonVoice = manifestLayout({
  name: /\.tsv(\.gz)?$/i,
  head: /^(?=(.*\t)?path(\t|\r|\n))(.*\t)?sentence(\t|\r|\n)/,
  *rowsOf(file, place) {
    const find = recordingFinder(file, 'clips', '.mp3', place)
    let columns: number[] | undefined
    for (const line of readLines(file, { asWritten: true })) {
      const fields = line.text.split('\t')
      if (!columns) {
        columns = ['path', 'sentence', 'client_id'].map((name) => fields.indexOf(name))
        continue
      }
      const [clip, sentence, client] = columns.map((column): string | undefined => fields[column])
      if (!clip) throw new InputError('this row has no path. Correct or remove it.', line)
      const [key, sentenceColumn] = [keyOfFile(clip), columns[1]]
      const words = splitWords((sentence ?? '').normalize('NFC'))
      yield {
        line: line.line,
        entry: { key, speaker: client || key, recording: key, file: find(clip), words },
        corrected: (text, typed) => Object.assign(text.split('\t'), { [sentenceColumn]: typed }).join('\t'),
      }
    }
  },
})
