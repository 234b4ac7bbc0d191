// profiled-job.js JOB RUN: trains, and prints for each epoch its kernels' seconds, allocations and resident memory.
import { Device } from '../../../dist/electron/engine/backend/device.js'
import { loadJob, runJob } from '../../../dist/electron/engine/index.js'
import { RunWriter } from '../../../dist/electron/engine/runs/run-writer.js'

const [job, folder] = process.argv.slice(2)
const epochs = []
const noCounts = () => ({ kernels: {}, allocations: 0 })
let counts = noCounts()

function wrap(prototype, name, around) {
  const descriptor = Object.getOwnPropertyDescriptor(prototype, name)
  const kind = descriptor.get ? 'get' : 'value'
  const wrapped = function (...args) {
    return around(descriptor[kind].apply(this, args), ...args)
  }
  Object.defineProperty(prototype, name, { ...descriptor, [kind]: wrapped })
}

const timed =
  (native, name) =>
  (...args) => {
    const start = performance.now()
    const result = native[name](...args)
    counts.kernels[name] = (counts.kernels[name] ?? 0) + (performance.now() - start) / 1000
    return result
  }

wrap(Device.prototype, 'kernels', (native) => new Proxy(native, { get: timed }))
wrap(Device.prototype, 'allocate', (storage) => (counts.allocations++, storage))
// The reader pins each buffer that it makes.
wrap(Device.prototype, 'pin', (unpin) => (counts.allocations++, unpin))
wrap(RunWriter.prototype, 'epoch', (_, { seconds, frames, step }) => {
  epochs.push({ ...counts, seconds, frames, step, residentBytes: process.memoryUsage.rss() })
  counts = noCounts()
})

await runJob({ job: loadJob(job), folder })
console.log(JSON.stringify({ epochs, peakBytes: process.resourceUsage().maxRSS * 1024 }))
