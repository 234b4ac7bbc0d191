import { expect, test } from 'vitest'
import { randomFrom } from '../backend/random.ts'
import { specAugment } from './spec-augment.ts'

const [rows, cols] = [100, 20]
const features = { rows, cols, data: new Float32Array(rows * cols).map((_, at) => at) }
const none = { frequencyMasks: 0, frequencyWidth: 5, timeMasksPerSecond: 0, timeWidth: 8, coloring: 0 }

function augmented(config, seed) {
  const below = randomFrom(seed)
  return specAugment(features, { ...none, ...config }, () => below(2 ** 20) / 2 ** 20).data
}

test.each([
  ['band', { frequencyMasks: 1 }, (at) => at % cols, rows, 5],
  ['stretch', { timeMasksPerSecond: 1 }, (at) => Math.floor(at / cols), cols, 8],
])(
  'a %s is whole, unbroken, at the mean, and of every width up to the most',
  (_, config, lineOf, length, most) => {
    const widths = new Set()
    for (let seed = 0; seed < 80; seed++) {
      const data = augmented(config, seed)
      const changed = [...data.keys()].filter((at) => data[at] !== at)
      const lines = [...new Set(changed.map(lineOf))]
      expect(changed).toHaveLength(lines.length * length)
      expect(lines).toEqual(lines.map((_, index) => lines[0] + index))
      expect(changed.every((at) => data[at] === (at % cols) + ((rows - 1) * cols) / 2)).toBe(true)
      widths.add(lines.length)
    }
    expect([widths.size, Math.max(...widths)]).toEqual([most + 1, most])
  },
)

test('coloring moves each band by the same amount in every frame', () => {
  const shifts = augmented({ coloring: 0.3 }, 1).map((value, at) => value - at)
  expect(new Set(shifts.subarray(0, cols)).size).toBe(cols)
  shifts.forEach((shift, at) => expect(shift).toBeCloseTo(shifts[at % cols], 2))
})

test('the same seed gives the same masks, and the input is left alone', () => {
  const config = { frequencyMasks: 2, timeMasksPerSecond: 2 }
  expect(augmented(config, 3)).toEqual(augmented(config, 3))
  expect(augmented(config, 3)).not.toEqual(augmented(config, 4))
  expect(features.data.every((value, at) => value === at)).toBe(true)
})
