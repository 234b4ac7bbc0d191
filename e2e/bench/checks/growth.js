// Time and memory at ten times the size. Linear growth is 10 and quadratic 100; the limit leaves room for caches.
import path from 'node:path'
import { profile } from '../harness/jobs.js'
import { alternate, execute, milliseconds } from '../harness/measure.js'
import { ctcJob, randomCtcCorpus } from '../harness/workloads.js'

const most = 13

function criterionAt(kind, size) {
  const script = path.join(import.meta.dirname, '../sides/scaled-criterion.js')
  return JSON.parse(execute(process.execPath, ['--expose-gc', script, kind, JSON.stringify(size)]).stdout)
}

function fastStartAt(seconds) {
  const script = path.join(import.meta.dirname, '../sides/fast-start.js')
  return JSON.parse(execute(process.execPath, [script, seconds]).stdout)
}

function jobAt(scratch, utterances) {
  const size = { utterances, frames: 200, dimension: 40, labels: 20 }
  const corpus = randomCtcCorpus(path.join(scratch, `growth-${utterances}`), size)
  const job = ctcJob(corpus, { kind: 'dnn', layers: 1, width: 64 }, { threads: 1, epochs: 1 })
  const start = performance.now()
  const { peakBytes } = profile(scratch, job)
  return { seconds: (performance.now() - start) / 1000, bytes: peakBytes }
}

export default async function* growth({ scratch, rounds }) {
  const ctc = { batch: 1, frames: 4000, classes: 100, labels: 200 }
  const lattice = { frames: 2000, rivals: 200 }
  const works = {
    'CTC’s frames, from 4,000': (times) => criterionAt('ctc', { ...ctc, frames: ctc.frames * times }),
    'CTC’s labels, from 200': (times) => criterionAt('ctc', { ...ctc, labels: ctc.labels * times }),
    'a lattice’s frames, from 2,000': (times) =>
      criterionAt('lattice', { ...lattice, frames: lattice.frames * times }),
    'a lattice’s arcs, from 40,000': (times) =>
      criterionAt('lattice', { ...lattice, rivals: lattice.rivals * times }),
    'a job’s utterances, from 3,000': (times) => jobAt(scratch, 3000 * times),
  }
  for (const [name, work] of Object.entries(works)) {
    const { first, second, ratios } = await alternate(
      rounds,
      () => work(1),
      () => work(10),
    )
    const [small, large] = [first, second].map(({ bytes }) => `${(bytes / 2 ** 20).toFixed(1)} MB`)
    yield {
      work: `Time at ten times ${name}`,
      ours: milliseconds(second.seconds),
      other: milliseconds(first.seconds),
      ratios,
      most,
    }
    yield { work: 'Memory there', ours: large, other: small, ratios: [second.bytes / first.bytes], most }
  }
  const { first, second, ratios } = await alternate(
    rounds,
    () => fastStartAt(49),
    () => fastStartAt(197),
  )
  // Here linear growth is 4 and quadratic 16.
  yield {
    work: 'The fast start on one utterance of 197 s, against one of 49 s',
    ours: milliseconds(second.seconds),
    other: milliseconds(first.seconds),
    ratios,
    most: 8,
  }
}
