// Real speech through the bundled aligner, with nothing set up.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { readTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { projectRoot } from '../support/cli.ts'
import { storyInApp } from './support/app.ts'
import { expectOpen, labelsOf } from './support/drawn.ts'

const said = 'Press six to play the next message'
const story = storyInApp((folder) => {
  fs.copyFileSync(path.join(projectRoot, 'resources/demo/audio/vm-next.flac'), path.join(folder, 'menu.flac'))
  fs.writeFileSync(path.join(folder, 'menu.txt'), `${said}, or seven to hear the weather forecast.`)
})

test('a dropped recording is aligned in English, and words that were never said are pointed out', async () => {
  const { app, folder } = story
  await app.page.getByRole('button', { name: /Align recordings/ }).click()
  await expect(app.page.getByText('Drop recordings here')).toBeVisible()
  await app.drop([path.join(folder, 'menu.flac')])
  await expectOpen(app.page, 'menu')
  expect(await labelsOf(app.page, 'tier-words')).toEqual(said.split(' '))
  await expect(app.page.getByTestId('doubts')).toContainText('7 words not heard')

  const { tiers } = readTextGrid(await app.save('Save TextGrid', undefined, 'menu.TextGrid'))
  const phones = tiers[1].intervals.flatMap(({ text }) => text || [])
  expect(phones.slice(0, 4)).toEqual(['P', 'R', 'EH1', 'S'])
})
