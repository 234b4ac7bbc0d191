import { againstTorch } from '../harness/against-torch.js'
import { blstmJob } from '../harness/workloads.js'

export default async function* blstm(bench) {
  const measured = await againstTorch(bench, blstmJob(bench.scratch, 2), 2)
  yield { work: '3 x 256 BLSTM with CTC and Adam, 2 threads', least: 1.2, ...measured }
}
