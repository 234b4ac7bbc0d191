// How fast the reader is, and how much memory it takes, on a generated corpus in the page cache.
//   npm run build && node e2e/bench/reader.js [hours] [frames|utterances|truncated|stacked ...]
// Needs 65 MB of temporary disk for each hour (default 100). Exits with 1 if a target is missed.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { encodeHtkFrames, encodeHtkHeader } from '../../dist/electron/engine/formats/htk/features.js'
import { randomFrom } from '../../dist/electron/engine/backend/random.js'

const hours = Number(process.argv[2] ?? 100)
const framesInHour = 360_000
const dim = 40
const classes = 3000
const targets = { framesPerSecond: 2_000_000, shuffledPerSecond: 3_000_000, peakBytes: 1e9, growth: 1.5 }

const cases = [
  { name: 'frames', minibatch: { mode: 'frames', frames: 1024 } },
  { name: 'utterances', minibatch: { mode: 'utterances', utterances: 16, bucket: 128 } },
  { name: 'truncated', minibatch: { mode: 'truncated', frames: 20, channels: 64 } },
  {
    name: 'stacked',
    minibatch: { mode: 'frames', frames: 1024 },
    context: [5, 5],
    untargeted: true,
  },
]

/** An archive for each hour, of utterances of 2 to 12 s, and one MLF whose states last 1 to 7 frames. */
function generate(folder) {
  const random = randomFrom(1)
  const noise = encodeHtkFrames(
    Float32Array.from({ length: framesInHour * dim }, () => random(2000) / 100 - 10),
  )
  fs.writeFileSync(
    path.join(folder, 'states'),
    Array.from({ length: classes }, (_, id) => `state_${id}\n`).join(''),
  )
  for (let hour = 0; hour < hours; hour++) {
    fs.writeFileSync(
      path.join(folder, `${hour}.htk`),
      Buffer.concat([encodeHtkHeader(framesInHour, dim), noise]),
    )
    const [list, labels] = [[], hour === 0 ? ['#!MLF!#\n'] : []]
    for (let first = 0; first < framesInHour;) {
      const frames = Math.min(200 + random(1000), framesInHour - first)
      const key = `speaker${hour}-utterance${list.length}`
      list.push(`${key}.fbk=.../${hour}.htk[${first},${(first += frames) - 1}]\n`)
      labels.push(`"*/${key}.lab"\n`)
      for (let start = 0, end; start < frames; start = end) {
        end = Math.min(frames, start + 1 + random(7))
        labels.push(`${start * 100000} ${end * 100000} state_${random(classes)}\n`)
      }
      labels.push('.\n')
    }
    for (const size of hour < hours / 10 ? ['small', 'large'] : ['large']) {
      fs.appendFileSync(path.join(folder, `${size}.scp`), list.join(''))
      fs.appendFileSync(path.join(folder, `${size}.mlf`), labels.join(''))
    }
  }
}

/** The peer: reading the same files and doing nothing with them. */
function plainReadSpeed(folder) {
  const buffer = Buffer.alloc(1 << 17)
  const start = performance.now()
  for (let hour = 0; hour < hours; hour++) {
    const descriptor = fs.openSync(path.join(folder, `${hour}.htk`))
    while (fs.readSync(descriptor, buffer) > 0);
    fs.closeSync(descriptor)
  }
  return (hours * framesInHour) / ((performance.now() - start) / 1000)
}

/** Each sweep runs in a process of its own, so that its peak memory is its own. */
function sweep(folder, size, { minibatch, context }) {
  const file = (name) => path.join(folder, name)
  const job = {
    corpus: { features: file(`${size}.scp`), labels: file(`${size}.mlf`), states: file('states') },
    reader: { window: framesInHour, context },
    stages: [{ name: 'read', criterion: { kind: 'cross-entropy' }, minibatch }],
  }
  const script = path.join(import.meta.dirname, 'reader-sweep.js')
  const child = spawnSync(process.execPath, [script, JSON.stringify(job)], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  if (child.status !== 0) throw new Error(`The sweep ended with status ${child.status}.`)
  return JSON.parse(child.stdout)
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-bench-'))
try {
  generate(folder)
  const plain = plainReadSpeed(folder)
  const asked = process.argv.slice(3)
  const rows = cases
    .filter(({ name }) => asked.length === 0 || asked.includes(name))
    .map((one) => {
      const [small, large] = ['small', 'large'].map((size) => sweep(folder, size, one))
      const speed = large.frames / large.seconds
      const growth = large.peakBytes / small.peakBytes
      const isMet =
        large.frames === hours * framesInHour &&
        (one.untargeted ||
          speed >= (one.name === 'frames' ? targets.shuffledPerSecond : targets.framesPerSecond)) &&
        large.peakBytes < targets.peakBytes &&
        growth <= targets.growth
      if (!isMet) process.exitCode = 1
      const rounded = (value) => Number(value.toPrecision(3))
      return {
        mode: one.name,
        'open, s': rounded(large.openSeconds),
        'M frames/s': rounded(speed / 1e6),
        'M frames/CPU s': rounded(large.frames / large.cpuSeconds / 1e6),
        'of plain reads': rounded(speed / plain),
        [`MB, ${hours} h`]: rounded(large.peakBytes / 1e6),
        [`MB, ${hours / 10} h`]: rounded(small.peakBytes / 1e6),
        growth: rounded(growth),
        targets: isMet ? 'met' : 'MISSED',
      }
    })
  console.table(rows)
} finally {
  fs.rmSync(folder, { recursive: true })
}
