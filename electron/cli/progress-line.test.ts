import { afterEach, expect, test, vi } from 'vitest'
import { ProgressLine } from './progress-line.ts'

afterEach(() => vi.useRealTimers())

test('a log file gets a line soon after long work begins, then one every half minute', () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  const written = []
  const line = new ProgressLine({ isTTY: false, write: (text) => written.push(text) })
  line.show({ activity: 'Brief', share: 0 })
  for (let second = 0; second < 50; second++, vi.advanceTimersByTime(1000))
    line.show({ activity: 'Flat start', share: second / 100, secondsLeft: 100 - second })
  expect(written).toEqual(['Flat start  3%  1 min 37 s left\n', 'Flat start  33%  1 min 7 s left\n'])
})
