import { describe, expect, it } from 'vitest'
import { loadAddon } from '../addon.ts'
import { checkBackend, largestDifference } from './backend-check.ts'
import { layerProbes } from './layer-probes.ts'
import { sequenceProbes } from './sequence-probes.ts'
import { Workbench } from './workbench.ts'

describe('checkBackend', () => {
  it.each(loadAddon().instructionSets())('passes %s', (name) => {
    const check = checkBackend(name)
    expect(check.checks.filter(({ passed }) => !passed)).toEqual([])
    expect(check).toMatchObject({ passed: true })
  })

  it('reports a back end that does not open', () => {
    expect(checkBackend('abacus')).toMatchObject({ passed: false, error: expect.stringContaining('abacus') })
  })

  it('has a probe for every kernel of the addon', () => {
    const device = new (loadAddon().Device)('cpu', 1)
    const uncalled = new Set(Object.getOwnPropertyNames(Object.getPrototypeOf(device)))
    const watched = new Proxy(device, {
      get: (target, name) => (uncalled.delete(name), target[name].bind(target)),
    })
    for (const probe of [...layerProbes, ...sequenceProbes]) probe.run(new Workbench(watched, 'float32'))
    device.close()
    expect([...uncalled].sort()).toEqual(['close', 'constructor', 'describe', 'synchronize'])
  })
})

it('never finds NaN or a missing value close to anything', () => {
  expect(largestDifference([1, 4], [1, 3])).toBe(0.25)
  expect(largestDifference([NaN, 3], [1, 3])).toBeNaN()
  expect(largestDifference([NaN], [NaN])).toBeNaN()
  expect(largestDifference([1, 2], [1])).toBeNaN()
})
