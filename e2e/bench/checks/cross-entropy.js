import { againstTorch } from '../harness/against-torch.js'
import { crossEntropyJob, htkCorpus } from '../harness/workloads.js'

export default async function* crossEntropy(bench) {
  const measured = await againstTorch(bench, crossEntropyJob(htkCorpus(bench.an4), { threads: 2 }), 1)
  yield { work: 'Cross entropy epoch of AN4, 2 threads', least: 2, ...measured }
}
