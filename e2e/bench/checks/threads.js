import { lastTensors, train } from '../harness/jobs.js'
import { agreement, alternate, framesPerSecond } from '../harness/measure.js'
import { blstmJob, crossEntropyJob, htkCorpus, sequenceJob } from '../harness/workloads.js'

const weightsOf = ({ run }) => lastTensors(run).get('layer1.weights').data

export default async function* threads(bench) {
  const { an4, scratch, rounds } = bench
  const corpus = htkCorpus(an4)
  const works = {
    'Cross entropy': (threads) => train(scratch, crossEntropyJob(corpus, { threads })),
    'MMI, 4 utterances a step': (threads) =>
      train(scratch, sequenceJob(bench, 'mmi', corpus, { threads, utterances: 4, smoothing: 0.95 })),
    BLSTM: (threads) => train(scratch, blstmJob(scratch, threads), 2),
  }
  for (const [name, work] of Object.entries(works)) {
    const { first, second, ratios } = await alternate(
      rounds,
      () => work(2),
      () => work(1),
    )
    yield {
      work: `${name}: 2 threads against 1`,
      ours: framesPerSecond(first.frames, first.seconds),
      other: framesPerSecond(second.frames, second.seconds),
      ratios,
      least: 1.85,
      agreements: [agreement('weights', weightsOf(first), weightsOf(second), 0)],
    }
  }
}
