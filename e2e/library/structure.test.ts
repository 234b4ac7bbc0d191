import { expect, it } from 'vitest'
import { structureFaults } from '../../resources/scripts/structure.js'

const faultsOf = (tree: Record<string, string>) => structureFaults(Object.keys(tree), (file) => tree[file])
const engine = 'electron/engine'

it.each([
  [`${engine}/formats/htk/a.ts`, "import { b } from '../../corpus/b.ts'", /^Upward import/],
  [`${engine}/text/a.ts`, "import type { B } from '../hmm/b.ts'", /^Upward import/],
  [`${engine}/runs/a.ts`, "const b = await import('../jobs/b.ts')", /^Upward import/],
  [`${engine}/jobs/a.ts`, "export * from '../../main/b.ts'", /^Upward import/],
  ['renderer/controls/a.tsx', "import { b } from '../shell/b.tsx'", /^Upward import/],
  ['renderer/run/a.tsx', "import { b } from '../../electron/engine/schema/b.ts'", /only electron\/protocol/],
  ['electron/protocol/a.ts', "import { b } from '../engine/runs/b.ts'", /only electron\/engine\/schema/],
  [`${engine}/utilities/a.ts`, '', /in no layer/],
])('lint refuses %s with: %s', (file, text, fault) => {
  expect(faultsOf({ [file]: text })).toEqual([expect.stringMatching(fault)])
})

it.each([`${engine}/graph`, 'renderer/run'])(
  'lint refuses a circle in %s, though a type closes it',
  (folder) => {
    const faults = faultsOf({
      [`${folder}/a.ts`]: "import { b } from './deep/b.ts'",
      [`${folder}/deep/b.ts`]: "export { c } from '../c.ts'",
      [`${folder}/c.ts`]: "import type { A } from './a.ts'",
    })
    expect(faults).toEqual([
      `Circle: ${['a', 'deep/b', 'c', 'a'].map((name) => `${folder}/${name}.ts`).join(' -> ')}`,
    ])
  },
)

it('lint allows imports that point down, two ways to one file, and anything in a test', () => {
  const faults = faultsOf({
    [`${engine}/jobs/a.ts`]: "import '../formats/b.ts'\nimport '../schema/c.ts'",
    [`${engine}/formats/b.ts`]: "import '../schema/c.ts'\nimport './text/d.ts'\n// import '../jobs/a.ts'",
    [`${engine}/schema/c.test.ts`]: "import '../jobs/a.ts'",
  })
  expect(faults).toEqual([])
})

it('lint refuses the 21st source file of a folder, not counting tests', () => {
  const folderOf = (count: number, ending: string) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`renderer/run/${index}${ending}`, '']))
  expect(faultsOf({ ...folderOf(20, '.ts'), ...folderOf(5, '.test.ts') })).toEqual([])
  expect(faultsOf(folderOf(21, '.ts'))).toEqual([expect.stringMatching(/^renderer\/run holds 21/)])
})
