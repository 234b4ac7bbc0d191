// One sweep through the worker-thread reader, for reader.js. Takes a job as JSON and prints its figures.
import { corpusRequestOf, openCorpus, openReader } from '../../dist/electron/engine/index.js'
import { Job } from '../../dist/electron/engine/schema/job/job.js'

const job = Job.parse(JSON.parse(process.argv[2]))
const [stage] = job.stages
const opening = performance.now()
const corpus = openCorpus(corpusRequestOf(job, stage))

const [start, cpuAtStart] = [performance.now(), process.cpuUsage()]
const reader = openReader(corpus)
let frames = 0
for await (const minibatch of await reader.startEpoch({ epoch: 1, seed: 1, minibatch: stage.minibatch })) {
  frames += minibatch.frames
}
const { user, system } = process.cpuUsage(cpuAtStart)
console.log(
  JSON.stringify({
    frames,
    openSeconds: (start - opening) / 1000,
    seconds: (performance.now() - start) / 1000,
    cpuSeconds: (user + system) / 1e6,
    peakBytes: process.resourceUsage().maxRSS * 1024,
  }),
)
await reader.close()
corpus.close()
