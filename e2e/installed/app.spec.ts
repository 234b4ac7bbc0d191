// One installer, from installing to removal, in the hands of someone who is not root.
import fs from 'node:fs'
import path from 'node:path'
import { _electron, expect, test } from '@playwright/test'
import { deviceCodeIn } from '../../resources/scripts/pack/device-code.js'
import { numberIn } from '../app/support/drawn.ts'
import { projectRoot } from '../support/cli.ts'
import { install } from './support/installers.ts'
import { openFolder, output, removeFolder } from './support/programs.ts'
import { User } from './support/user.ts'
import { writeToneModel } from '../support/tone-model.ts'
import { writeToneFolder } from '../support/tone-speech.ts'

const manifest = JSON.parse(fs.readFileSync(path.join(projectRoot, 'package.json'), 'utf8'))
let scratch, installed, user, electron

test.describe.configure({ mode: 'serial' })
test.beforeAll(() => {
  scratch = openFolder()
  installed = install(test.info().project.name, scratch)
  user = new User(scratch)
})
test.afterEach(async () => {
  // With a job running, the app would ask before it quits.
  await electron?.evaluate(({ app }) => setImmediate(() => app.exit())).catch(() => {})
  await electron?.close()
  electron = undefined
})
test.afterAll(() => {
  installed?.remove()
  removeFolder(scratch)
})

const profile = () => path.join(user.home, 'profile')
const latticework = (...args) => JSON.parse(user.output(installed.command, [...args, '--json']))

async function openWindow(...args) {
  electron = await _electron.launch({
    executablePath: user.launcherOf(installed.program),
    args: [`--user-data-dir=${profile()}`, ...args],
    cwd: user.home,
    env: user.env,
    chromiumSandbox: true,
    timeout: 90_000,
  })
  return electron.firstWindow()
}

/** Linux's own word that the page runs as the user, under a seccomp filter, in a process namespace of its own. */
async function expectSandboxed() {
  const pid = await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
  )
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8')
  expect(status).toMatch(new RegExp(`^Uid:\\t${user.id}\\t${user.id}\\t`, 'm'))
  expect(status).toMatch(/^Seccomp:\t2$/m)
  expect(status).toMatch(/^NSpid:\t\d+\t\d+/m)
}

test('the window runs the whole demo, and shows an alignment', async () => {
  test.setTimeout(600_000)
  const page = await openWindow()
  const errors = []
  page.on('pageerror', (error) => errors.push(error.message))
  await page.getByTestId('start-demo').click()
  await expect.poll(() => numberIn(page.getByTestId('objective-plot'), 'data-points')).toBeGreaterThan(0)
  const state = page.getByTestId('run-state')
  await expect(state).toHaveText(/Finished|Failed/, { timeout: 500_000 })
  await expect(state).toHaveText('Finished')
  await page.getByTestId('utterance-row').first().click()
  await expect.poll(() => numberIn(page.getByTestId('alignment-view'), 'data-segments')).toBeGreaterThan(0)
  expect(errors).toEqual([])

  const main = await electron.evaluate(({ app }) => ({
    isPackaged: app.isPackaged,
    id: process.getuid?.(),
    libraries: process.report.getReport().sharedObjects,
  }))
  expect(main).toMatchObject({ isPackaged: true, id: user.id })
  expect(main.id).not.toBe(0)
  expect(main.libraries.filter((file) => file.includes(installed.addon))).toHaveLength(1)
  expect(main.libraries.filter((file) => file.includes(projectRoot))).toEqual([])
  if (process.platform === 'linux') await expectSandboxed()
})

test('the command checks the kernels, reads that run, and trains', () => {
  expect(latticework('doctor', '--device', 'cpu')).toMatchObject({ passed: true, version: manifest.version })
  const { records } = latticework('export', path.join(profile(), 'runs/demo-1'), '--stage', 'mmi')
  expect(records[0].dengamma).toEqual(expect.any(Number))

  const data = path.join(path.dirname(installed.addon), '../../resources/demo/dev')
  const settings = [
    `train=${data}`,
    `dev=${data}`,
    'allowOverlap=true',
    'epochs=2',
    'features.sampleRate=8000',
  ]
  const [{ epochs }] = latticework('train', 'ctc', '--out', 'my run', '--set', ...settings).stages
  expect(epochs[1].objective).toBeGreaterThan(epochs[0].objective)
})

test('the window and the command run an ONNX model', async () => {
  const [model, data] = ['model', 'tones'].map((name) => path.join(scratch, name))
  writeToneModel(model)
  writeToneFolder(data, 3, 1)
  expect(latticework('decode', model, '--data', data).wer).toBe(0)
  const page = await openWindow(path.join(model, 'model.onnx'))
  await page.locator('[name=data]').fill(data)
  await page.getByRole('button', { name: 'Inspect', exact: true }).click()
  await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-points', '3')
})

test('the notices have a licence for each thing that it holds', () => {
  const notices = fs.readFileSync(path.join(installed.notices, 'NOTICES.txt'), 'utf8')
  const sections = notices.split(/^={80}\n(?=.+\n={80}\n)/m).slice(1)
  const sectionOf = (name) => sections.find((section) => section.startsWith(`${name} `)) ?? ''
  const expected = {
    ...Object.fromEntries(Object.keys(manifest.dependencies).map((name) => [name, /Copyright/])),
    Electron: /Electron contributors/,
    'onnxruntime-web': /Microsoft/,
    Highway: /Apache License/,
    'node-addon-api': /Permission is hereby granted/,
    react: /Permission is hereby granted/,
    echarts: /This product includes software developed at/,
    '@fontsource-variable/inter': /SIL OPEN FONT LICENSE/,
    "The demo's recordings": /Allison Smith/,
    "The demo's lexicon": /Carnegie Mellon/,
  }
  for (const [name, words] of Object.entries(expected)) expect(sectionOf(name), name).toMatch(words)
  expect(sectionOf('NVIDIA CUDA') !== '').toBe(deviceCodeIn(fs.readFileSync(installed.addon)).length > 0)
  expect(fs.existsSync(path.join(installed.notices, 'LICENSES.chromium.html'))).toBe(true)
})

test.describe('@deb', () => {
  test('the desktop entry names a program and an icon that are there', () => {
    const entry = fs.readFileSync(`/usr/share/applications/${manifest.desktopName}`, 'utf8')
    const field = (name) => new RegExp(`^${name}=(\\S+)`, 'm').exec(entry)[1]
    user.output('test', ['-x', field('Exec')])
    user.output('test', ['-r', `/usr/share/icons/hicolor/512x512/apps/${field('Icon')}.png`])
    user.output('test', ['-r', `/usr/share/icons/hicolor/scalable/apps/${field('Icon')}.svg`])
    expect(output('dpkg-query', ['-W', '-f=${Depends}', 'latticework'])).toMatch(/libc6 \(>= .*libgtk-3-0/)
  })

  test('the page is sandboxed without user namespaces too', async () => {
    const page = await openWindow('--disable-namespace-sandbox')
    await expect(page.getByRole('navigation')).toBeVisible()
    await expectSandboxed()
  })
})

test("removal leaves nothing of it, and keeps the user's runs", () => {
  const { its, remove } = installed
  const present = () => its.filter((each) => fs.lstatSync(each, { throwIfNoEntry: false }))
  expect(present()).not.toEqual([])
  installed = undefined
  remove()
  expect(present()).toEqual([])
  expect(fs.existsSync(path.join(profile(), 'runs/demo-1/records.jsonl'))).toBe(true)
})
