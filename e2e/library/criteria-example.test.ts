import { execFileSync } from 'node:child_process'
import { expect, it } from 'vitest'
import { projectRoot } from '../support/cli.ts'

it('the criteria example scores a target, then learns it', () => {
  const [before, after] = execFileSync(process.execPath, ['docs/examples/criteria.js'], {
    cwd: projectRoot,
    encoding: 'utf8',
  })
    .trim()
    .split('\n')
  // 28 of the 3^6 labellings spell the target.
  expect(before).toBe(`loss of even scores: ${Math.log(3 ** 6 / 28).toFixed(4)}`)
  expect(after).toMatch(/^loss after training: 0\.0\d+, best path (2 )*(0 )+(2 )+(0 )+(2 )*1( 1)*( 2)*$/)
})
