// features.js DATA KIND OUT: what a job does to a data folder before it trains, less the normalising.
import { prepareFeatures } from '../../../dist/electron/engine/corpus/prepared/prepare.js'
import { FeatureConfig } from '../../../dist/electron/engine/schema/job/features.js'

const [data, kind, out] = process.argv.slice(2)
const start = performance.now()
await prepareFeatures({ data, out, config: FeatureConfig.parse({ kind, normalizeBy: 'none' }) })
console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000 }))
