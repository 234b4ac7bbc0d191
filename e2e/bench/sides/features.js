// features.js DATA SETTINGS OUT: what a job does to a corpus before it trains, with an empty cache.
import { prepareFeatures } from '../../../dist/electron/engine/corpus/prepared/prepare.js'
import { FeatureConfig } from '../../../dist/electron/engine/schema/job/features.js'

const [data, settings, out] = process.argv.slice(2)
process.env.LATTICEWORK_CACHE = `${out}/cache`
const start = performance.now()
const { utterances } = await prepareFeatures({ data, out, config: FeatureConfig.parse(JSON.parse(settings)) })
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage()
console.log(
  JSON.stringify({
    seconds: (performance.now() - start) / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    peakBytes: 1024 * maxRSS,
    frames: utterances.reduce((sum, { frames }) => sum + frames, 0),
  }),
)
