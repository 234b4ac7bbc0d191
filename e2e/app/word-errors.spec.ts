import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { trainOnMisheardTones } from '../support/misheard-tones.ts'
import { storyInApp } from './support/app.ts'

let trained
const story = storyInApp((folder) => [(trained = trainOnMisheardTones(folder, ['cross-entropy'])).run])
const rowsOf = (id) => story.app.page.getByTestId(id)
const words = () => story.app.page.getByRole('group', { name: 'What was said and heard' })

/** The seconds that the page has sent to the speaker since the last call. */
async function played() {
  await story.app.page.waitForFunction(() => window.played.length > 0)
  return story.app.page.evaluate(() => window.played.splice(0))
}

test('a run leads to its errors, by speaker and by utterance', async () => {
  const { app } = story
  await app.page.evaluate(() => {
    window.played = []
    const { start } = AudioBufferSourceNode.prototype
    AudioBufferSourceNode.prototype.start = function () {
      window.played.push(this.buffer.duration)
      start.call(this)
    }
  })
  await app.button('Word errors').click()
  await expect(rowsOf('error-rate')).toHaveText('35.29% of 17 words on dev: 2 mistaken, 4 missed, 0 added')
  await expect(rowsOf('speaker-row')).toHaveText([
    /^All speakers.*35\.3%$/,
    /^Unknown.*100\.0%$/,
    /^bob.*37\.5%$/,
    /^ann.*14\.3%$/,
  ])
  await expect(app.page.getByText('The recording could not be read')).toBeVisible()

  await rowsOf('speaker-row').last().click()
  await expect(rowsOf('error-row')).toHaveText([/^a2/, /^a1/])
  await expect(words().getByRole('button', { name: '“bad” was missed' })).toBeVisible()
  await expect(rowsOf('alignment-view')).toHaveAttribute('data-segments', '3')
  await app.expectAccessible()
})

test('one click on a confusion plays it, and J goes to its next occurrence', async () => {
  const { page } = story.app
  await page.getByRole('radio', { name: 'Confusions' }).click()
  await expect(rowsOf('confusion-row')).toHaveText(['caab2', 'badnothing1'])
  await rowsOf('confusion-row').first().click()
  await expect(rowsOf('error-row')).toHaveText([/^b2/, /^b1/])
  await played()

  await page.keyboard.press('j')
  await expect(rowsOf('alignment-view')).toHaveAttribute('data-key', 'b1')
  // From the word before to the end of the word after, which a pause of 0.08 to 0.2 s parts from the next.
  const { b1 } = trained.starts
  const [seconds] = await played()
  expect(b1[4] - b1[1] - seconds).toBeGreaterThan(0)
  expect(b1[4] - b1[1] - seconds).toBeLessThan(0.28)
  await words().getByRole('button', { name: 'bad', exact: true }).click()
  expect((await played())[0]).toBeLessThan(b1[2])
  await story.app.setTheme('Dark')
  await story.app.expectAccessible()
})

test('errors that were stored without their alignment are shown too', async () => {
  const { app } = story
  const file = path.join(trained.run, 'stages/cross-entropy/dev.json')
  const stored = JSON.parse(fs.readFileSync(file, 'utf8'))
  const utterances = stored.utterances
    .filter(({ failure }) => !failure)
    .map((each) => ({ ...each, alignment: undefined, times: undefined }))
  fs.writeFileSync(file, JSON.stringify({ ...stored, utterances }))
  await app.button('Back to the run').click()
  await app.button('Word errors').click()
  await expect(words().getByRole('button', { name: '“ca” was heard as “ab”' })).toBeVisible()
})
