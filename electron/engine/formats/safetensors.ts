// Safetensors: a 64-bit length, that much JSON naming each tensor's type, shape and place, then the values.
import { z } from 'zod'
import { type ByteSource, bytesOf, readRange, withSource } from './io/bytes.ts'
import { ByteCursor } from './io/cursor.ts'
import { quoted } from './io/text.ts'
import { writeFileAtomically } from './io/write.ts'

export interface StoredTensor {
  readonly shape: readonly number[]
  readonly data: Float32Array | Float64Array
}

export interface Safetensors {
  readonly tensors: ReadonlyMap<string, StoredTensor>
  readonly metadata: Readonly<Record<string, string>>
}

const metadataKey = '__metadata__'
const longestHeader = 100_000_000
const Size = z.int().nonnegative()
const TensorHeader = z.object({
  dtype: z.string(),
  shape: z.array(Size),
  data_offsets: z.tuple([Size, Size]),
})
const Metadata = z.record(z.string(), z.string())

function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text)
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined
  } catch {
    return undefined
  }
}

function safetensorsOf(source: ByteSource): Safetensors {
  const cursor = new ByteCursor(source)
  const damaged = (fault: string): Error =>
    cursor.error(`the safetensors header ${fault}. Save or copy the file again.`, 8)
  const length = cursor.int64()
  if (length < 0 || length > longestHeader) throw damaged(`cannot be ${length} bytes long`)
  const header = parseObject(cursor.bytes(length).toString())
  if (!header) throw damaged('is not a JSON object')

  const tensors = new Map<string, StoredTensor>()
  let metadata: Record<string, string> = {}
  let claimed = 0
  for (const [name, value] of Object.entries(header)) {
    if (name === metadataKey) {
      if (!Metadata.safeParse(value).success) throw damaged('has metadata that is not text')
      metadata = value as Record<string, string>
      continue
    }
    const { data: tensor } = TensorHeader.safeParse(value)
    if (!tensor) throw damaged(`does not describe ${quoted(name)}`)
    const { dtype, shape, data_offsets: offsets } = tensor
    if (dtype !== 'F32' && dtype !== 'F64') {
      throw cursor.error(`${quoted(name)} has the type ${quoted(dtype)}. Save it as F32 or F64.`, 8)
    }
    const Values = dtype === 'F32' ? Float32Array : Float64Array
    const bytes = offsets[1] - offsets[0]
    if (bytes !== shape.reduce((count, size) => count * size, Values.BYTES_PER_ELEMENT)) {
      throw damaged(`gives ${quoted(name)} a size that does not fit its shape`)
    }
    // Tensors that overlap could ask for far more memory than the file's size.
    if ((claimed += bytes) > cursor.remaining) throw damaged('promises more than the file holds')
    tensors.set(name, {
      shape,
      data: new Values(readRange(source, cursor.offset + offsets[0], bytes).buffer as ArrayBuffer),
    })
  }
  return { tensors, metadata }
}

export function readSafetensors(file: string): Safetensors {
  return withSource(file, safetensorsOf, false)
}

export function writeSafetensors(file: string, { tensors, metadata }: Safetensors): void {
  // Doubles go first, so that every tensor is aligned.
  const ordered = [...tensors].sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT)
  let offset = 0
  const described = ordered.map(([name, { shape, data }]): [string, z.infer<typeof TensorHeader>] => {
    if (name === metadataKey || shape.reduce((count, size) => count * size, 1) !== data.length) {
      throw new RangeError(
        `Cannot store ${data.length} values as ${quoted(name)} of shape [${shape.join(', ')}].`,
      )
    }
    const dtype = data instanceof Float64Array ? 'F64' : 'F32'
    return [name, { dtype, shape: [...shape], data_offsets: [offset, (offset += data.byteLength)] }]
  })
  const json = Buffer.from(JSON.stringify({ [metadataKey]: metadata, ...Object.fromEntries(described) }))
  const header = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, ' ')
  header.writeBigUInt64LE(BigInt(header.length - 8))
  json.copy(header, 8)
  writeFileAtomically(file, [header, ...ordered.map(([, { data }]) => bytesOf(data))])
}
