import fs from 'node:fs'
import path from 'node:path'
import { isFile, isFolder } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { InputError } from '../../schema/errors.ts'
import { kaldi } from './kaldi.ts'
import type { CorpusLayout, CorpusListing, CorpusPlace } from './layout.ts'
import { librispeech } from './librispeech.ts'
import { plain } from './plain.ts'

/** The first that fits is taken. */
const layouts: readonly CorpusLayout[] = [kaldi, librispeech, plain]

function placeOf(named: string): CorpusPlace {
  if (!isFile(named) && !isFolder(named))
    throw new InputError('no such file or folder. Check the path.', { file: named })
  const manifest = isFile(named) ? path.resolve(named) : undefined
  const folder = manifest ? path.dirname(manifest) : path.resolve(named)
  let files: string[] | undefined
  const listFiles = (): string[] =>
    fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .map((name) => name.split(path.sep).join('/'))
      .filter((name) => !/(^|\/)\./.test(name))
      .sort()
  return { folder, manifest, files: () => (files ??= listFiles()) }
}

/** The utterances of a folder or a manifest, in any layout. Opens no recording. */
export function listCorpus(named: string): CorpusListing {
  const place = placeOf(named)
  const listing = (layouts.find((layout) => layout.fits(place)) ?? plain).read(place)
  if (listing.utterances.length > 0) return listing
  const [first] = listing.skipped
  throw new InputError(
    first
      ? `no utterance has a recording. The first, ${quoted(first.key)}, ${first.reason}.`
      : 'holds no recordings. Give a folder of audio files or a corpus’s manifest.',
    { file: named },
  )
}
