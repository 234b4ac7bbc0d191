import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { readAcceptor } from './text.ts'

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'acceptor-'))
afterAll(() => fs.rmSync(folder, { recursive: true }))

function read(text, classes) {
  const file = path.join(folder, 'graph.txt')
  fs.writeFileSync(file, text)
  return Object.values(readAcceptor(file, classes)).map((column) => [...column])
}

test('the first line leaves the start, and a missing cost is 0', () => {
  expect(read('7\t2 3 0.5\r\n\r\n2 2  1\r\n2 7 2 Infinity\n2\t1.5\n7')).toEqual([
    [0, 1, 1],
    [1, 1, 0],
    [2, 0, 1],
    [-0.5, 0, -Infinity],
    [0, -1.5],
  ])
})

test.each([
  ['0 1 0 1\n1', /graph.txt:1: label 0 is an epsilon/],
  ['0 1 1\n1 1 4\n1', /graph.txt:2: label 4 stands for class 3, but the scores have 3 classes/],
  ['0 1 1 1 0.5\n1', /fstprint --acceptor/],
  ['0 1 a\n1', /a label number/],
  ['0 1 1 nan\n1', /a cost/],
  ['0 1 1', /no final state/],
])('%j is refused', (text, message) => {
  expect(() => read(text, 3)).toThrow(message)
})
