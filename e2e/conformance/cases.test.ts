// Small inputs of the kinds that have troubled users of other speech tools. Each has a script that exits 0 if it is handled.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { projectRoot } from '../support/cli.ts'
import { referenceFile } from '../support/reference-data.ts'

const scriptOf = (name) => referenceFile('cases', name, 'run.sh')
const names = fs.existsSync(referenceFile('cases')) ? fs.readdirSync(referenceFile('cases')) : []
/** Those that first train a model take minutes in all, so they run only with LATTICEWORK_ALL_CASES=1. */
const isWanted = (name) =>
  fs.existsSync(scriptOf(name)) &&
  (process.env.LATTICEWORK_ALL_CASES || !fs.readFileSync(scriptOf(name), 'utf8').includes('lw train'))

test.skipIf(names.length === 0 || process.platform === 'win32')(
  'every case is handled',
  () => {
    const results = names.filter(isWanted).map((name) => {
      const { status, stdout, stderr } = spawnSync('bash', [scriptOf(name)], {
        cwd: projectRoot,
        encoding: 'utf8',
      })
      return { name, status, output: stdout + stderr }
    })
    expect(results.length).toBeGreaterThan(0)
    expect(results.filter(({ status }) => status !== 0)).toEqual([])
  },
  900_000,
)
