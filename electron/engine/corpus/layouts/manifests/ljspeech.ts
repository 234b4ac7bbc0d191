// LJSpeech: metadata.csv, whose lines are KEY|text|text with numbers spelt out, and wavs/KEY.wav. Nothing is quoted.
import path from 'node:path'
import { keyOfFile } from '../../../formats/io/paths.ts'
import { expected, readLines, splitWords } from '../../../formats/io/text.ts'
import { isRecordingName } from '../layout.ts'
import { manifestLayout, recordingFinder } from './manifest.ts'

export const ljspeech = manifestLayout({
  name: /^metadata.*\.(csv|txt)(\.gz)?$/i,
  head: /^[^\n|{\t]+\|/,
  *rowsOf(file, place) {
    const find = recordingFinder(file, 'wavs', '.wav', place)
    // The corpus is one voice.
    const speaker = `${path.basename(place.folder)}/`
    for (const line of readLines(file, { asWritten: true })) {
      const [name, ...texts] = line.text.split('|').map((field) => field.trim())
      if (texts.length === 0) throw expected('a name, | and a transcript', line.text, line)
      const key = isRecordingName(name) ? keyOfFile(name) : name.normalize('NFC')
      const words = splitWords((texts.findLast(Boolean) ?? '').normalize('NFC'))
      yield {
        line: line.line,
        entry: { key, speaker, recording: key, file: find(name), words },
        corrected: (_, typed) => [name, ...texts.map(() => typed.replaceAll('|', ' '))].join('|'),
      }
    }
  },
})
