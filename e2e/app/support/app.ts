import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import AxeBuilder from '@axe-core/playwright'
import { _electron, expect, test } from '@playwright/test'
import { findElectron } from '../../../resources/scripts/setup/electron.js'
import { projectRoot } from '../../support/cli.ts'
import { dropFiles } from '../../support/drop-files.js'

/** The real app, with a profile of its own in `folder`. */
export class App {
  /** What the page has logged as an error. There should be nothing. */
  errors = []

  static async launch(folder, ...paths) {
    // Chromium refuses to start its operating-system sandbox as root.
    const flags = [
      `--user-data-dir=${path.join(folder, 'profile')}`,
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ]
    const electron = await _electron.launch({
      executablePath: findElectron(),
      args: [projectRoot, ...flags, ...paths],
      colorScheme: null,
      timeout: 90_000,
    })
    const app = new App(folder, electron, await electron.firstWindow())
    await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(1440, 900))
    await expect(app.page.getByRole('navigation')).toBeVisible()
    return app
  }

  constructor(folder, electron, page) {
    Object.assign(this, { folder, electron, page })
    page.on('pageerror', (error) => this.errors.push(error.message))
    page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()))
  }

  /** Native dialogs are out of Playwright's reach, so these say what the user will answer to the next ones. */
  async willPick(file) {
    await this.electron.evaluate(({ dialog }, file) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [file] })
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: file })
    }, file)
  }

  async willAnswer(button) {
    await this.electron.evaluate(({ dialog }, button) => {
      dialog.showMessageBox = async (_window, { message, detail, buttons, defaultId }) => {
        globalThis.lastQuestion = message
        ;(globalThis.questions ??= []).push({ detail, byDefault: buttons[defaultId] })
        return { response: buttons.indexOf(button) }
      }
    }, button)
  }

  /** Chooses a menu's item that saves a file, and returns the file. */
  async save(menu, item, name) {
    const file = path.join(this.folder, name)
    await this.willPick(file)
    await this.button(menu).click()
    if (item) await this.page.getByRole('menuitem', { name: item }).click()
    await expect(this.page.getByRole('status').filter({ hasText: `Saved ${file}` })).toBeVisible()
    await this.dismissToasts()
    return file
  }

  async dismissToasts() {
    await this.button('Dismiss').evaluateAll((buttons) => buttons.forEach((button) => button.click()))
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true })
  }

  /** A field of the job form, by its dotted key. */
  field(name) {
    return this.page.locator(`[name="${name}"]`)
  }

  /** Unfolds sections of the job form. */
  async unfold(...sections) {
    for (const name of sections) {
      const heading = this.page.locator(`[data-section=${name}]`)
      if ((await heading.getAttribute('aria-expanded')) === 'false') await heading.click()
    }
  }

  async chooseInMenuBar(command) {
    await this.electron.evaluate(
      ({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).click(),
      command,
    )
  }

  drop(files, point?) {
    return dropFiles(this.page, files, point)
  }

  async setTheme(theme) {
    await this.button('Theme').click()
    await this.page.getByRole('menuitemradio', { name: theme }).click()
    await expect(this.page.locator('html')).toHaveAttribute('data-theme', theme.toLowerCase())
    await expect(this.page.getByRole('menu')).toHaveCount(0)
    await this.page.evaluate(() => document.activeElement.blur())
  }

  async expectAccessible() {
    // Electron cannot open the blank page in which axe would otherwise gather its results.
    const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze()
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    expect(
      serious.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      ),
    ).toEqual([])
  }

  /** With LATTICEWORK_SCREENSHOTS set, writes a picture for the manual. */
  async screenshot(name) {
    if (!process.env.LATTICEWORK_SCREENSHOTS) return
    await this.page.mouse.move(700, 20)
    await expect(this.page.locator('[aria-busy=true]')).toHaveCount(0)
    await this.page.waitForTimeout(1500)
    await this.page.screenshot({ path: path.join(projectRoot, 'docs/images', `${name}.png`) })
  }

  async close() {
    // Only macOS asks.
    await this.willAnswer('Stop and Quit')
    await this.electron.close()
  }
}

/**
 * Call at the top of a spec whose tests tell one story in one app. `prepare` gets a scratch folder, and returns any
 * paths to launch with.
 */
export function storyInApp(prepare = () => []) {
  const story = {}
  test.describe.configure({ mode: 'serial' })
  test.beforeAll(async () => {
    story.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-'))
    story.app = await App.launch(story.folder, ...((await prepare(story.folder)) ?? []))
  })
  test.afterEach(async () => {
    if (test.info().status !== 'passed')
      await story.app.page.screenshot({ path: test.info().outputPath('failure.png') })
    expect(story.app.errors).toEqual([])
  })
  test.afterAll(async () => {
    await story.app?.close()
    fs.rmSync(story.folder, { recursive: true, force: true, maxRetries: 5 })
  })
  return story
}
