import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { readCtm } from '../../electron/engine/formats/ctm.ts'
import { latticeworkJson, projectRoot } from '../support/cli.ts'
import { scratchFolders } from '../support/scratch.ts'

const scratch = scratchFolders()

test('the bundled aligner times the words that are said, and names those that are not', () => {
  const [data, out] = [scratch(), scratch()]
  const said = 'Press six to play the next message'
  const texts = {
    right: `${said}.`,
    longer: `${said}, or seven to hear the weather forecast.`,
    shorter: 'Press six',
  }
  for (const [key, text] of Object.entries(texts)) {
    fs.copyFileSync(
      path.join(projectRoot, 'resources/demo/audio/vm-next.flac'),
      path.join(data, `${key}.flac`),
    )
    fs.writeFileSync(path.join(data, `${key}.txt`), text)
  }
  const { doubtful } = latticeworkJson(['align', 'english', '--data', data, '--out', out, '--format', 'ctm'])
  const found = readCtm(path.join(out, 'alignment.ctm')).map(({ key, words }) => [
    key,
    words.map(({ text }) => text).join(' '),
  ])
  expect(Object.fromEntries(found)).toEqual({ right: said, longer: said, shorter: 'Press six' })
  expect(doubtful.slice(0, 2)).toMatchObject([
    { recording: 'longer', kind: 'unsaid' },
    { recording: 'shorter', kind: 'untranscribed' },
  ])
})
