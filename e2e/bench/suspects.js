// How many damaged transcripts `latticework suspects` finds. Build first.
//   node e2e/bench/suspects.js DATA SEED RECIPE [--set key=value ...]
// DATA is a Kaldi data folder with text, utt2spk, and a wav.scp whose paths are absolute or start at DATA's parent.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { randomFrom } from '../../dist/electron/engine/backend/random.js'
import { root } from '../../resources/scripts/setup/shell.js'

/**
 * Copies a Kaldi data folder to `out` with one word dropped, added or replaced in each of `count` transcripts, chosen
 * at random. `random(n)` gives a whole number below n. Returns the kind of damage by key.
 */
function damageTranscripts(folder, out, count, random) {
  const rowsOf = (name) =>
    fs
      .readFileSync(path.join(folder, name), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(/\s+/))
  const rows = rowsOf('text')
  const vocabulary = [...new Set(rows.flatMap((row) => row.slice(1)))]
  const damaged = new Map()
  while (damaged.size < count) {
    const row = rows[random(rows.length)]
    const kind = ['dropped', 'added', 'replaced'][damaged.size % 3]
    const [place, word] = [1 + random(row.length - 1), vocabulary[random(vocabulary.length)]]
    if (damaged.has(row[0]) || word === row[place] || (kind === 'dropped' && row.length < 3)) continue
    row.splice(place, kind === 'added' ? 0 : 1, ...(kind === 'dropped' ? [] : [word]))
    damaged.set(row[0], kind)
  }
  const write = (name, rows) =>
    fs.writeFileSync(path.join(out, name), rows.map((row) => `${row.join(' ')}\n`).join(''))
  fs.mkdirSync(out, { recursive: true })
  write('text', rows)
  write('utt2spk', rowsOf('utt2spk'))
  write(
    'wav.scp',
    rowsOf('wav.scp').map(([key, file]) => [key, path.resolve(folder, '..', file)]),
  )
  return damaged
}

const [data, seed, recipe, ...settings] = process.argv.slice(2)
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-'))
const latticework = (...args) =>
  JSON.parse(
    execFileSync(process.execPath, [path.join(root, 'electron/cli/latticework.js'), ...args, '--json'], {
      stdio: ['ignore', 'pipe', 'inherit'],
    }),
  )
try {
  const [train, run] = ['train', 'run'].map((name) => path.join(scratch, name))
  const damaged = damageTranscripts(data, train, 20, randomFrom(Number(seed)))
  latticework('train', recipe, '--out', run, '--set', `train=${train}`, ...settings)
  const top = latticework('suspects', run, '--top', '40').utterances.map(({ key }) => key)
  console.log(
    `${top.filter((key) => damaged.has(key)).length} of ${damaged.size} damaged transcripts are in the top 40`,
  )
  for (const [key, kind] of damaged) if (!top.includes(key)) console.log(`missed: ${key} (a word ${kind})`)
} finally {
  fs.rmSync(scratch, { recursive: true, force: true })
}
