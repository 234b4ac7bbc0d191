// A reading position means something only for one list of utterances, so all who share a position must have that list.
import { createHash } from 'node:crypto'
import { bytesOf } from '../formats/io/bytes.ts'
import { formChunks } from '../corpus/index/chunks.ts'
import type { Corpus } from '../corpus/corpus.ts'
import type { StageProgress } from '../schema/run/checkpoint.ts'
import { InputError } from '../schema/errors.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { Session } from '../runs/session/session.ts'

type Reading = NonNullable<StageProgress['reading']>

/** With fewer chunks to a rank, some ranks have far more to do than others. */
const leastChunksPerRank = 4

function requireSameInAllRanks({ group }: Session, reading: Reading): void {
  const all = group.allGather(reading)
  const odd = all.findIndex(({ digest }) => digest !== all[0].digest)
  if (odd < 0) return
  throw new InputError(
    `Ranks 0 and ${odd} see different corpora (${all[0].utterances} and ${all[odd].utterances} usable utterances). Give every machine the same files.`,
  )
}

function noteTooFewChunks({ job, group, sink }: Session, corpus: Corpus): void {
  if (job.reader.distribution !== 'chunks' || group.ranks === 1) return
  const chunks = formChunks(corpus.index.frames, job.reader).length
  if (chunks >= leastChunksPerRank * group.ranks) return
  sink.note(
    `The corpus has too few chunks (${chunks}) to keep ${group.ranks} ranks busy. Lower reader.chunkFrames, or set reader.distribution to split.`,
  )
}

/** Checks the stage's corpus against the other ranks', and against what `progress` was saved with. Gives what to save. */
export function agreeOnCorpus(
  session: Session,
  stage: StageConfig,
  corpus: Corpus,
  { reading: saved, position, epoch }: StageProgress,
): Reading {
  const { keys, frames } = corpus.index
  const hash = createHash('sha256').update(bytesOf(frames))
  for (const key of keys) hash.update(`${key}\n`)
  const reading = { utterances: keys.length, digest: hash.digest('hex'), ranks: session.group.ranks }
  requireSameInAllRanks(session, reading)
  noteTooFewChunks(session, corpus)
  if (!saved) return reading

  const inEpoch = `epoch ${epoch} of stage "${stage.name}"`
  const orAfresh = 'or start a new run from this one’s weights with startFrom.run'
  if (saved.digest !== reading.digest) {
    const change = `${saved.utterances} usable utterances then, ${reading.utterances} now`
    if (position) {
      throw new InputError(
        `The corpus has changed since the checkpoint in the middle of ${inEpoch} (${change}). Put it back as it was, ${orAfresh}.`,
      )
    }
    session.sink.note(`The corpus changed before ${inEpoch}: ${change}.`)
  }
  const { mode } = stage.minibatch
  const isBoundToRanks =
    mode === 'truncated' || (mode === 'utterances' && session.job.reader.distribution === 'chunks')
  if (position && isBoundToRanks && saved.ranks !== reading.ranks) {
    throw new InputError(
      `Each process had its own place in ${inEpoch}. Resume with as many (${saved.ranks}), ${orAfresh}.`,
    )
  }
  return reading
}
