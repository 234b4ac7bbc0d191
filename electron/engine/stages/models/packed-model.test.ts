import path from 'node:path'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { openDevice } from '../../backend/device.ts'
import { packJson, unpackJson } from '../../formats/io/packed-json.ts'
import { readSafetensors, writeSafetensors } from '../../formats/safetensors.ts'
import { englishModelFile, openPackedModel } from './packed-model.ts'

const newFolder = scratchFolders()
const device = openDevice({ device: 'cpu', threads: 1 })

function englishWith(change) {
  const { tensors, metadata } = readSafetensors(englishModelFile())
  const description = unpackJson(Buffer.from(metadata.description, 'base64'), z.any())
  change(description)
  const file = path.join(newFolder(), 'changed.lwm')
  const packed = Buffer.from(packJson(description)).toString('base64')
  writeSafetensors(file, { tensors, metadata: { ...metadata, description: packed } })
  return file
}

it('opens a model whose description was written again unchanged', async () => {
  const file = englishWith(() => undefined)
  const { acoustic } = await openPackedModel(file, device)
  expect(acoustic.units.kind).toBe('hmm')
  acoustic.network.dispose()
})

it.each([
  ['an input of 2^31 values', ({ inputs }) => (inputs[0].dim = 2 ** 31 - 1)],
  ['an input beyond any array', ({ inputs }) => (inputs[0].dim = 1e11)],
  ['an output of 2^31 classes', ({ outputs }) => (outputs[0].classes = 2 ** 31 - 1)],
  ['an output beyond any array', ({ outputs }) => (outputs[0].classes = 1e11)],
  ['a context that the input has no room for', ({ inputs }) => (inputs[0].context = [1e9, 0])],
  ['a context that runs backwards', ({ inputs }) => (inputs[0].context = [-1e9, 1e9])],
  ['other features than the network takes', ({ features }) => features.bins++],
])('refuses a description with %s', async (_, change) => {
  await expect(openPackedModel(englishWith(change), device)).rejects.toThrow(
    /changed\.lwm: the model’s (weights do not fit its description|description is damaged)/,
  )
})
