// Corrections of version 1 named no set, and knew a boundary only by its time in the labels that were on screen.
import path from 'node:path'
import { LRUCache } from 'lru-cache'
import { readCorrectionsFile } from '../../corpus/corrections/file.ts'
import { openIdentities } from '../../corpus/identities.ts'
import { phoneOfUnitName } from '../../corpus/lattices/cntk-family.ts'
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { readAlignments } from '../../formats/alignments.ts'
import type { Interval } from '../../formats/intervals.ts'
import { openMatrices } from '../../formats/matrix-files.ts'
import { isUserError } from '../../schema/errors.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import {
  type AnyPin,
  type Correction,
  correctionsFormatVersion,
  type Pin,
  pinBefore,
} from '../../schema/run/corrections.ts'
import type { StageSetup } from '../../schema/run/stage-setup.ts'
import { isRunFolder, listCheckpoints, readJob } from '../run-folder.ts'
import { readStageSetup } from '../stage-setup.ts'

const sameTimeSeconds = 1e-4

/** Of the stages that have begun, last first. */
function setupsOf(folder: string): StageSetup[] {
  if (!isRunFolder(folder)) return []
  const begun = readJob(folder).stages.slice(0, (listCheckpoints(folder).at(-1)?.stage ?? -1) + 1)
  return begun.map(({ name }) => readStageSetup(folder, name)).reverse()
}

/** For each of `keys`, its phones in each of the run's own alignments. */
function alignedPhones(
  setups: readonly StageSetup[],
  keys: readonly string[],
): Map<string, (readonly Interval[])[]> {
  const found = new Map(keys.map((key): [string, (readonly Interval[])[]] => [key, []]))
  for (const { corpus } of keys.length > 0 ? setups : []) {
    for (const { key, tiers } of corpus.labels ? readAlignments(corpus.labels) : [])
      found.get(key)?.push(tiers.find(({ name }) => name === 'phones')?.intervals ?? [])
  }
  return found
}

/** Names the pins after the alignment that has most of their boundaries. Those that none has are lost. */
function namedPins(
  pins: readonly AnyPin[],
  alignments: readonly (readonly Interval[])[],
  speed: number,
): Pin[] {
  const namedIn = (phones: readonly Interval[]): Pin[] =>
    pins.flatMap((pin) => {
      if (!('from' in pin)) return pin
      const index = phones.findIndex(({ start }) => Math.abs(start * speed - pin.from) < sameTimeSeconds)
      return index > 0
        ? pinBefore(
            phones.map(({ text }) => phoneOfUnitName(text)),
            index,
            pin.seconds,
          )
        : []
    })
  return alignments.map(namedIn).reduce((best, named) => (named.length > best.length ? named : best), [])
}

/** For a job that makes its own alignments, in which a time alone would pick some other boundary. */
function withNamedPins(corrections: readonly Correction[], madeIn: string): Correction[] {
  const setups = setupsOf(madeIn)
  const pinned = corrections.filter(({ boundaries }) => boundaries?.length)
  const phones = alignedPhones(
    setups,
    pinned.map(({ key }) => key),
  )
  const idOf = setups.length > 0 ? openIdentities(setups[0].corpus, 'train') : undefined
  // The boundaries of a copy at another speed were kept under the copy's key.
  const merged = new Map<string, Correction>()
  for (const { boundaries = [], ...correction } of corrections) {
    const { key, speed } = idOf?.(correction.key) ?? { key: correction.key, speed: 1 }
    const pins = namedPins(boundaries, phones.get(correction.key) ?? [], speed)
    merged.set(key, { ...merged.get(key), ...correction, key, ...(pins.length > 0 && { boundaries: pins }) })
  }
  return [...merged.values()]
}

/** A key belongs to the held-out set only if the training set lacks it. */
function withSets(
  corrections: readonly Correction[],
  { train, dev, features, devFeatures, featurePrefix }: CorpusConfig,
): Correction[] {
  const keysOf = (recordings?: string, list?: string): Set<string> => {
    const listed = recordings
      ? listCorpus(recordings).utterances
      : list
        ? openMatrices(list, { prefix: featurePrefix }).entries
        : []
    return new Set(listed.map(({ key }) => key))
  }
  const heldOut = keysOf(dev, devFeatures)
  const trained = corrections.some(({ key }) => heldOut.has(key)) ? keysOf(train, features) : new Set()
  return corrections.map((correction) =>
    heldOut.has(correction.key) && !trained.has(correction.key) ? { ...correction, set: 'dev' } : correction,
  )
}

function migrated(
  utterances: readonly Correction[],
  file: string,
  corpus: CorpusConfig,
): readonly Correction[] {
  const makesAlignments = corpus.train && !corpus.labels && !corpus.labelFiles
  const named = makesAlignments ? withNamedPins(utterances, path.dirname(file)) : utterances
  try {
    return withSets(named, corpus)
  } catch (error) {
    // The corpus may have moved. The window only ever corrected the training set.
    if (isUserError(error)) return named
    throw error
  }
}

/** Migrating reads the corpus, and the inspector asks at every utterance. */
const known = new LRUCache<string, readonly Correction[]>({ max: 4 })

/** A corrections file of any version, as a job on `corpus` is to take it. */
export function migratedCorrections(file: string, corpus: CorpusConfig): readonly Correction[] {
  const { version, utterances } = readCorrectionsFile(file)
  if (version === correctionsFormatVersion) return utterances
  const name = JSON.stringify([file, corpus, utterances])
  const corrections = known.get(name) ?? migrated(utterances, file, corpus)
  known.set(name, corrections)
  return corrections
}
