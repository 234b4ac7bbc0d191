import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { randomFrom } from '../../../backend/random.ts'

export const isInstalled = (program) => spawnSync(program, ['--version']).error === undefined

/** A gliding tone in noise, as 16-bit samples. */
export function testSignal(length, seed = 1) {
  const random = randomFrom(seed)
  return Int16Array.from({ length }, (_, at) => 9000 * Math.sin(at * (0.05 + at / 1e6)) + random(600) - 300)
}

export function chunk(tag, content, size = content.length) {
  const header = Buffer.alloc(8, tag)
  header.writeUInt32LE(size, 4)
  return Buffer.concat([header, content, Buffer.alloc(content.length % 2)])
}

/** `data` is the interleaved samples, as a typed array or bytes. */
export function wavBytes(data, options = {}) {
  const {
    tag = 1,
    bits = 16,
    channels = 1,
    sampleRate = 16000,
    extensible = false,
    before = [],
    after = [],
  } = options
  const format = Buffer.alloc(extensible ? 40 : 16)
  format.writeUInt16LE(extensible ? 0xfffe : tag, 0)
  format.writeUInt16LE(channels, 2)
  format.writeUInt32LE(sampleRate, 4)
  format.writeUInt32LE((sampleRate * channels * bits) / 8, 8)
  format.writeUInt16LE((channels * bits) / 8, 12)
  format.writeUInt16LE(bits, 14)
  if (extensible) format.writeUInt16LE(tag, 24)
  const samples = chunk('data', Buffer.from(data.buffer, data.byteOffset, data.byteLength), options.dataSize)
  return chunk(
    'RIFF',
    Buffer.concat([Buffer.from('WAVE'), chunk('fmt ', format), ...before, samples, ...after]),
  )
}

/** Writes each of `files`, a relative path to its content, and returns the folder. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
    fs.writeFileSync(path.join(folder, name), content)
  }
  return folder
}
