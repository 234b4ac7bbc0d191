import { execFileSync } from 'node:child_process'
import { expect, it } from 'vitest'
import { projectRoot } from '../support/cli.ts'

const node = (...args) =>
  execFileSync(process.execPath, args, { cwd: projectRoot, encoding: 'utf8' }).trim().split('\n')

it('the graph example learns its task', () => {
  const lines = node('docs/examples/graph.js')
  expect(lines[0]).toMatch(/, \d\d errors$/)
  expect(lines.at(-1)).toMatch(/^step 100: loss 0\.\d+, 0 errors$/)
})

it('the custom model example gives posteriors', () => {
  expect(node('docs/examples/custom-model.js')).toEqual([
    'recurrent: true',
    '50 frames, whose posteriors sum to 50.0',
    '20 frames, whose posteriors sum to 20.0',
  ])
})
