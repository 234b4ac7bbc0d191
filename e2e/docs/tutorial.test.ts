import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { readTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { projectRoot } from '../support/cli.ts'
import { followPage } from '../support/page-commands.ts'
import { scratchFolders } from '../support/scratch.ts'

const checkout = scratchFolders()()

it.skipIf(process.platform === 'win32')(
  'the tutorial’s commands do what it says',
  { timeout: 400_000 },
  () => {
    fs.symlinkSync(path.join(projectRoot, 'resources'), path.join(checkout, 'resources'))
    const printed = followPage('docs/start/tutorial.md', checkout)

    expect(printed).toMatch(/^key +score +reasons\nconf-kicked /m)
    // Decoding repeats training's own figure.
    const [, tuned] = /"mmi", tuned on dev: WER ([\d.]+)%/.exec(printed)
    const [, decoded] = /^Stage "\w+": WER ([\d.]+)%/m.exec(printed)
    expect(Number(decoded)).toBeLessThanOrEqual(Number(tuned))
    expect(Number(decoded)).toBeLessThan(35)

    const { tiers } = readTextGrid(path.join(checkout, 'runs/tutorial/grids/hello-world.TextGrid'))
    const [words, phones] = tiers.map(({ intervals }) => intervals.map(({ text }) => text).filter(Boolean))
    expect(words).toEqual(['Hello', 'world'])
    expect(phones.join(' ')).toMatch(/^hh (ah|eh) l ow w er l d$/)
  },
)
