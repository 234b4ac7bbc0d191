// How many damaged transcripts `latticework suspects` finds, and how often it names the right place. Build first.
//   node e2e/bench/suspects.js unseen DATA SEED MODEL [flags of suspects]   30 damaged, in a corpus that MODEL never saw
//   node e2e/bench/suspects.js trained DATA SEED RECIPE [--set key=value]   20 damaged, in the corpus that RECIPE trains on
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { randomFrom } from '../../dist/electron/engine/backend/random.js'
import { listCorpus } from '../../dist/electron/engine/corpus/layouts/list-corpus.js'
import { latticework } from './harness/jobs.js'

const checks = {
  unseen: { damaged: 30, top: 45, found: 27, placed: 24 },
  trained: { damaged: 20, top: 40, found: 19 },
}

/**
 * Writes a corpus as a Kaldi folder, with one word dropped, added or replaced in each of `count` transcripts. A new word is
 * any of the corpus's vocabulary. `random(n)` gives a whole number below n. Returns the damage by key.
 */
function damageTranscripts(data, out, count, random) {
  const utterances = listCorpus(data).utterances.map((utterance) => ({
    ...utterance,
    words: [...utterance.words],
  }))
  const vocabulary = [...new Set(utterances.flatMap(({ words }) => words))]
  const damaged = new Map()
  while (damaged.size < count) {
    const { key, words } = utterances[random(utterances.length)]
    const kind = ['dropped', 'added', 'replaced'][damaged.size % 3]
    const [at, word] = [random(words.length), vocabulary[random(vocabulary.length)]]
    if (damaged.has(key) || word === words[at] || (kind === 'dropped' && words.length < 2)) continue
    const [gone] = words.splice(at, kind === 'added' ? 0 : 1, ...(kind === 'dropped' ? [] : [word]))
    damaged.set(key, {
      at,
      width: kind === 'dropped' ? 0 : 1,
      what: `${kind}: ${gone ?? ''} ${kind === 'dropped' ? '' : word}`,
    })
  }
  fs.mkdirSync(out, { recursive: true })
  const lists = {
    text: ({ words }) => words.join(' '),
    utt2spk: ({ speaker }) => speaker,
    'wav.scp': ({ file }) => file,
  }
  for (const [name, valueOf] of Object.entries(lists))
    fs.writeFileSync(
      path.join(out, name),
      utterances.map((each) => `${each.key} ${valueOf(each)}\n`).join(''),
    )
  return damaged
}

/** The first edit covers the damaged word or the gap, and at most one word more. */
function namesPlace({ edits: [edit] = [] }, { at, width }) {
  return (
    edit && edit.at <= at && at + width <= edit.at + edit.written.length && edit.written.length <= width + 1
  )
}

const withProgress = (...args) => latticework(args, { stdio: ['ignore', 'pipe', 'inherit'] })

const [name, data, seed, model, ...flags] = process.argv.slice(2)
const goal = checks[name]
// With SUSPECTS_FOLDER set, the damaged corpus and the run are kept there, and a run that is there is used again.
const keptIn = process.env.SUSPECTS_FOLDER
const scratch = keptIn ?? fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-'))
try {
  const [corpus, run] = ['corpus', 'run'].map((name) => path.join(scratch, name))
  const damaged = damageTranscripts(data, corpus, goal.damaged, randomFrom(Number(seed)))
  if (name === 'trained' && !fs.existsSync(run))
    withProgress('train', model, '--out', run, '--set', `train=${corpus}`, ...flags)
  const what = name === 'trained' ? [run] : [model, '--data', corpus, ...flags]
  const { utterances, caveat } = withProgress('suspects', ...what, '--top', '100000')
  const top = utterances.slice(0, goal.top).filter(({ key }) => damaged.has(key))
  const placed = top.filter((suspect) => namesPlace(suspect, damaged.get(suspect.key)))
  const flagged = utterances.filter(({ standsOut }) => standsOut)

  console.log(
    `${top.length} of ${damaged.size} damaged transcripts are in the top ${goal.top} (goal: ${goal.found})`,
  )
  console.log(`${placed.length} of those have the right place${goal.placed ? ` (goal: ${goal.placed})` : ''}`)
  console.log(
    `${flagged.length} of ${utterances.length} stand out, of which ${flagged.filter(({ key }) => damaged.has(key)).length} were damaged`,
  )
  if (caveat) console.log(caveat)
  utterances.forEach((suspect, rank) => {
    if (damaged.has(suspect.key) && !placed.includes(suspect))
      console.log(`  ${rank + 1}. ${suspect.key} (${damaged.get(suspect.key).what}): ${suspect.reasons[0]}`)
  })
  process.exitCode = Number(top.length < goal.found || placed.length < (goal.placed ?? 0))
} finally {
  if (!keptIn) fs.rmSync(scratch, { recursive: true, force: true })
}
