// An epoch of lattice training, against Kaldi's nnet1 on the same files and weights.
import path from 'node:path'
import { criterionFacts } from '../../../dist/electron/engine/schema/job/criterion.js'
import { lastTensors, train } from '../harness/jobs.js'
import { agreement, alternate, framesPerSecond } from '../harness/measure.js'
import { crossEntropyRun, sequenceJob } from '../harness/workloads.js'
import { runPeer } from '../peers/install.js'
import { kaldiCorpus } from '../peers/kaldi-corpus.js'
import { parametersOf, readParameters, writeNetwork } from '../peers/kaldi-network.js'

const trainers = {
  mmi: {
    program: 'nnet-train-mmi-sequential',
    flags: [],
    objective: /Overall MMI-objective\/frame is (\S+)/,
  },
  smbr: {
    program: 'nnet-train-mpe-sequential',
    flags: ['--do-smbr=true', '--one-silence-class=true', '--silence-phones=1'],
    objective: /Overall average frame-accuracy is (\S+)/,
  },
}

function kaldiEpoch(kind, { kaldiModel, features, lattices, labels }, cwd) {
  const { program, flags, objective } = trainers[kind]
  const settings = ['--feature-transform=transform.nnet', '--class-frame-counts=counts', '--use-gpu=no']
  const scales = ['--acoustic-scale=0.1', '--learn-rate=1e-5']
  const files = ['start.nnet', kaldiModel, `ark:${features}`, `scp:${lattices}`, `ark:${labels}`, 'end.nnet']
  const { seconds, stderr } = runPeer('kaldi', program, [...flags, ...settings, ...scales, ...files], { cwd })
  return { seconds, objective: Number(objective.exec(stderr)?.[1]) }
}

export default async function* sequence(bench) {
  const { scratch, rounds } = bench
  const corpus = kaldiCorpus(bench)
  const start = lastTensors(crossEntropyRun(bench, corpus))
  writeNetwork(start, scratch)
  const before = parametersOf(start)
  const changeTo = (after) => after.map((value, index) => value - before[index])
  const race = async (kind, smoothing, products = 'exact') => {
    const { first, second, ratios } = await alternate(
      rounds,
      () => {
        const trained = train(scratch, { ...sequenceJob(bench, kind, corpus, { smoothing }), products })
        return { ...trained, seconds: trained.commandSeconds }
      },
      () => kaldiEpoch(kind, corpus, scratch),
    )
    const [ours, kaldis] = [first, second].map(({ seconds }) => framesPerSecond(first.frames, seconds))
    return { first, second, row: { ours, other: `Kaldi: ${kaldis}`, ratios } }
  }

  for (const kind of ['mmi', 'smbr']) {
    const { first, second, row } = await race(kind, 1)
    const changes = [parametersOf(lastTensors(first.run)), readParameters(path.join(scratch, 'end.nnet'))]
    yield {
      ...row,
      work: `${criterionFacts[kind].title} epoch of AN4, whole command, 1 thread`,
      least: 1.5,
      agreements: [
        agreement('objective', [first.epochs[0].objective], [second.objective], 1e-3),
        agreement('change of weights', ...changes.map(changeTo), 1e-2),
      ],
    }
  }
  // Smoothing is our default, and leaves no frame to skip. Kaldi's programs have none, so the answers differ.
  yield {
    ...(await race('mmi', 0.95)).row,
    work: 'MMI with smoothing 0.95, against Kaldi’s without',
    least: 2,
  }
  yield { ...(await race('mmi', 0.95, 'bfloat16')).row, work: 'The same with bfloat16 products', least: 2 }
}
