// From a corpus of recordings to a feature archive that the reader takes like any other.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { featureDimension } from '../../features/mel.ts'
import { statOf } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { InputError, isUserError } from '../../schema/errors.ts'
import type { FeatureConfig } from '../../schema/job/features.ts'
import { listCorpus } from '../layouts/list-corpus.ts'
import { archiveNames, type ArchiveRequest, readOutcomes, writeArchive } from './archive.ts'
import { describeArchive } from './describe.ts'
import { cacheEntry, makeWhole, noteUse, offerToCache, shareArchive } from './feature-cache.ts'
import {
  type PreparedFeatures,
  type PreparedUtterance,
  readPreparedFeatures,
  writeFeatureIndex,
} from './feature-index.ts'
import { protectInputs, unguarded } from '../../formats/io/guard.ts'
import type { CorpusListing } from '../layouts/layout.ts'
import type { SetName } from '../../schema/utterance-id.ts'

export interface FeatureRequest {
  /** A corpus in any layout. */
  readonly data: string
  /** Picks among the manifests of a folder that has several. */
  readonly set?: SetName
  /** Its utterances, if not all are wanted as they stand. */
  readonly listing?: CorpusListing
  /** For anything but training, pass it through `withoutAugmentation`. */
  readonly config: FeatureConfig
  /** A folder that is to hold the features for good. Without it they are only in the cache. */
  readonly out?: string
  /** Utterances with the same sound as one of these are left out. */
  readonly heldOut?: readonly PreparedUtterance[]
  /** Default: one a core. */
  readonly threads?: number
  /** Called with the share done, if there is anything to compute. It may throw, to stop the work. */
  readonly onProgress?: (share: number) => void
}

/** Raise it when the same recordings and settings would give other features. */
const methodVersion = 1

function digestOf(...lists: readonly Iterable<unknown>[]): string {
  const hash = createHash('sha256')
  for (const list of lists) for (const item of list) hash.update(`${JSON.stringify(item)}\n`)
  return hash.digest('hex').slice(0, 32)
}

/** Of all that shapes the archive. Transcripts do not, and a file is known by its inode, whatever path leads to it. */
function surveyRecordings({ utterances, config }: Pick<ArchiveRequest, 'utterances' | 'config'>): {
  signature: string
  fileBytes: Map<string, number>
} {
  const fileBytes = new Map<string, number>()
  function* sounds(): Generator<unknown> {
    for (const { key, speaker, file, channel, start, end } of utterances) {
      const found = statOf(file)
      const stats = found?.isFile() ? found : undefined
      if (stats) fileBytes.set(file, stats.size)
      yield [
        key,
        speaker,
        channel,
        start,
        end,
        stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs] : file,
      ]
    }
  }
  return { signature: digestOf([methodVersion, { ...config, specAugment: undefined }], sounds()), fileBytes }
}

/** Gives the folder that holds the archive. */
async function archiveInCache(signature: string, request: ArchiveRequest): Promise<string> {
  const entry = cacheEntry(signature)
  if (!readOutcomes(entry, request.config)) {
    fs.rmSync(entry, { recursive: true, force: true })
    await makeWhole(entry, (draft) => writeArchive(draft, request))
  }
  noteUse(signature)
  return entry
}

/** A run goes on without a cache that is full or may not be written, as on many clusters. Returns notes. */
async function archiveInFolder(out: string, signature: string, request: ArchiveRequest): Promise<string[]> {
  const notes = new Set<string>()
  const tryCache = async (work: () => void | Promise<void>): Promise<void> => {
    try {
      await work()
    } catch (error) {
      if (!isUserError(error)) throw error
      notes.add(
        `Features are not cached (${error.message}). LATTICEWORK_CACHE names another folder for them.`,
      )
    }
  }
  const clear = (): void => {
    for (const name of ['index.json', ...archiveNames]) fs.rmSync(path.join(out, name), { force: true })
  }
  fs.mkdirSync(out, { recursive: true })
  clear()
  await tryCache(() => {
    if (!readOutcomes(cacheEntry(signature), request.config)) return
    shareArchive(cacheEntry(signature), out)
    noteUse(signature)
  })
  if (readOutcomes(out, request.config)) return []
  clear()
  await writeArchive(out, request)
  await tryCache(() => offerToCache(out, signature))
  return [...notes]
}

/** Computes and normalises a corpus's features, unless `out` or the cache holds those of the same recordings. */
export async function prepareFeatures(request: FeatureRequest): Promise<PreparedFeatures> {
  const listing = request.listing ?? listCorpus(request.data, request.set)
  // Worker threads open the recordings, or nobody does.
  protectInputs(listing.utterances.map(({ file }) => file))
  return unguarded(() => prepareListed(listing, request))
}

async function prepareListed(listing: CorpusListing, request: FeatureRequest): Promise<PreparedFeatures> {
  const { data, config, out, heldOut = [], threads, onProgress } = request
  const { utterances } = listing
  const { signature: archiveSignature, fileBytes } = surveyRecordings({ utterances, config })
  const signature = digestOf([archiveSignature, listing.notes], utterances, listing.skipped, heldOut)
  const ready = out === undefined ? undefined : readPreparedFeatures(out)
  if (ready?.signature === signature) return ready

  const work = { utterances, fileBytes, config, threads, onProgress }
  const notes = out === undefined ? [] : await archiveInFolder(out, archiveSignature, work)
  const folder = out ?? (await archiveInCache(archiveSignature, work))
  const described = describeArchive(listing, readOutcomes(folder, config) ?? [], config, heldOut)
  if (described.utterances.length === 0) {
    const { key, reason } = described.skipped[listing.skipped.length]
    throw new InputError(`none of the recordings can be used. The first, ${quoted(key)}, ${reason}`, {
      file: data,
    })
  }
  return writeFeatureIndex(out ?? path.join(folder, signature), {
    ...described,
    notes: [...described.notes, ...notes],
    signature,
    dimension: featureDimension(config),
    archive: path.resolve(folder, archiveNames[0]),
  })
}
