// Reads one sweep of an HTK corpus in each minibatch mode.
//   node docs/examples/reader.js FEATURES.scp LABELS.mlf STATES.list
import { openCorpus, openReader } from 'latticework'

const [features, labels, states] = process.argv.slice(2)
const corpus = openCorpus({
  corpus: { features, labels, states },
  reader: { context: [5, 5] },
  needs: 'frame-labels',
})
for (const { key, reason } of corpus.skipped) console.log(`skipped: ${key} ${reason}`)
console.log(
  `${corpus.frames} frames of ${corpus.inputs[0].dim} values, ${corpus.labelStreams[0].count} classes`,
)

const reader = openReader(corpus)
for (const minibatch of [
  { mode: 'frames', frames: 256 },
  { mode: 'utterances', utterances: 4 },
  { mode: 'truncated', frames: 20, channels: 2 },
]) {
  let [frames, firstClass] = [0, 0]
  for await (const batch of await reader.startEpoch({ epoch: 1, seed: 1, minibatch })) {
    // batch.features.features is [rows, dim]; row = step * batch.layout.channels + channel.
    frames += batch.frames
    firstClass += batch.labels.labels.classes.filter((id) => id === 0).length
  }
  console.log(`${minibatch.mode}: ${frames} frames, ${firstClass} of ${corpus.labelStreams[0].classNames[0]}`)
}
await reader.close()
corpus.close()
