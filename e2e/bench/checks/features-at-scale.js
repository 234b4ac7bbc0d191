// LibriSpeech's Opus files to normalised features on two cores, and then a corpus ten times the size.
// LATTICEWORK_BENCH_UTTERANCES takes only so many of them; under 200 would be computed on one thread.
import fs from 'node:fs'
import path from 'node:path'
import { listCorpus } from '../../../dist/electron/engine/corpus/layouts/list-corpus.js'
import { execute } from '../harness/measure.js'

const budgetSeconds = 90
const script = path.join(import.meta.dirname, '../sides/features.js')

/** Each recording is listed `times` times, as another speaker's. */
function measure(utterances, times, scratch) {
  const [manifest, out] = [`${times}.jsonl`, `features-${times}`].map((name) => path.join(scratch, name))
  const lines = Array.from({ length: times }, (_, time) =>
    utterances.map(({ key, file, speaker, words }) => {
      const link = path.join(scratch, `${times}-${time}-${key}${path.extname(file)}`)
      fs.symlinkSync(file, link)
      return JSON.stringify({ audio_filepath: link, speaker: `${time}-${speaker}`, text: words.join(' ') })
    }),
  )
  fs.writeFileSync(manifest, lines.flat().join('\n'))
  const figures = JSON.parse(execute(process.execPath, [script, manifest, '{}', out], { cores: 2 }).stdout)
  fs.rmSync(out, { recursive: true })
  return figures
}

const timeOf = ({ seconds, cpuSeconds }) => `${seconds.toFixed(1)} s (${cpuSeconds.toFixed(1)} CPU s)`
const memoryOf = ({ peakBytes }) => `${Math.round(peakBytes / 1e6)} MB`

export default function* featuresAtScale({ librispeech, scratch }) {
  const all = listCorpus(path.join(librispeech, 'train')).utterances
  const utterances = all.slice(0, Number(process.env.LATTICEWORK_BENCH_UTTERANCES ?? all.length))
  const once = measure(utterances, 1, scratch)
  const budget = (budgetSeconds * utterances.length) / all.length
  yield {
    work: `Features of ${(once.frames / 360_000).toFixed(1)} hours of Opus, 2 threads`,
    ours: timeOf(once),
    other: `Budget: ${budget.toFixed(0)} s`,
    ratios: [budget / once.seconds],
    least: 1,
  }
  const tenfold = measure(utterances, 10, scratch)
  yield {
    work: 'Time for ten times the corpus',
    ours: timeOf(tenfold),
    other: timeOf(once),
    ratios: [tenfold.seconds / once.seconds],
    most: 11,
  }
  yield {
    work: 'Peak memory for ten times the corpus',
    ours: memoryOf(tenfold),
    other: memoryOf(once),
    ratios: [tenfold.peakBytes / once.peakBytes],
    most: 1.5,
  }
}
