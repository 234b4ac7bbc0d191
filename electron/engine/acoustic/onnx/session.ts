// An ONNX graph in ONNX Runtime's WebAssembly build, which installs with no script and is the same on every system.
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import type * as Runtime from 'onnxruntime-common'
import { PbfReader } from 'pbf'
import { readRange, withSource } from '../../formats/io/bytes.ts'
import { quoted } from '../../formats/io/text.ts'
import { InputError, messageOf } from '../../schema/errors.ts'
import { installedFile } from '../../formats/io/installation.ts'

export interface Port {
  readonly name: string
  readonly type: string
  /** Undefined for an axis of any length. */
  readonly shape: readonly (number | undefined)[]
}

export interface Feed {
  readonly dims: readonly number[]
  /** Converted to the input's own type. */
  readonly data: Float32Array
}

export interface OnnxSession {
  readonly file: string
  readonly inputs: readonly Port[]
  readonly outputs: readonly Port[]
  readonly metadata: ReadonlyMap<string, string>
  run(feeds: ReadonlyMap<string, Feed>, output: string): Promise<Feed>
  close(): Promise<void>
}

/** What the runtime does not tell of a model. The numbers are the fields of onnx.proto. */
function readDescription(bytes: Uint8Array): { metadata: Map<string, string>; weightFiles: Set<string> } {
  const pbf = new PbfReader(bytes)
  const [metadata, weightFiles] = [new Map<string, string>(), new Set<string>()]
  const readEntry = (): string[] =>
    pbf.readMessage((field, entry) => void (entry[field - 1] = pbf.readString()), ['', ''])
  const readTensorField = (field: number): void => {
    const [key, value] = field === 13 ? readEntry() : []
    if (key === 'location') weightFiles.add(value)
  }
  const readGraphField = (field: number): void => {
    if (field === 5) pbf.readMessage(readTensorField, null)
  }
  pbf.readFields((field) => {
    if (field === 7) pbf.readMessage(readGraphField, null)
    if (field !== 14) return
    const [key, value] = readEntry()
    metadata.set(key, value)
  }, null)
  return { metadata, weightFiles }
}

const readWhole = (file: string): Buffer =>
  withSource(file, (source) => readRange(source, 0, source.size), false)

function weightsBeside(file: string, name: string): { path: string; data: Uint8Array } {
  if (path.isAbsolute(name) || name.split(/[/\\]/).includes('..'))
    throw new InputError(`names weights outside its folder, ${quoted(name)}. Export it again.`, { file })
  return { path: name, data: readWhole(path.join(path.dirname(file), name)) }
}

function portsOf(metadata: readonly Runtime.InferenceSession.ValueMetadata[]): Port[] {
  return metadata.map((port) => ({
    name: port.name,
    type: port.isTensor ? port.type : 'sequence',
    shape: port.isTensor
      ? port.shape.map((size) => (typeof size === 'number' && size > 0 ? size : undefined))
      : [],
  }))
}

/** The runtime starts its threads once in a process, so the first `threads` holds for later models too. */
export async function openOnnxSession(file: string, threads: number): Promise<OnnxSession> {
  const runtime = (await import(
    pathToFileURL(installedFile('dist/onnxruntime/ort.node.min.mjs')).href
  )) as typeof Runtime
  runtime.env.wasm.numThreads ??= threads
  runtime.env.logLevel = 'fatal'
  const bytes = readWhole(file)
  const refusal = (error: unknown): InputError =>
    new InputError(
      `ONNX Runtime cannot load this (${messageOf(error).slice(0, 300)}). Export it again or, if it is over 2 GiB, quantise it.`,
      { file },
    )
  let description: ReturnType<typeof readDescription>
  try {
    description = readDescription(bytes)
  } catch (error) {
    throw refusal(error)
  }
  const externalData = Array.from(description.weightFiles, (name) => weightsBeside(file, name))
  const session = await runtime.InferenceSession.create(bytes, { externalData, logSeverityLevel: 4 }).catch(
    (error) => {
      throw refusal(error)
    },
  )
  const inputs = portsOf(session.inputMetadata)
  const tensorOf = (type: string, { dims, data }: Feed): Runtime.Tensor => {
    if (type === 'int64')
      return new runtime.Tensor(
        BigInt64Array.from(data, (value) => BigInt(value)),
        dims,
      )
    return type === 'int32' ? new runtime.Tensor(Int32Array.from(data), dims) : new runtime.Tensor(data, dims)
  }
  return {
    file,
    inputs,
    outputs: portsOf(session.outputMetadata),
    metadata: description.metadata,
    async run(feeds, output) {
      const tensors = inputs.flatMap(({ name, type }) => {
        const feed = feeds.get(name)
        return feed ? [[name, tensorOf(type, feed)] as const] : []
      })
      const { [output]: result } = await session.run(Object.fromEntries(tensors), [output], {
        logSeverityLevel: 4,
      })
      return { dims: result.dims, data: result.data as Float32Array }
    },
    close: () => session.release(),
  }
}
