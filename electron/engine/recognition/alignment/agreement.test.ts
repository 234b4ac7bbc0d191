import { expect, test } from 'vitest'
import { agreementOf, boundaryDistances } from './agreement.ts'

const tierOf = (texts, ends) => texts.map((text, at) => ({ text, start: ends[at - 1] ?? 0, end: ends[at] }))

test('equal labels are paired, whatever their case and stress, and pauses and other labels are not', () => {
  const a = tierOf(['', 'K', 'AE1', 'T', 'S'], [0.1, 0.2, 0.3, 0.4, 0.5])
  const b = tierOf(['sil', 'k', 'ae', 'd', 'h', 's'], [0.12, 0.2, 0.33, 0.38, 0.41, 0.5])
  const distances = boundaryDistances(a, b)
  expect(distances.toSorted((first, second) => first - second)).toEqual([0, 0, 0, 10, 20, 30])
  expect(agreementOf(distances)).toEqual({ boundaries: 6, meanMs: 10, medianMs: 5, within20Ms: 5 / 6 })
  expect(agreementOf(boundaryDistances(a, []))).toMatchObject({ boundaries: 0, meanMs: null })
})

test('long tiers are paired across a stretch that one of them lacks', () => {
  const texts = Array.from({ length: 3000 }, (_, at) => `w${at}`)
  const whole = tierOf(
    texts,
    texts.map((_, at) => at + 1),
  )
  const part = [...whole.slice(0, 500), ...whole.slice(2000)]
  for (const [a, b] of [
    [whole, part],
    [part, whole],
  ])
    expect(agreementOf(boundaryDistances(a, b))).toMatchObject({ boundaries: 3000, meanMs: 0 })
})
