// Interleaved samples of fixed size, as WAV, AIFF and SPHERE hold them.
import type { ByteSource } from '../io/bytes.ts'
import type { Recording } from './recording.ts'

/** Reads the sample at `at`, on the 16-bit scale. */
type ReadSample = (view: DataView, at: number, littleEndian: boolean) => number

/** ITU-T G.711. */
function expandMuLaw(byte: number): number {
  const code = ~byte
  const magnitude = ((((code & 15) << 3) + 0x84) << ((code >> 4) & 7)) - 0x84
  return code & 0x80 ? 0 - magnitude : magnitude
}

function expandALaw(byte: number): number {
  const code = byte ^ 0x55
  const exponent = (code >> 4) & 7
  const magnitude = exponent === 0 ? ((code & 15) << 4) + 8 : (((code & 15) << 4) + 0x108) << (exponent - 1)
  return code & 0x80 ? magnitude : -magnitude
}

const codings = {
  'unsigned 1': (view, at) => (view.getUint8(at) - 128) * 256,
  'signed 1': (view, at) => view.getInt8(at) * 256,
  'signed 2': (view, at, little) => view.getInt16(at, little),
  'signed 3': (view, at, little) =>
    view.getInt16(little ? at + 1 : at, little) + view.getUint8(little ? at : at + 2) / 256,
  'signed 4': (view, at, little) => view.getInt32(at, little) / 65536,
  'float 4': (view, at, little) => view.getFloat32(at, little) * 32768,
  'float 8': (view, at, little) => view.getFloat64(at, little) * 32768,
  'mu-law 1': (view, at) => expandMuLaw(view.getUint8(at)),
  'A-law 1': (view, at) => expandALaw(view.getUint8(at)),
} satisfies Record<string, ReadSample>

export interface PcmLayout {
  readonly coding: 'unsigned' | 'signed' | 'float' | 'mu-law' | 'A-law'
  readonly sampleBytes: number
  readonly littleEndian: boolean
  readonly channels: number
  readonly dataOffset: number
}

/** Bytes pass through here, where they stay in the cache. It holds a sample of the most channels that a file may have. */
const staging = Buffer.allocUnsafeSlow(1 << 17)

/** Undefined if there is no such coding of that size. */
export function pcmReader(source: ByteSource, layout: PcmLayout): Recording['readInto'] | undefined {
  const { coding, sampleBytes, littleEndian, channels, dataOffset } = layout
  const readSample = (codings as Partial<Record<string, ReadSample>>)[`${coding} ${sampleBytes}`]
  if (!readSample) return undefined
  const stride = sampleBytes * channels
  const mix = (bytes: Buffer, target: Float32Array, only?: number): void => {
    if (readSample === codings['signed 2'] && channels === 1) {
      if (!littleEndian) bytes.swap16()
      return target.set(new Int16Array(bytes.buffer, 0, target.length))
    }
    const view = new DataView(bytes.buffer)
    const [start, end] = only === undefined ? [0, channels] : [only, only + 1]
    for (let index = 0; index < target.length; index++) {
      let sum = 0
      for (let channel = start; channel < end; channel++)
        sum += readSample(view, index * stride + channel * sampleBytes, littleEndian)
      target[index] = sum / (end - start)
    }
  }
  return (target, first, channel) => {
    const blockSamples = Math.floor(staging.length / stride)
    for (let done = 0; done < target.length; done += blockSamples) {
      const block = target.subarray(done, done + blockSamples)
      const bytes = staging.subarray(0, block.length * stride)
      source.readInto(bytes, dataOffset + (first + done) * stride)
      mix(bytes, block, channel)
    }
  }
}
