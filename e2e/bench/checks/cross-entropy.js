import { againstTorch } from '../harness/against-torch.js'
import { crossEntropyJob, htkCorpus } from '../harness/workloads.js'

export default async function* crossEntropy(bench) {
  const job = crossEntropyJob(htkCorpus(bench.an4), { threads: 2 })
  yield { work: 'Cross entropy epoch of AN4, 2 threads', least: 2, ...(await againstTorch(bench, job, 1)) }
  yield {
    work: 'The same with bfloat16 products, against PyTorch’s float32',
    least: 2,
    ...(await againstTorch(bench, { ...job, products: 'bfloat16' }, 1)),
  }
}
