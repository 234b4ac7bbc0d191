import { execFileSync } from 'node:child_process'
import { expect, it } from 'vitest'
import { writeCorpus } from '../../electron/engine/corpus/testing/corpus-files.ts'
import { projectRoot } from '../support/cli.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const example = (name, ...args) =>
  execFileSync(process.execPath, [`docs/examples/${name}`, ...args], { cwd: projectRoot, encoding: 'utf8' })

it('the reader example sees the same frames in every mode', () => {
  const { features, labels, states } = writeCorpus(newFolder(), [300, 150, 9], { labelLengths: [300, 150] })
  expect(example('reader.js', features, labels, states)).toBe(`skipped: u2 has no labels
450 frames of 22 values, 5 classes
frames: 450 frames, 90 of s0
utterances: 450 frames, 90 of s0
truncated: 450 frames, 90 of s0
`)
})

it('the packer example puts two sequences in one channel', () => {
  expect(example('packer.js')).toBe(`long: channel 0, steps 0 to 4
short: channel 1, steps 0 to 2
brief: channel 1, steps 2 to 3
pitch: 1 5 2 6 3 7 4 0
tone: 0 2 0 2 1 3 1, starts 0 1 2 3 4 5 6 7 7
`)
})
