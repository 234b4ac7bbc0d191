// fast-start.js SECONDS: times the fast start on one utterance of that length, joined from the demo's recordings.
import { listCorpus } from '../../../dist/electron/engine/corpus/layouts/list-corpus.js'
import { installedFile } from '../../../dist/electron/engine/formats/io/installation.js'
import { cepstraWithDeltas } from '../../../dist/electron/engine/features/cepstra.js'
import { computeFeatures, FeatureConfig } from '../../../dist/electron/engine/index.js'
import { fastStart } from '../../../dist/electron/engine/recognition/alignment/fast-start.js'
import { readLexicon } from '../../../dist/electron/engine/text/lexicon.js'
import { clipsFor, sampleRate } from '../harness/recordings.js'

const { utterances } = listCorpus(installedFile('resources/demo/train'))
const clips = clipsFor(utterances, Number(process.argv[2]), new Map())
const samples = Float32Array.from(clips.flatMap(({ pcm }) => [...pcm]))
const config = FeatureConfig.parse({ sampleRate })
const filterbank = computeFeatures({ samples, sampleRate }, config)
const example = {
  words: clips.flatMap(({ words }) => words),
  features: cepstraWithDeltas(config.kind, filterbank.cols)(filterbank),
}
const lexicon = readLexicon(installedFile('resources/demo/lexicon.txt'))

const start = performance.now()
fastStart([example], lexicon, { maxStates: 200, minExamples: 20, threads: 1, onProgress() {} })
console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000 }))
