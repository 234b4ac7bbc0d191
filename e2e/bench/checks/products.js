// Whether bfloat16 products cost accuracy: a shortened lf-mmi recipe, trained both ways from one seed.
import path from 'node:path'
import { describeDifference } from '../../../dist/electron/engine/recognition/error-rate.js'
import { latticework } from '../harness/jobs.js'

const shortened = ['features.speeds=[1]', 'stages.lf-mmi.epochs=2']

const onOneCore = (...args) => latticework([...args, '--device', 'cpu', '--threads', 1], { cores: 1 })

export default function* products({ librispeech, scratch }) {
  const file = (name) => path.join(librispeech, name)
  const [rounded, exact] = ['bfloat16', 'exact'].map((kind) => {
    const run = path.join(scratch, kind)
    const settings = [`train=${file('train')}`, `lexicon=${file('cmudict.dict')}`, `products=${kind}`]
    const { stages } = onOneCore('train', 'lf-mmi', '--out', run, '--set', ...settings, ...shortened)
    const epochs = stages.flatMap((stage) => stage.epochs)
    const seconds = epochs.reduce((sum, epoch) => sum + epoch.seconds, 0)
    return { run, seconds, objective: epochs.at(-1).objective }
  })
  const describe = ({ seconds, objective }) => `${seconds.toFixed(0)} s, objective ${objective.toFixed(4)}`
  yield {
    work: 'Shortened lf-mmi, 1 thread: bfloat16 against float32',
    ours: describe(rounded),
    other: describe(exact),
    ratios: [exact.seconds / rounded.seconds],
  }
  const sources = ['--data', file('dev'), '--lm', file('books.arpa.gz')]
  const { wer, baseline } = onOneCore('decode', rounded.run, ...sources, '--baseline', exact.run)
  yield {
    work: 'Dev word errors: the fewest points that bfloat16 may have cost',
    ours: `${wer.toFixed(2)}%, ${describeDifference(baseline)}`,
    other: `${(wer - baseline.difference).toFixed(2)}%`,
    ratios: [baseline.interval[0]],
    most: 0,
  }
}
