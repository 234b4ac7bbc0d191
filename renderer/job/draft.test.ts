import { expect, test } from 'vitest'
import { z } from 'zod'
import { OptimizerConfig } from '../../electron/engine/schema/job/optimizer.ts'
import { StageConfig } from '../../electron/engine/schema/job/stage.ts'
import { blankOf, switchedVariant, textOf, valueOf, withValue } from './draft.ts'

const schemaOf = (type) => z.toJSONSchema(type, { io: 'input' })

test('an edit copies what it changes, and undefined removes', () => {
  const draft = { stages: [{ epochs: 1 }, { epochs: 2, name: 'b' }] }
  expect(withValue(draft, ['stages', 1, 'name'], undefined)).toEqual({
    stages: [{ epochs: 1 }, { epochs: 2 }],
  })
  expect(withValue(draft, ['corpus', 'train'], 'x').corpus).toEqual({ train: 'x' })
  expect(draft.stages[1].name).toBe('b')
})

test('text becomes what its field needs, or stays for validation to refuse', () => {
  const list = { type: 'array', items: { type: 'number' } }
  expect(['1e-3', 'fast', ' '].map((text) => valueOf(text, { type: 'number' }))).toEqual([
    0.001,
    'fast',
    undefined,
  ])
  expect(['5, 5', '0.1,', '0.8:3.2*2'].map((text) => valueOf(text, list))).toEqual([
    [5, 5],
    [0.1],
    '0.8:3.2*2',
  ])
  for (const text of ['0,001', '1,5', '0.1, 0,05', '1,5e-3']) expect(valueOf(text, list)).toBe(text)
  expect(valueOf('0.1,0.05', list)).toEqual([0.1, 0.05])
  expect(valueOf('1e-3,1e-4', list)).toEqual([0.001, 0.0001])
  expect(valueOf('5,5', { type: 'array', items: { type: 'integer' } })).toEqual([5, 5])
  expect(valueOf('007', { type: 'string' })).toBe('007')
})

test('another optimiser keeps the settings that mean the same, but not the rate', () => {
  const [sgd, adam] = schemaOf(OptimizerConfig).oneOf
  const before = { kind: 'sgd', rate: 0.8, momentum: 0.9, warmupSteps: 5 }
  expect(switchedVariant(before, sgd, adam, 'kind')).toEqual({ kind: 'adam', warmupSteps: 5 })
})

test('a new stage needs only a name', () => {
  expect(StageConfig.safeParse({ ...blankOf(schemaOf(StageConfig)), name: 'new' }).success).toBe(true)
})

test('a list of lists survives its input', () => {
  const offsets = [[-2, 0, 2], [0]]
  expect(valueOf(textOf(offsets), { type: 'array', items: { type: 'array' } })).toEqual(offsets)
})
