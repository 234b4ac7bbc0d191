import fs from 'node:fs'
import path from 'node:path'
import { isFile, isFolder } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { InputError } from '../../schema/errors.ts'
import type { SetName } from '../../schema/utterance-id.ts'
import { kaldi } from './kaldi.ts'
import type { CorpusLayout, CorpusListing, CorpusPlace, OpenedCorpus } from './layout.ts'
import { commonVoice } from './manifests/common-voice.ts'
import { lhotseCuts, lhotseSupervisions } from './manifests/lhotse.ts'
import { ljspeech } from './manifests/ljspeech.ts'
import { nemo } from './manifests/nemo.ts'
import { librispeech } from './trees/librispeech.ts'
import { libritts } from './trees/libritts.ts'
import { plain } from './trees/plain.ts'
import { textGrids } from './trees/textgrid.ts'
import { vctk } from './trees/vctk.ts'

/** The first that fits is taken. A folder that fits none is a plain one. */
const layouts: readonly CorpusLayout[] = [
  kaldi,
  nemo,
  lhotseCuts,
  lhotseSupervisions,
  commonVoice,
  ljspeech,
  librispeech,
  libritts,
  vctk,
  textGrids,
]

/** Follows links to folders, but not one that leads back to a folder above it. */
function filesBelow(folder: string, above: readonly string[] = []): string[] {
  const real = fs.realpathSync(folder)
  if (above.includes(real)) return []
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name)
    if (entry.name.startsWith('.') || entry.name === 'lost+found') return []
    if (!entry.isDirectory() && !(entry.isSymbolicLink() && isFolder(file))) return entry.name
    return filesBelow(file, [...above, real]).map((name) => `${entry.name}/${name}`)
  })
}

export function placeOf(named: string, set?: SetName): CorpusPlace {
  if (!isFile(named) && !isFolder(named))
    throw new InputError('no such file or folder. Check the path.', { file: named })
  const manifest = isFile(named) ? path.resolve(named) : undefined
  const folder = manifest ? path.dirname(manifest) : path.resolve(named)
  let files: string[] | undefined
  return { folder, manifest, set, files: () => (files ??= filesBelow(folder).sort()) }
}

export function openPlace(place: CorpusPlace): OpenedCorpus {
  for (const layout of layouts) {
    const opened = layout(place)
    if (opened) return opened
  }
  if (!place.manifest) return plain(place)
  throw new InputError(
    'is not a corpus’s manifest: NeMo’s lines, Lhotse’s cuts or supervisions, Common Voice’s TSV, LJSpeech’s ' +
      'metadata.csv or Kaldi’s wav.scp. For recordings with their transcripts beside them, name the folder.',
    { file: place.manifest },
  )
}

/** The utterances of a folder or a manifest, in any layout. Opens no recording. */
export function listCorpus(named: string, set?: SetName): CorpusListing {
  const { utterances, skipped, notes } = openPlace(placeOf(named, set))
  if (utterances.length > 0) return { utterances, skipped, notes }
  const [first] = skipped
  throw new InputError(
    first
      ? `no utterance has a recording. The first, ${quoted(first.key)}, ${first.reason}.`
      : 'holds no recordings. Give a folder of audio files or a corpus’s manifest.',
    { file: named },
  )
}
