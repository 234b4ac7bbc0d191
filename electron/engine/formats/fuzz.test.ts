import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { inspectFile } from './inspect.ts'
import { damagedCopies, fuzzing, valueOrRefusal } from './testing/damage.ts'
import { testFolders } from './testing/files.ts'
import { binarySamples, contentOf, textSamples } from './testing/samples.ts'

const { folder, put } = testFolders()()
const samples = Object.entries({ ...textSamples, ...binarySamples })
const mostMemory = 256 * 2 ** 20

function survives(content, read) {
  const file = put('input', content)
  const before = process.memoryUsage().arrayBuffers
  valueOrRefusal(() => read(file))
  valueOrRefusal(() => inspectFile(file))
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(mostMemory)
}

describe.each(samples)('the reader of %s gives a value or an InputError', (_, [content, read]) => {
  it('for damaged copies and for noise', () => {
    const inputs = fc.oneof(
      { arbitrary: damagedCopies(contentOf(content, folder)), weight: 9 },
      fc.uint8Array({ maxLength: 64 }),
    )
    fc.assert(
      fc.property(inputs, (input) => survives(input, read)),
      fuzzing,
    )
  }, 600_000)
})

// Work that grew with the square of a line's length would take minutes on these, and run into the test's time limit.
describe.each(Object.entries(textSamples))('the reader of %s', (_, [content, read]) => {
  it('copes with a very long run of one thing', () => {
    const lines = content.split('\n')
    for (const run of [' ', '1', '[', '=', '/', '"a ', "'a ", '\\', '$a', '*', '\n']) {
      const long = run.repeat(200_000 / run.length)
      survives(`${lines[0]}${long}x\n`, read)
      survives(`${lines.slice(0, -3).join('\n')}\n${lines.at(-3)}${long}x\n${lines.at(-2)}\n`, read)
    }
  }, 60_000)
})
