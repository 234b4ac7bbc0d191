// Writes a corpus again in its own layout, less some utterances and with some transcripts replaced.
import fs from 'node:fs'
import path from 'node:path'
import { checkOutputs, noteOutput, protectInputs } from '../../formats/io/guard.ts'
import { linkOrCopy } from '../../formats/io/link.ts'
import { extensionOf, isFile, isFolder } from '../../formats/io/paths.ts'
import { writeFileAtomically, writingTo } from '../../formats/io/write.ts'
import { InputError } from '../../schema/errors.ts'
import type { SetName } from '../../schema/utterance-id.ts'
import { type CorpusEdits, type FileChanges, isRecordingName } from './layout.ts'
import { openPlace, placeOf } from './list-corpus.ts'

export interface WrittenCorpus {
  readonly kept: number
  readonly dropped: number
  readonly corrected: number
  readonly notes: readonly string[]
}

/** Recordings are linked where that can be done. All else is copied, since it may be edited. */
function carryOver(source: string, target: string): void {
  writingTo(target, () => {
    fs.mkdirSync(path.dirname(target), { recursive: true })
    fs.rmSync(target, { force: true })
    if (isRecordingName(source)) linkOrCopy(source, target)
    else fs.copyFileSync(source, target)
  })
  noteOutput(target)
}

function writeFolder(from: string, out: string, unchanged: readonly string[], changes: FileChanges): void {
  const names = new Set([
    ...unchanged,
    ...[...changes].flatMap(([name, text]) => (text === null ? [] : name)),
  ])
  const sameFile = (name: string): boolean => {
    const [source, target] = [from, out].map((folder) =>
      fs.statSync(path.join(folder, name), { throwIfNoEntry: false }),
    )
    return !changes.has(name) && source?.ino === target?.ino && source?.dev === target?.dev
  }
  // A recording that an earlier copy linked is in place already.
  const toWrite = [...names].filter((name) => !sameFile(name))
  const stale = [...changes.keys()].find((name) => !names.has(name) && isFile(path.join(out, name)))
  if (stale)
    throw new InputError(`holds ${stale}, which is to be left out. Choose a new folder.`, { file: out })
  checkOutputs(toWrite.map((name) => path.join(out, name)))
  for (const name of toWrite) {
    const text = changes.get(name)
    if (typeof text === 'string') writeFileAtomically(path.join(out, name), text)
    else carryOver(path.join(from, name), path.join(out, name))
  }
}

/**
 * A manifest gives a manifest, with the lines of untouched utterances as they were, and a folder gives a folder.
 * `edits` are by the keys of `listCorpus(data, set)`.
 */
export function writeCorpus(data: string, out: string, edits: CorpusEdits, set?: SetName): WrittenCorpus {
  const place = placeOf(data, set)
  const opened = openPlace(place)
  const { manifest, utterances } = opened
  const target = path.resolve(out)
  const oneLine = new Map(
    Array.from(edits, ([key, typed]) => [key, typed?.trim().replace(/\s+/g, ' ') ?? null]),
  )
  const notes: string[] = []
  protectInputs(utterances.map(({ file }) => file))

  if (manifest && !isFolder(target) && (place.manifest || extensionOf(target) === extensionOf(manifest))) {
    const folder = path.dirname(target)
    writeFileAtomically(target, opened.changesFor(oneLine, folder).get(manifest) ?? '')
    if (folder !== place.folder) notes.push(`Any relative paths in ${out} still count from ${place.folder}.`)
  } else {
    if (!opened.isOnlyLists && !place.manifest && (target + path.sep).startsWith(place.folder + path.sep))
      throw new InputError(
        'lies in the corpus, which would then hold everything twice. Choose a folder outside it.',
        { file: out },
      )
    const changes = opened.changesFor(oneLine, target)
    const isWhole = !opened.isOnlyLists && !(manifest && place.manifest)
    const unchanged = isWhole
      ? place.files().filter((name) => !changes.has(name) && isFile(path.join(place.folder, name)))
      : []
    protectInputs([...unchanged, ...changes.keys()].map((name) => path.join(place.folder, name)))
    writeFolder(place.folder, target, unchanged, changes)
  }
  const dropped = utterances.filter(({ key }) => edits.get(key) === null).length
  const corrected = utterances.filter(({ key }) => typeof edits.get(key) === 'string').length
  return { kept: utterances.length - dropped, dropped, corrected, notes }
}
