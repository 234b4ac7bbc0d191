// Small jobs on the demo's recordings, killed at random moments of every step from the features to the tuned decoder.
import fs from 'node:fs'
import path from 'node:path'
import { root } from '../../../resources/scripts/setup/shell.js'
import { killTrials } from '../harness/kill-trials.js'

const demo = path.join(root, 'resources/demo')

/** Of each job. One signal in eight can be caught, and its stop is timed. */
const signals = Array.from({ length: 80 }, (_, index) => (index % 8 === 7 ? 'SIGTERM' : 'SIGKILL'))

function firstUtterances(set, count, scratch) {
  const folder = path.join(scratch, `kills-${set}`)
  fs.mkdirSync(folder)
  for (const name of ['text', 'wav.scp']) {
    const lines = fs.readFileSync(path.join(demo, set, name), 'utf8').split('\n', count)
    fs.writeFileSync(path.join(folder, name), lines.join('\n').replaceAll(' audio/', ` ${demo}/audio/`))
  }
  return folder
}

export default async function* kills({ cache, scratch }) {
  const [train, dev] = [firstUtterances('train', 50, scratch), firstUtterances('dev', 3, scratch)]
  const training = (recipe, ...networks) => [
    ...[
      'train',
      recipe,
      '--set',
      `train=${train}`,
      `dev=${dev}`,
      `lexicon=${path.join(demo, 'lexicon.txt')}`,
    ],
    ...['features.sampleRate=8000', 'checkpoints.everySeconds=0.1'],
    ...['epochs=3', 'minibatch.frames=600', 'optimizer.warmupSteps=5'].map((key) => `stages.*.${key}`),
    ...networks.flatMap((network) => [`${network}.width=32`, `${network}.layers=3`]),
  ]
  const jobs = {
    'lf-mmi': training('lf-mmi', 'model', 'stages.cross-entropy.model'),
    hybrid: training('hybrid', 'model'),
    align: ['align', 'english', '--data', train],
  }
  for (const [name, words] of Object.entries(jobs)) {
    const folder = path.join(cache, `kills-${name}`)
    fs.rmSync(folder, { recursive: true, force: true })
    const { trials, differences, slowestStopSeconds } = await killTrials(words, signals, folder)
    for (const difference of differences) console.error(difference)
    yield {
      work: `Results of ${name} that differ, over ${signals.length} kills`,
      ours: `${trials} trials`,
      ratios: [differences.length],
      most: 0,
    }
    yield { work: 'Its slowest stop, in seconds', ours: '', ratios: [slowestStopSeconds], most: 10 }
  }
}
