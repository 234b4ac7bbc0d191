// What the layouts share that list their utterances in one file, a line each.
import path from 'node:path'
import { readHead, withSource } from '../../../formats/io/bytes.ts'
import { isFile, keyOfFile, listedPathResolver } from '../../../formats/io/paths.ts'
import { uniqueKeys } from '../../../formats/keys.ts'
import { InputError } from '../../../schema/errors.ts'
import { someOf } from '../../../schema/quantities.ts'
import { explain } from '../../../schema/skip-cause.ts'
import type { SkippedUtterance } from '../../corpus-types.ts'
import {
  type CorpusEdits,
  type CorpusLayout,
  type CorpusPlace,
  editedLines,
  type FileChanges,
  isRecordingName,
  type SpokenUtterance,
} from '../layout.ts'

export interface ManifestRow {
  readonly line: number
  readonly entry: SpokenUtterance | SkippedUtterance
  /** The text of its line with another transcript. */
  readonly corrected: (text: string, typed: string) => string
  /** The text of its line without it, for a line that holds several. Null, the default, leaves out the line. */
  readonly without?: (text: string) => string | null
}

export interface ManifestFormat {
  /** Of a manifest's name in a folder. A file that the user names may have any. */
  readonly name: RegExp
  /** Of its first characters. */
  readonly head: RegExp
  readonly rowsOf: (file: string, place: CorpusPlace) => Iterable<ManifestRow>
}

const headBytes = 1 << 16

/** Enough to know ASCII in any encoding, without refusing a file that is none of our business. */
export function headOf(file: string): string {
  const bytes = withSource(file, (source) => readHead(source, headBytes).toString('latin1'), false)
  return bytes.replaceAll('\0', '').replace(/^[\s\x80-\xff]+/, '')
}

/** A line of JSON with one of its fields replaced. */
export function withField(text: string, field: string, value: unknown): string {
  return JSON.stringify({ ...(JSON.parse(text) as object), [field]: value })
}

/** The manifest for the set, such as train.tsv or dev_manifest.json; for no set, Common Voice's list of all good clips. */
function chooseAmong(names: readonly string[], { folder, set }: CorpusPlace): string {
  if (names.length === 1) return names[0]
  const wanted = {
    train: /(?<![a-z])train/i,
    dev: /(?<![a-z])(dev|val(id(ation)?)?)(?![a-z])/i,
    any: /^validated\./i,
  }
  const fitting = names.filter((name) => wanted[set ?? 'any'].test(name))
  if (fitting.length === 1) return fitting[0]
  throw new InputError(`holds several manifests: ${someOf(names, 8)}. Name the one that you mean.`, {
    file: folder,
  })
}

function editedManifest(file: string, rows: readonly ManifestRow[], edits: CorpusEdits): string {
  const byLine = new Map<number, ManifestRow[]>()
  for (const row of rows)
    if (edits.has(row.entry.key)) byLine.set(row.line, [...(byLine.get(row.line) ?? []), row])
  return editedLines(file, (written, line) =>
    (byLine.get(line) ?? []).reduce<string | null>((text, { entry, corrected, without }) => {
      const typed = edits.get(entry.key)
      return text === null
        ? null
        : typeof typed === 'string'
          ? corrected(text, typed)
          : (without?.(text) ?? null)
    }, written),
  )
}

export function manifestLayout(format: ManifestFormat): CorpusLayout {
  return (place) => {
    const { folder, manifest: named } = place
    const candidates = named
      ? [path.basename(named)]
      : place.files().filter((name) => !name.includes('/') && format.name.test(name))
    const names = candidates.filter((name) => format.head.test(headOf(path.join(folder, name))))
    if (names.length === 0) return undefined
    const manifest = chooseAmong(names, place)
    const file = path.join(folder, manifest)
    const rows = [...format.rowsOf(file, place)]
    const requireUnique = uniqueKeys()
    for (const { entry, line } of rows) requireUnique(entry.key, { file, line })
    const utterances = rows.flatMap(({ entry }) => ('file' in entry ? entry : []))

    // A folder's only manifest should account for every recording in it.
    const recordings = named || names.length > 1 ? [] : place.files().filter(isRecordingName)
    const outside = (listed: readonly SpokenUtterance[]): string[] => {
      const files = new Set(listed.map((utterance) => utterance.file))
      return recordings.filter((name) => !files.has(path.join(folder, name)))
    }
    const unlisted = new Set(outside(utterances))
    return {
      utterances,
      skipped: [
        ...rows.flatMap(({ entry }) => ('file' in entry ? [] : entry)),
        ...Array.from(unlisted, (key) => ({ key, ...explain({ kind: 'notInManifest', manifest }) })),
      ],
      notes:
        names.length > 1
          ? [`Of ${someOf(names, 8)}, ${manifest} was read. To take another, name that file.`]
          : [],
      manifest,
      changesFor(edits) {
        const changes: FileChanges = new Map([[manifest, editedManifest(file, rows, edits)]])
        for (const name of outside(utterances.filter(({ key }) => edits.get(key) !== null)))
          if (!unlisted.has(name)) changes.set(name, null)
        return changes
      },
    }
  }
}

/** Gives a search for the recording that a manifest names by its path, or by its name alone, with any extension. */
export function recordingFinder(
  manifest: string,
  subfolder: string,
  extension: string,
  place: CorpusPlace,
): (written: string) => string {
  const resolve = listedPathResolver(manifest, {
    folders: [path.join(place.folder, subfolder), place.folder],
  })
  let byName: Map<string, string> | undefined
  return (written) => {
    const file = resolve(isRecordingName(written) ? written : written + extension)
    if (isFile(file)) return file
    byName ??= new Map(
      place
        .files()
        .filter(isRecordingName)
        .map((name) => [keyOfFile(name), path.join(place.folder, name)]),
    )
    return byName.get(keyOfFile(file)) ?? file
  }
}
