// Timing two sides in alternation, and the rows of the report.
import { spawnSync } from 'node:child_process'
import { SetupError } from '../../../resources/scripts/setup/shell.js'

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** The first `count` cores that this process may use, or undefined where it cannot be held to them. */
function firstCores(count) {
  const { stdout } = spawnSync('taskset', ['-cp', String(process.pid)], { encoding: 'utf8' })
  return stdout
    ?.split(': ')[1]
    .split(',')
    .flatMap((range) => {
      const [first, last = first] = range.split('-').map(Number)
      return Array.from({ length: last - first + 1 }, (_, offset) => first + offset)
    })
    .slice(0, count)
}

/** Runs a program to its end. With `cores`, all its threads share that many, so a reading thread is paid for too. */
export function execute(program, args, { cores, mayFail, ...options } = {}) {
  const pinned = cores && firstCores(cores)
  const [first, ...rest] = [...(pinned ? ['taskset', '-c', pinned.join()] : []), program, ...args.map(String)]
  const start = performance.now()
  const { status, stdout, stderr, error } = spawnSync(first, rest, {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    ...options,
  })
  const seconds = (performance.now() - start) / 1000
  if (status !== 0 && !mayFail)
    throw new SetupError(
      `${[program, ...args].join(' ')} failed:\n${error?.message ?? stderr?.slice(-3000) ?? ''}`,
    )
  return { stdout, stderr, seconds }
}

/** The median seconds of a call that is too short to time once. */
export function secondsOf(call, leastSeconds = 0.5) {
  call()
  const seconds = []
  for (
    const began = performance.now();
    seconds.length < 5 || performance.now() - began < 1000 * leastSeconds;
  ) {
    const start = performance.now()
    call()
    seconds.push((performance.now() - start) / 1000)
  }
  return median(seconds)
}

/**
 * Runs the sides in turn, each giving `{ seconds, ...more }`. A shared machine drifts, so a ratio is taken within each
 * round: `ratios` are the second side's seconds over the first's. Each side's last result comes with its median seconds.
 */
export async function alternate(rounds, ...sides) {
  const results = sides.map(() => [])
  for (let round = 0; round < rounds; round++) {
    const order = round % 2 === 0 ? [0, 1] : [1, 0]
    for (const side of order) results[side].push(await sides[side]())
  }
  const [first, second] = results.map((all) => ({
    ...all.at(-1),
    seconds: median(all.map(({ seconds }) => seconds)),
  }))
  return {
    first,
    second,
    ratios: results[0].map(({ seconds }, round) => results[1][round].seconds / seconds),
  }
}

/** The length of the difference of two vectors, over the length of the second. */
export function relativeDifference(values, expected) {
  if (values.length !== expected.length) return Infinity
  let [difference, length] = [0, 0]
  for (let index = 0; index < values.length; index++) {
    difference += (values[index] - expected[index]) ** 2
    length += expected[index] ** 2
  }
  return Math.sqrt(difference / length)
}

/** For a row's `agreement`: a time counts only if both sides did the same work. */
export function agreement(what, values, expected, tolerance) {
  const difference = relativeDifference(values, expected)
  return { what, difference, holds: difference <= tolerance }
}

const rounded = (value) => Number(value.toPrecision(3)).toLocaleString('en')
export const milliseconds = (seconds) => `${rounded(seconds * 1000)} ms`
export const framesPerSecond = (frames, seconds) => `${rounded(frames / seconds)} frames/s`
