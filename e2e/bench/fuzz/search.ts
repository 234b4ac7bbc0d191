// One parser's search, in a process that fuzz.js watches.
import fs from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { inspectFile } from '../../../electron/engine/formats/inspect.ts'
import { damagedCopies, valueOrRefusal } from '../../../electron/engine/formats/testing/damage.ts'
import { contentOf } from '../../../electron/engine/formats/testing/samples.ts'
import { parsers } from './parsers.ts'

export const parserNames = Object.keys(parsers)

const batchSize = 50
const mostGrowthBytes = 512 * 2 ** 20

/** A search is timed by these, so that a busy machine does not shorten it. */
function processorSeconds() {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1e6
}

async function prepare([content, read], folder) {
  fs.mkdirSync(folder)
  const clean = contentOf(content, folder)
  const file = path.join(folder, 'input')
  fs.writeFileSync(file, clean)
  // Damage proves nothing unless the clean file is read.
  await read(file)
  return { file, read, damaged: damagedCopies(clean) }
}

async function search(name, folder, seconds, seed) {
  const samples = []
  for (const sample of parsers[name])
    samples.push(await prepare(sample, path.join(folder, `${samples.length}`)))

  const counts = { inputs: 0, accepted: 0 }
  const failures = new Map()
  const tryInput = async ({ file, read }, input) => {
    fs.writeFileSync(file, input)
    const before = process.memoryUsage.rss()
    counts.inputs++
    valueOrRefusal(() => inspectFile(file))
    await read(file)
    counts.accepted++
    if (process.memoryUsage.rss() - before > mostGrowthBytes) throw new Error('It took over 512 MiB.')
  }
  for (let batch = 0, end = processorSeconds() + seconds; processorSeconds() < end; batch++) {
    const sample = samples[batch % samples.length]
    for (const input of fc.sample(sample.damaged, { seed: seed * 1_000_003 + batch, numRuns: batchSize })) {
      await tryInput(sample, input).catch((error) => {
        const [message, place] = String(error.stack).split('\n')
        if (error.name === 'InputError' || failures.has(place)) return
        const kept = path.join(folder, `failure-${failures.size + 1}`)
        fs.writeFileSync(kept, input)
        failures.set(place, `${message.slice(0, 200)}\n${place}\n    on ${kept}`)
      })
    }
    await new Promise((sent) => process.send?.({ ...counts, failures: [...failures.values()] }, sent))
  }
}

if (process.send) {
  const [name, folder, seconds, seed] = process.argv.slice(2)
  await search(name, folder, Number(seconds), Number(seed))
}
