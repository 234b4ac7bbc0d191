import { precisions } from '../../schema/device.ts'
import { sampleSize, type StreamDescription } from './streams.ts'

/** Input and output streams must match in everything but storage. */
export function checkStreams(
  inputs: readonly StreamDescription[],
  outputs: readonly StreamDescription[],
): void {
  if (inputs.length === 0) throw new RangeError('A packer needs at least one stream.')
  if (inputs.length !== outputs.length) {
    throw new RangeError(`A packer has ${inputs.length} input streams but ${outputs.length} output streams.`)
  }
  const names = new Set<string>()
  inputs.forEach((input, stream) => {
    if (names.has(input.name)) throw new RangeError(`Two streams are named "${input.name}". Rename one.`)
    names.add(input.name)
    checkPair(input, outputs[stream])
  })
}

function checkPair(input: StreamDescription, output: StreamDescription): void {
  const stream = `Stream "${input.name}"`
  if (!precisions.includes(input.precision)) {
    throw new TypeError(`${stream} has elements of type ${input.precision}. Cast them to float32 or float64.`)
  }
  if (!precisions.includes(output.precision)) {
    throw new TypeError(`${stream} cannot be packed as ${output.precision}. Ask for float32 or float64.`)
  }
  if (output.name !== input.name) {
    throw new RangeError(`${stream} is paired with an output named "${output.name}". List both in one order.`)
  }
  if (output.id !== input.id) {
    throw new RangeError(`${stream} has id ${input.id} as an input but ${output.id} as an output.`)
  }
  if (input.shape && (!output.shape || sampleSize(input.shape) !== sampleSize(output.shape))) {
    throw new RangeError(
      `${stream} has samples of shape ${describeShape(input.shape)}, which do not fit ${describeShape(output.shape)}.`,
    )
  }
  const allowed = outputStorages[input.storage]
  if (!allowed.includes(output.storage)) {
    throw new RangeError(
      `${stream} is ${input.storage} and cannot be packed as ${output.storage}. Ask for ${allowed.join(' or ')}.`,
    )
  }
}

type Storage = StreamDescription['storage']
const outputStorages: Readonly<Record<Storage, readonly Storage[]>> = {
  dense: ['dense'],
  sparse: ['sparse', 'dense'],
  classes: ['classes', 'sparse', 'dense'],
  binary: ['binary'],
}

export function describeShape(shape: readonly number[] | null): string {
  return shape ? `[${shape.join(', ')}]` : 'an unknown shape'
}
