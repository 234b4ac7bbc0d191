import { afterAll, expect, test } from 'vitest'
import { openDevice } from '../backend/device.ts'
import { layoutOfOne } from '../backend/layout.ts'
import { ModelConfig } from '../schema/job/model.ts'
import { ReaderConfig } from '../schema/job/reader.ts'
import { NetworkModel } from './network-model.ts'
import { Network } from './network.ts'

const device = openDevice({ device: 'cpu', threads: 1 })
afterAll(() => device.close())

const classNames = ['a', 'b', 'unseen']
const network = await Network.build(
  device,
  {
    model: ModelConfig.parse({ kind: 'tdnn', layers: 2, width: 4, subsampling: 3 }),
    inputs: [{ name: 'features', dim: 2, context: [0, 0] }],
    outputs: [{ name: 'labels', classes: 3, classNames }],
  },
  { precision: 'float32', seed: 1 },
)
const modelWith = (units, priors?) =>
  new NetworkModel({ network, classNames, units, priors, reader: ReaderConfig.parse({ frameShiftMs: 8 }) })
const heard = { key: 'u', frames: 5, logits: { rows: 2, cols: 3, data: Float32Array.of(0, 0, 0, 1, 1, 1) } }

test('priors are divided out once, and a class that was never seen gains no more than an average one', () => {
  const { data } = modelWith({ kind: 'states' }, Float64Array.of(0.75, 0.25, 1e-6)).scoresOf(heard, 0.5)
  expect([...data.subarray(0, 3)]).toEqual([4 / 3, 4, 3].map((ratio) => Math.fround(0.5 * Math.log(ratio))))
})

test('HMMs get a row for each of their own steps, and the clock says how long that is', () => {
  const aligned = modelWith({ kind: 'hmm', stepsBy: 'features' })
  expect(aligned.scoresOf(heard, 1).data.filter((_, at) => at % 3 === 0)).toEqual(
    Float32Array.of(0, 0, 0, 1, 1),
  )
  expect(aligned.clock).toEqual({ shiftSeconds: 0.008, subsampling: 1, offsetSeconds: 0 })
  const latticeFree = modelWith({ kind: 'hmm', stepsBy: 'outputs' })
  expect(latticeFree.scoresOf(heard, 1)).toEqual(heard.logits)
  expect(latticeFree.clock.subsampling).toBe(3)
})

test('a long utterance goes through in chunks, whose seams do not show', () => {
  const frames = 31_001
  const features = new Float32Array(2 * frames).map((_, at) => Math.sin(at * at))
  const logitsOf = (from, to) =>
    network.logitsOf({
      features: { features: features.subarray(2 * from, 2 * to) },
      stateLayout: layoutOfOne(to - from),
    })[0]
  const chunked = logitsOf(0, frames)
  expect(chunked.rows).toBe(Math.ceil(frames / 3))
  // The one seam is in the middle. Rows near the edges of the excerpt lack their context.
  const excerpt = logitsOf(15_000, 16_200).data.subarray(3 * 20, 3 * 380)
  const same = chunked.data.subarray(3 * 5020, 3 * 5380)
  expect(Math.max(...excerpt.map((value, at) => Math.abs(value - same[at])))).toBeLessThan(1e-5)
})
