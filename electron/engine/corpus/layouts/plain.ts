// Audio files, each with a .txt or .lab beside it. A subfolder holds one speaker.
import path from 'node:path'
import { readLabelFile } from '../../formats/htk/mlf.ts'
import { extensionOf, keyOfFile } from '../../formats/io/paths.ts'
import { readLines, splitWords } from '../../formats/io/text.ts'
import { uniqueKeys } from '../../formats/keys.ts'
import { type CorpusLayout, type CorpusListing, type CorpusPlace, isRecordingName } from './layout.ts'

const transcriptExtensions = ['.txt', '.lab']

/** Plain words; or HTK labels, if every line is "start end label". */
function readWords(file: string): string[] {
  const rows = Array.from(readLines(file), ({ text }) => splitWords(text))
  const isTimed = ([start, end, label]: string[]): boolean =>
    /^\d+ \d{3,}$/.test(`${start} ${end}`) && !!label
  if (rows.length === 0 || !rows.every(isTimed)) return rows.flat()
  // TIMIT gives a whole sentence after one pair of times.
  if (rows.length === 1) return rows[0].slice(2)
  return readLabelFile(file, { exactTimes: true }).segments.map(({ name }) => name)
}

function readPlainFolder({ folder, files }: CorpusPlace): CorpusListing {
  const names = files()
  const stemOf = (name: string): string =>
    path.posix.join(path.posix.dirname(name), keyOfFile(name)).normalize('NFC')
  const transcripts = new Map(
    names
      .filter((name) => transcriptExtensions.includes(extensionOf(name)))
      .map((name) => [stemOf(name), name]),
  )
  const recordings = names.filter(isRecordingName)
  // Speakers' folders often repeat file names, and then the folder is part of the key.
  const namesSuffice = new Set(recordings.map(keyOfFile)).size === recordings.length
  const requireUnique = uniqueKeys()
  const utterances = recordings.map((name) => {
    const key = namesSuffice ? keyOfFile(name) : stemOf(name)
    const file = path.join(folder, name)
    requireUnique(key, { file })
    const transcript = transcripts.get(stemOf(name))
    const speaker = name.includes('/') ? `${path.posix.dirname(name)}/` : key
    return {
      key,
      speaker,
      recording: key,
      file,
      words: transcript === undefined ? undefined : readWords(path.join(folder, transcript)),
    }
  })
  return { utterances, skipped: [] }
}

export const plain: CorpusLayout = { fits: () => true, read: readPlainFolder }
