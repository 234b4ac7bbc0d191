import zlib from 'node:zlib'
import type { z } from 'zod'
import { limits } from './limits.ts'

export function packJson(value: unknown): Uint8Array {
  return zlib.gzipSync(JSON.stringify(value))
}

/** Undefined unless the bytes are gzipped JSON that fits `schema`. */
export function unpackJson<Value>(bytes: Uint8Array, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(
      JSON.parse(zlib.gunzipSync(bytes, { maxOutputLength: limits.documentBytes }).toString()),
    )
  } catch {
    return undefined
  }
}
