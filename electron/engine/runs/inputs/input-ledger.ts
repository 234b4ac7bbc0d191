// inputs.jsonl: a fingerprint of all that a run has trained on. Weights mean something only with those very inputs.
import fs from 'node:fs'
import { quoted } from '../../formats/io/text.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { InputError } from '../../schema/errors.ts'
import { countOf } from '../../schema/quantities.ts'
import { readLog } from '../logs.ts'
import { runFile } from '../run-folder.ts'
import { beginActivity, type Session } from '../session/session.ts'
import { fileOf, Fingerprint, fingerprintsOf, type Input, inputsOf } from './fingerprints.ts'
import { keepLexicon } from './own-lexicon.ts'

const mostShown = 6

const identityOf = (kind: string, name: string): string => `${kind} ${name}`

function readLedger(folder: string): Fingerprint[] {
  const file = runFile(folder, 'inputs')
  return fs.existsSync(file) ? [...readLog(file, Fingerprint)] : []
}

/** The way out of every refusal to resume on other inputs. */
export function howToGoOn(folder: string): string {
  return (
    'Put back what was there, or go on from these weights in a new run:\n' +
    `  latticework train ${JSON.stringify(runFile(folder, 'job'))} --out NEW --set ${JSON.stringify(`startFrom.run=${folder}`)}`
  )
}

/** Adds what a stage reads and no stage before it did. Call it once the stage has proved able to read it all. */
export function recordInputs(session: Session, stageIndex: number): void {
  const { job, folder } = session
  const ledger = readLedger(folder)
  const known = new Set(ledger.map(({ input }) => input))
  const inputs = inputsOf(job, job.stages[stageIndex]).filter(({ key }) => !known.has(key))
  if (inputs.length === 0) return
  for (const input of inputs) {
    const onProgress = beginActivity(session, 'Fingerprinting the inputs')
    for (const fingerprint of fingerprintsOf(input, () => undefined, onProgress)) ledger.push(fingerprint)
  }
  if (job.corpus.lexicon && !known.has('corpus.lexicon')) keepLexicon(folder, job.corpus.lexicon)
  writeFileAtomically(
    runFile(folder, 'inputs'),
    ledger.map((entry) => `${JSON.stringify(entry)}\n`),
  )
}

/** What is gone is no change here: a run has its recordings' features, and the reader says what else it misses. */
function changesIn(session: Session, input: Input, before: readonly Fingerprint[]): string[] {
  const unseen = new Map(before.map((entry) => [identityOf(entry.kind, entry.name), entry]))
  const changes: string[] = []
  const onProgress = beginActivity(session, 'Comparing the inputs')
  for (const { kind, name, digest } of fingerprintsOf(
    input,
    (kind, name) => unseen.get(identityOf(kind, name)),
    onProgress,
  )) {
    const old = unseen.get(identityOf(kind, name))
    unseen.delete(identityOf(kind, name))
    if (old?.digest === digest) continue
    const change =
      kind === 'file'
        ? `${fileOf(input, name)} ${old ? 'has changed' : 'is new'}`
        : `the utterance ${quoted(name)} ${old ? 'has another transcript, speaker or span' : 'is new'}`
    changes.push(`  ${input.key}: ${change}\n`)
  }
  const gone = [...unseen.values()].filter(({ kind }) => kind === 'utterance')
  if (gone.length > 0) {
    session.sink.note(
      `${input.key} has lost ${countOf(gone.length, 'utterance')}, such as ${quoted(gone[0].name)}. The run goes on with the features and transcripts that it has kept.`,
    )
  }
  return changes
}

/**
 * Refuses to go on if something that the run has read is no longer the same. Recordings matter only `onResuming`: the
 * run does not read them again, but whoever edits them and resumes expects it to.
 */
export function requireSameInputs(session: Session, stageIndex: number, onResuming: boolean): void {
  const { job, folder } = session
  const ledger = readLedger(folder)
  const changes = inputsOf(job, job.stages[stageIndex])
    .filter(({ holds }) => onResuming || holds !== 'recordings')
    .flatMap((input) => {
      const before = ledger.filter((entry) => entry.input === input.key)
      return before.length > 0 ? changesIn(session, input, before) : []
    })
  if (changes.length === 0) return
  const rest = changes.length > mostShown ? `  and ${changes.length - mostShown} more\n` : ''
  throw new InputError(
    `The run’s inputs have changed since it trained on them:\n${changes.slice(0, mostShown).join('')}${rest}${howToGoOn(folder)}`,
  )
}
