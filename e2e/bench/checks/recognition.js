// A recipe from LibriSpeech's audio to a tuned decoder on two cores, and then that decoder on one.
// LATTICEWORK_BENCH_RECIPE names another recipe than lf-mmi. LATTICEWORK_BENCH_RUN names a finished run, to train nothing.
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { listCorpus } from '../../../dist/electron/engine/corpus/layouts/list-corpus.js'
import { readAudioInfo, summarizeRun } from '../../../dist/electron/engine/index.js'
import { readJob } from '../../../dist/electron/engine/runs/run-folder.js'
import { command } from '../harness/jobs.js'
import { execute } from '../harness/measure.js'

/** The budgets are those of the recipe lf-mmi. Another's figures are shown without any. */
const budgets = { minutes: 55, gigabytes: 4, wer: 17, gain: 0.08 }
const percent = (wer) => `${wer.toFixed(2)}%`

function* training(recipe, librispeech, run, scratch) {
  const files = { train: 'train', dev: 'dev', lexicon: 'cmudict.dict', lm: 'books.arpa.gz' }
  const settings = Object.entries(files).map(([key, name]) => `${key}=${path.join(librispeech, name)}`)
  const preload = pathToFileURL(path.join(import.meta.dirname, '../sides/peak-memory.js'))
  const { seconds, stderr } = execute(
    process.execPath,
    [
      '--import',
      preload,
      command,
      'train',
      recipe,
      '--out',
      run,
      '--device',
      'cpu',
      '--threads',
      2,
      '--set',
      ...settings,
    ],
    // With an empty cache, features, spelling and the language model are paid for.
    { cores: 2, env: { ...process.env, LATTICEWORK_CACHE: path.join(scratch, 'empty-cache') } },
  )
  const used = { minutes: seconds / 60, gigabytes: Number(/peak bytes (\d+)/.exec(stderr)[1]) / 1e9 }
  for (const [unit, amount] of Object.entries(used)) {
    yield {
      work: `${recipe}, from audio to a tuned decoder, 2 threads`,
      ours: `${amount.toFixed(1)} ${unit}`,
      other: `Budget: ${budgets[unit]}`,
      ratios: [amount / budgets[unit]],
      most: recipe === 'lf-mmi' ? 1 : undefined,
    }
  }
}

function* errorRates(run) {
  const stages = summarizeRun(run).stages.filter(({ dev }) => dev)
  const [last, before] = [stages.at(-1), stages.at(-2)]
  const isBudgeted = last.criterion === 'lf-mmi'
  yield {
    work: `Dev word errors of stage ${last.name}`,
    ours: percent(last.dev.wer),
    other: `Budget: ${percent(budgets.wer)}`,
    ratios: [last.dev.wer / budgets.wer],
    most: isBudgeted ? 1 : undefined,
  }
  if (!before) return
  yield {
    work: `The same, against stage ${before.name}`,
    ours: percent(last.dev.wer),
    other: percent(before.dev.wer),
    ratios: [last.dev.wer / before.dev.wer],
    // A stage that was undone for its harm has exactly the rate of the one before.
    most: isBudgeted ? 1 - budgets.gain : 0.999,
  }
}

/** Each time is that of the whole command, with the features and the language model already cached. */
function* decoding(run, dev, scratch) {
  const decode = (data, threads, ...flags) => {
    const words = [
      command,
      'decode',
      run,
      '--data',
      data,
      '--json',
      '--device',
      'cpu',
      '--threads',
      threads,
      ...flags,
    ]
    const { stdout, seconds } = execute(process.execPath, words, { cores: threads })
    return { wer: JSON.parse(stdout).wer, seconds }
  }
  const { beam, maxActive } = readJob(run).decoding
  const wide = decode(dev, 2, '--beam', 2 * beam, '--max-active', 2 * maxActive)
  const usual = decode(dev, 1)
  const recordings = listCorpus(dev).utterances.map(({ file }) => {
    const { samples, sampleRate } = readAudioInfo(file)
    return { file, seconds: samples / sampleRate }
  })
  const speed = recordings.reduce((sum, { seconds }) => sum + seconds, 0) / usual.seconds
  yield {
    work: 'Decoding dev, network included, 1 thread',
    ours: `${speed.toFixed(0)} times real time`,
    other: 'Budget: 30',
    ratios: [speed / 30],
    least: 1,
  }
  yield {
    work: 'Points lost against twice the beam and twice the paths',
    ours: percent(usual.wer),
    other: percent(wide.wer),
    ratios: [usual.wer - wide.wer],
    most: 0.3,
  }

  const single = path.join(scratch, 'one-recording')
  const { file } = recordings.reduce((shortest, each) => (each.seconds < shortest.seconds ? each : shortest))
  fs.mkdirSync(single)
  fs.copyFileSync(file, path.join(single, path.basename(file)))
  const { seconds } = decode(single, 1)
  yield {
    work: 'Starting up and decoding dev’s shortest recording, 1 thread',
    ours: `${seconds.toFixed(1)} s`,
    other: 'Budget: 5 s',
    ratios: [seconds / 5],
    most: 1,
  }
}

export default function* recognition({ librispeech, cache, scratch }) {
  const { LATTICEWORK_BENCH_RECIPE: recipe = 'lf-mmi', LATTICEWORK_BENCH_RUN: given } = process.env
  const run = given ?? path.join(cache, `librispeech-${recipe}`)
  if (!given) {
    fs.rmSync(run, { recursive: true, force: true })
    yield* training(recipe, librispeech, run, scratch)
  }
  yield* errorRates(run)
  yield* decoding(run, path.join(librispeech, 'dev'), scratch)
}
