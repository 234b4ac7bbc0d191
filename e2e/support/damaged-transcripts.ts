import fs from 'node:fs'
import path from 'node:path'

/**
 * Copies a Kaldi data folder to `out` with one word dropped, added or replaced in each of `count` transcripts, chosen
 * at random. `random(n)` gives a whole number below n. Returns the kind of damage by key.
 */
export function damageTranscripts(folder, out, count, random) {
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
