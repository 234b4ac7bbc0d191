// The few messages of onnx.proto that an inference graph needs. The numbers in calls to `pbf` are its field numbers.
import { PbfWriter } from 'pbf'
import { namer } from '../../graph/execution/weights.ts'

const irVersion = 8
/** The first with LayerNormalization. */
const operatorSet = 17
const elementTypes = { float: 1, int64: 7 } as const
const attributeTypes = { float: 1, int: 2, string: 3, ints: 7 } as const

/** A bare number is an integer. */
type Attribute = number | readonly number[] | string | { readonly float: number }
type Message = (pbf: PbfWriter) => void

function writeMessage(pbf: PbfWriter, field: number, message: Message): void {
  pbf.writeMessage(field, () => message(pbf), null)
}

/** Collects an ONNX graph of float32 tensors. Methods return the name of the value that they add. */
export class GraphWriter {
  private readonly fields: [field: number, message: Message][] = []
  private readonly uniqueName = namer()

  input(name: string, framesName: string, size: number): string {
    const unique = this.uniqueName(name)
    this.fields.push([11, frameMatrix(unique, framesName, size)])
    return unique
  }

  output(name: string, value: string, framesName: string, size: number): void {
    this.fields.push([12, frameMatrix(this.node('Identity', [value], {}, name), framesName, size)])
  }

  /** `dims` are row-major. */
  floats(name: string, dims: readonly number[], values: ArrayLike<number>): string {
    return this.initializer(name, dims, elementTypes.float, new Float32Array(values))
  }

  /** A scalar, or a vector. */
  integers(values: number | readonly number[]): string {
    const [dims, list] = typeof values === 'number' ? [[], [values]] : [[values.length], values]
    return this.initializer('integers', dims, elementTypes.int64, BigInt64Array.from(list, BigInt))
  }

  node(
    operator: string,
    inputs: readonly string[],
    attributes: Readonly<Record<string, Attribute>> = {},
    name = operator,
  ): string {
    const output = this.uniqueName(name)
    this.fields.push([
      1,
      (pbf) => {
        for (const input of inputs) pbf.writeStringField(1, input)
        pbf.writeStringField(2, output)
        pbf.writeStringField(3, output)
        pbf.writeStringField(4, operator)
        for (const [key, value] of Object.entries(attributes)) writeMessage(pbf, 5, attribute(key, value))
      },
    ])
    return output
  }

  /** The bytes of a .onnx file. */
  finish(metadata: Readonly<Record<string, string>>): Uint8Array {
    const pbf = new PbfWriter()
    pbf.writeVarintField(1, irVersion)
    pbf.writeStringField(2, 'Latticework')
    writeMessage(pbf, 7, () => {
      pbf.writeStringField(2, 'acoustic model')
      for (const [field, message] of this.fields) writeMessage(pbf, field, message)
    })
    writeMessage(pbf, 8, () => pbf.writeVarintField(2, operatorSet))
    for (const [key, value] of Object.entries(metadata)) {
      writeMessage(pbf, 14, () => {
        pbf.writeStringField(1, key)
        pbf.writeStringField(2, value)
      })
    }
    return pbf.finish()
  }

  private initializer(
    name: string,
    dims: readonly number[],
    type: number,
    values: Float32Array | BigInt64Array,
  ): string {
    const unique = this.uniqueName(name)
    this.fields.push([
      5,
      (pbf) => {
        for (const size of dims) pbf.writeVarintField(1, size)
        pbf.writeVarintField(2, type)
        pbf.writeStringField(8, unique)
        pbf.writeBytesField(9, new Uint8Array(values.buffer))
      },
    ])
    return unique
  }
}

function attribute(name: string, value: Attribute): Message {
  return (pbf) => {
    pbf.writeStringField(1, name)
    const typed = (type: keyof typeof attributeTypes): void => pbf.writeVarintField(20, attributeTypes[type])
    if (typeof value === 'number') {
      pbf.writeVarintField(3, value)
      typed('int')
    } else if (typeof value === 'string') {
      pbf.writeStringField(4, value)
      typed('string')
    } else if ('float' in value) {
      pbf.writeFloatField(2, value.float)
      typed('float')
    } else {
      for (const each of value) pbf.writeVarintField(8, each)
      typed('ints')
    }
  }
}

/** The ValueInfoProto of a [frames, size] matrix. */
function frameMatrix(name: string, framesName: string, size: number): Message {
  const shape: Message = (pbf) => {
    writeMessage(pbf, 1, () => pbf.writeStringField(2, framesName))
    writeMessage(pbf, 1, () => pbf.writeVarintField(1, size))
  }
  const tensorType: Message = (pbf) => {
    pbf.writeVarintField(1, elementTypes.float)
    writeMessage(pbf, 2, shape)
  }
  return (pbf) => {
    pbf.writeStringField(1, name)
    writeMessage(pbf, 2, () => writeMessage(pbf, 1, tensorType))
  }
}
