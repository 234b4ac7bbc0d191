// Reads what the window has drawn: canvas pixels, and the boxes of the tiers.
import { expect } from '@playwright/test'

export async function numberIn(locator, attribute) {
  return Number(await locator.getAttribute(attribute))
}

export async function viewOf(locator) {
  const [start, end] = (await locator.getAttribute('data-view')).split(' ').map(Number)
  return { start, end, span: end - start }
}

/** Where on the page the plot has a pixel of an utterance's point, lowest first. */
export function pointPixels(page) {
  return page
    .getByTestId('objective-plot')
    .locator('canvas')
    .first()
    .evaluate((canvas) => {
      const hex = getComputedStyle(canvas).getPropertyValue('--point')
      const colour = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16))
      const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height)
      const { left, top } = canvas.getBoundingClientRect()
      const found = []
      for (let pixel = data.length / 4 - 1; pixel >= 0 && found.length < 2000; pixel--) {
        if (
          data[4 * pixel + 3] < 200 ||
          colour.some((value, channel) => Math.abs(data[4 * pixel + channel] - value) > 4)
        )
          continue
        found.push({
          x: left + (pixel % width) / devicePixelRatio,
          y: top + Math.floor(pixel / width) / devicePixelRatio,
        })
      }
      return found
    })
}

/** Clicks the lowest point on the plot's canvas, and returns the key that its readout named. */
export async function clickLowestPoint(page) {
  const readout = page.getByTestId('readout').locator('strong')
  await expect(async () => {
    const [{ x, y }] = await pointPixels(page)
    await page.mouse.move(x + 1, y)
    await page.mouse.move(x, y - 1)
    await expect(readout).toBeVisible({ timeout: 2000 })
  }).toPass()
  const key = await readout.textContent()
  await page.mouse.down()
  await page.mouse.up()
  await expectOpen(page, key)
  return key
}

export async function expectOpen(page, key) {
  await expect(page.getByTestId('alignment-view')).toHaveAttribute('data-key', key)
  await expect(page.locator('[aria-busy=true]')).toHaveCount(0)
}

export function track(page, name) {
  return page.locator(`[data-track="${name}"]`)
}

export function labelsOf(page, name) {
  return track(page, name).locator('.segment').allTextContents()
}

/** How many different columns of pixels a track's canvas has, and a hash of them all. */
export function pictureOf(page, name) {
  return track(page, name)
    .locator('canvas')
    .evaluate((canvas) => {
      const pixels = new Uint32Array(
        canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer,
      )
      const mix = (hash, value) => (Math.imul(hash, 31) + value) | 0
      const columns = new Int32Array(canvas.width)
      pixels.forEach((pixel, at) => (columns[at % canvas.width] = mix(columns[at % canvas.width], pixel)))
      return { columns: new Set(columns).size, hash: columns.reduce(mix, 0) }
    })
}

export async function expectPainted(page, ...names) {
  for (const name of names)
    await expect.poll(async () => (await pictureOf(page, name)).columns, { message: name }).toBeGreaterThan(5)
}

/** Drags between two places of an element, given as fractions of its size. */
export async function drag(locator, [fromX, fromY], [toX, toY]) {
  const { x, y, width, height } = await locator.boundingBox()
  const { mouse } = locator.page()
  await mouse.move(x + fromX * width, y + fromY * height)
  await mouse.down()
  await mouse.move(x + toX * width, y + toY * height, { steps: 3 })
  await mouse.up()
}
