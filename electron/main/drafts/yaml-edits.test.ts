import fc from 'fast-check'
import { expect, it } from 'vitest'
import { parse } from 'yaml'
import { withValue } from '../../../renderer/job/draft.ts'
import { editedYaml } from './yaml-edits.ts'

const text = `# Mine.
name:   'first'   # in quotes
seed:
description: |
  Two
  lines.
corpus:
    # Beside this file.
    train: clean
    dev: ../dev  # held out

model: { kind: tdnn,  offsets: [[-1, 0, 1], [0]] }
stages:
- name: a
  epochs: 8 # enough
  optimizer: &adam {kind: adam, rate: 3.0e-3}
  minibatch: &batch
    mode: utterances
    frames: 10
# Then sequence training.
- name: b
  optimizer: *adam
  minibatch:
    <<: *batch
    frames: 20
`
const read = (yaml) => JSON.parse(JSON.stringify(parse(yaml, { merge: true })))

it.each([
  [['stages', 0, 'epochs'], 12, 'epochs: 8 #', 'epochs: 12 #'],
  [['corpus', 'lm'], 'a, b.arpa', 'held out\n', 'held out\n    lm: "a, b.arpa"\n'],
  [['corpus', 'train'], undefined, '    train: clean\n', ''],
  [['model', 'width'], 64, '[0]] }', '[0]], width: 64 }'],
  [['seed'], 3, 'seed:', 'seed: 3'],
  [['stages', 2], { name: 'c', epochs: 1 }, '20\n', '20\n- name: c\n  epochs: 1\n'],
  [['stages', 1, 'optimizer', 'rate'], 1, '*adam', '{kind: adam, rate: 1}'],
])('setting %j to %j changes only that', (key, value, before, after) => {
  const [wanted, expected] = [withValue(read(text), key, value), text.replace(before, after)]
  expect(editedYaml(text, wanted)).toBe(expected)
  expect(editedYaml(text.replaceAll('\n', '\r\n'), wanted)).toBe(expected.replaceAll('\n', '\r\n'))
})

it('any edits give a text that means them', () => {
  const keysOf = (value) =>
    Object.keys(typeof value === 'object' ? (value ?? {}) : {})
      .map((key) => (Array.isArray(value) ? Number(key) : key))
      .flatMap((key) => [[key], ...keysOf(value[key]).map((rest) => [key, ...rest])])
      .concat(typeof value === 'object' ? [[Array.isArray(value) ? value.length : 'new']] : [])
  const values = fc.constantFrom(
    undefined,
    undefined,
    7,
    'a: #b',
    '007',
    'x\ny',
    [],
    [1, 2],
    {},
    { a: [{ b: 1 }] },
  )
  const edits = fc.array(fc.tuple(fc.nat(), values), { maxLength: 4 })
  const check = fc.property(edits, (edits) => {
    let wanted = read(text)
    for (const [pick, value] of edits)
      wanted = withValue(wanted, keysOf(wanted)[pick % keysOf(wanted).length], value)
    expect(read(editedYaml(text, wanted))).toEqual(wanted)
  })
  fc.assert(check, { seed: 1, numRuns: 150 })
})
