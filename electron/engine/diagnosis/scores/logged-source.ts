// What a training loop in Python kept of its utterances: their targets and sound, and the logits of some.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { keyOfFile } from '../../formats/io/paths.ts'
import { readNpyMatrix } from '../../formats/npy.ts'
import { readLogSettings } from '../../runs/run-folder.ts'
import { LogFollower } from '../../runs/view/log-follower.ts'
import { clockOf, standardClock } from '../../schema/frame-clock.ts'
import { CriterionConfig } from '../../schema/job/criterion.ts'
import { skipped } from '../../schema/outcome.ts'
import { LoggedUtterance } from '../../schema/run/python-log.ts'
import type { SoundSource } from '../../schema/utterance-id.ts'
import { TokenSpeller } from '../../text/token-speller.ts'
import { inventoryOf, separatorAmong, spellingUnitOf } from '../../text/tokens.ts'
import { isNoiseMark } from '../../text/transcript.ts'
import { notesOnLength } from './recordings.ts'
import { type StoredSource, type StoredTargets, targetsOfLabels, targetsOfWords } from './stored-source.ts'

/** The last of `entries` at or before `step`, or else the first. */
function asOf<Entry extends { readonly step: number }>(
  entries: readonly Entry[],
  step = Infinity,
): Entry | undefined {
  return entries.findLast((entry) => entry.step <= step) ?? entries.at(0)
}

/** Oldest first. A file is named by a digest of its key, then its step. */
function keptLogits(folder: string, key: string): { step: number; file: string }[] {
  const logits = path.join(folder, 'logits')
  const digest = createHash('sha256').update(key).digest('hex').slice(0, 16)
  return (fs.existsSync(logits) ? fs.readdirSync(logits) : [])
    .filter((name) => name.startsWith(`${digest}.`))
    .map((name) => ({ step: Number(name.split('.')[1]), file: path.join(logits, name) }))
    .sort((a, b) => a.step - b.step)
}

/** Keeps up with the loop, which may still be running. */
function utteranceFollower(folder: string): (key: string) => readonly LoggedUtterance[] {
  const log = new LogFollower(path.join(folder, 'utterances.jsonl'))
  const byKey = new Map<string, LoggedUtterance[]>()
  return (key) => {
    for (const { entries } of log.newBatches()) {
      for (const entry of entries.flatMap((line) => LoggedUtterance.safeParse(line).data ?? []))
        byKey.set(entry.key, [...(byKey.get(entry.key) ?? []), entry])
    }
    return byKey.get(key) ?? []
  }
}

function spellerOf(names: readonly string[], blank: number): TokenSpeller {
  const unit = spellingUnitOf(names)
  const isLong = (name: string, id: number): boolean =>
    id !== blank && [...name].length > 1 && !isNoiseMark(name)
  // Tokens that have no mark between words, and are not single letters, are phones or whole words.
  const isSpelt = unit === 'pieces' || separatorAmong(names) !== null || !names.some(isLong)
  return new TokenSpeller(
    inventoryOf({ file: 'log.json', names }, names.length, blank, isSpelt ? unit : 'words'),
  )
}

function soundOf(utterance: LoggedUtterance | undefined): SoundSource | undefined {
  return utterance?.audio && { recording: keyOfFile(utterance.audio.file), ...utterance.audio }
}

export function openLoggedSource(folder: string): StoredSource {
  const { tokens: names, blank, frameSeconds } = readLogSettings(folder)
  const clock = frameSeconds === null ? standardClock : clockOf(frameSeconds)
  const speller = names ? spellerOf(names, blank) : undefined
  const historyOf = utteranceFollower(folder)
  return {
    criterion: CriterionConfig.parse({ kind: 'ctc', blank }),
    classNames: names ?? [],
    blank,
    tokens: speller?.tokens,
    clock,
    audioOf: (key) => soundOf(asOf(historyOf(key))),
    load(key, request = {}) {
      const kept = asOf(keptLogits(folder, key), request.step)
      const scores = kept && readNpyMatrix(kept.file)
      const utterance = asOf(historyOf(key), kept?.step ?? request.step)
      const own = utterance?.labels && speller?.targetOfLabels(utterance.labels)
      const typed = own?.words ?? utterance?.text?.match(/\S+/g) ?? []
      const words = request.words ?? (utterance?.text === undefined ? undefined : typed)
      const untold: StoredTargets = { supervision: skipped({ kind: 'noTranscript' }), words: typed }
      const targets =
        words && speller ? targetsOfWords(speller, words, scores) : own ? targetsOfLabels(own) : untold
      const audio = soundOf(utterance)
      const notes = scores
        ? notesOnLength(audio, scores.rows, clock)
        : [
            'The log has no logits of this utterance. It keeps those of the worst and of a sample, within its disk budget.',
          ]
      if (kept && request.step !== undefined && kept.step !== request.step)
        notes.push(
          `These are the logits of step ${kept.step}. The log did not keep those of step ${request.step}.`,
        )
      return { ...targets, typed, scores, step: kept?.step, audio, notes }
    },
    close() {},
  }
}
