// Packs sequences of your own into channels, with sparse labels, in double precision.
import { enumerateList, SequencePacker } from 'latticework'

const pitch = { id: 0, name: 'pitch', precision: 'float32', storage: 'dense', shape: [1] }
const tone = { id: 1, name: 'tone', precision: 'float32', storage: 'classes', shape: [4] }
const sequence = (key, values, tones) => ({
  key,
  data: [
    { samples: values.length, values: Float32Array.from(values) },
    { samples: tones.length, indices: Int32Array.from(tones) },
  ],
})
const sequences = enumerateList(
  [pitch, tone],
  [
    sequence('long', [1, 2, 3, 4], [0, 0, 1, 1]),
    sequence('short', [5, 6], [2, 2]),
    sequence('brief', [7], [3]),
  ],
)

const packer = new SequencePacker(sequences, [
  { ...pitch, precision: 'float64' },
  { ...tone, precision: 'float64', storage: 'sparse' },
])
packer.configure({ size: 8 })
const minibatch = packer.read()
const [pitches, tones] = minibatch.streams
for (const { id, channel, begin, end } of pitches.layout.sequences) {
  console.log(`${minibatch.keyOf(id)}: channel ${channel}, steps ${begin} to ${end}`)
}
console.log(`pitch: ${pitches.data.join(' ')}`)
console.log(`tone: ${tones.data.indices.join(' ')}, starts ${tones.data.starts.join(' ')}`)
