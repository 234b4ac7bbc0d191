// NeMo: a JSON object on each line, with audio_filepath and text, and perhaps offset, duration and speaker.
import path from 'node:path'
import { z } from 'zod'
import {
  keyOfFile,
  listedPathResolver,
  withForwardSlashes,
  withoutExtension,
} from '../../../formats/io/paths.ts'
import { readLines, splitWords } from '../../../formats/io/text.ts'
import { explain } from '../../../schema/skip-cause.ts'
import { parseJsonLine } from '../../json-lines.ts'
import { manifestLayout, withField } from './manifest.ts'

const name = z.union([z.string(), z.number()]).nullish()

const Entry = z.object({
  audio_filepath: z.string(),
  text: z.string().nullish(),
  normalized_text: z.string().nullish(),
  offset: z.coerce.number().min(0).nullish(),
  duration: z.coerce.number().nullish(),
  speaker: name,
  speaker_id: name,
  channel_selector: z.unknown().optional(),
})

export const nemo = manifestLayout({
  name: /\.jsonl?(\.gz)?$/i,
  head: /^\{.*"audio_filepath"/,
  *rowsOf(file) {
    const resolve = listedPathResolver(file)
    const entries = Array.from(readLines(file, { asWritten: true }), (line) => ({
      line: line.line,
      ...parseJsonLine(line, Entry),
    }))
    const paths = new Set(entries.map(({ audio_filepath }) => withForwardSlashes(audio_filepath)))
    const namesSuffice = new Set(Array.from(paths, keyOfFile)).size === paths.size
    for (const { line, offset, duration, channel_selector, ...entry } of entries) {
      const written = withForwardSlashes(entry.audio_filepath)
      const recording = namesSuffice
        ? keyOfFile(written)
        : withoutExtension(path.posix.normalize(written)).normalize('NFC')
      const channel = typeof channel_selector === 'number' ? channel_selector : undefined
      const key = [recording, ...(channel ? [`ch${channel}`] : []), ...(offset ? [offset] : [])].join('-')
      // Without an offset, the duration is only the file's own, rounded.
      const isPart = typeof offset === 'number' || paths.size < entries.length
      const start = offset ?? 0
      const end = isPart && duration ? start + duration : undefined
      const field = entry.normalized_text ? 'normalized_text' : 'text'
      const typed = entry[field]?.normalize('NFC')
      const speaker = String(entry.speaker ?? entry.speaker_id ?? key)
      yield {
        line,
        entry:
          end !== undefined && end <= start
            ? { key, ...explain({ kind: 'badSegment', start, end }) }
            : {
                key,
                speaker,
                recording,
                file: resolve(written),
                channel,
                start,
                end,
                words: typed === undefined ? typed : splitWords(typed),
              },
        corrected: (text, words) => withField(withField(text, 'text', words), field, words),
      }
    }
  },
})
