// The npm package in an empty project, from a packed tarball or a git URL.
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from '@playwright/test'
import { readTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { projectRoot } from '../support/cli.ts'
import { openFolder, output, removeFolder } from './support/programs.ts'
import { writeToneModel } from '../support/tone-model.ts'
import { writeToneFolder } from '../support/tone-speech.ts'

let scratch, project

// Under `npm test` these would point the inner npm back at the checkout.
const outerNpm = /^(npm_(command|package_|lifecycle_|config_local_prefix)|INIT_CWD)/i
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !outerNpm.test(name)))
const inProject = (program, ...args) => output(program, args, { cwd: project, env })

const sources = {
  tarball() {
    const printed = output('npm', ['pack', '--pack-destination', scratch], { cwd: projectRoot, env })
    return path.join(scratch, printed.trim().split('\n').at(-1))
  },
  /** A repository of the working tree, so that changes are tested before they are committed. */
  git() {
    const repository = path.join(scratch, 'repository')
    output('git', ['init', '-q', repository])
    const git = (...args) =>
      output('git', [`--git-dir=${repository}/.git`, `--work-tree=${projectRoot}`, ...args], {
        cwd: projectRoot,
      })
    git('add', '--all')
    git('-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Test')
    return `git+${pathToFileURL(repository)}`
  },
}

test.describe.configure({ mode: 'serial' })
test.beforeAll(() => {
  // From git, the kernels are compiled.
  test.setTimeout(1_800_000)
  scratch = openFolder()
  project = path.join(scratch, 'my project')
  fs.mkdirSync(project)
  fs.writeFileSync(path.join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }))
  inProject('npm', 'install', '--prefer-offline', '--no-audit', sources[test.info().project.name]())
})
test.afterAll(() => removeFolder(scratch))

test('it brings no Electron, no window and no install script, but does bring notices', () => {
  const { packages } = JSON.parse(fs.readFileSync(path.join(project, 'package-lock.json'), 'utf8'))
  const unwanted = Object.entries(packages).filter(
    ([folder, { hasInstallScript }]) => hasInstallScript || /electron|react|cmake/.test(folder),
  )
  expect(unwanted).toEqual([])
  const dist = path.join(project, 'node_modules/latticework/dist')
  expect(fs.readdirSync(dist).sort()).toEqual(['NOTICES.txt', 'bundle', 'electron', 'native', 'onnxruntime'])
  const notices = fs.readFileSync(path.join(dist, 'NOTICES.txt'), 'utf8')
  for (const name of ['Highway', 'commander', 'yaml', 'zod']) expect(notices).toContain(`\n- ${name} `)
})

test('the command trains', () => {
  const data = 'node_modules/latticework/resources/demo/dev'
  const settings = [
    `train=${data}`,
    `dev=${data}`,
    'allowOverlap=true',
    'epochs=2',
    'features.sampleRate=8000',
  ]
  const train = ['train', 'ctc', '--out', 'run', '--json', '--set', ...settings]
  const [{ epochs }] = JSON.parse(inProject('npm', 'exec', '--no', '--', 'latticework', ...train)).stages
  expect(epochs[1].objective).toBeGreaterThan(epochs[0].objective)
})

test('the command aligns with the bundled English model', () => {
  const data = 'node_modules/latticework/resources/demo/dev'
  const align = ['align', 'english', '--data', data, '--out', 'grids']
  inProject('npm', 'exec', '--no', '--offline', '--', 'latticework', ...align)
  const [{ intervals }] = readTextGrid(path.join(project, 'grids/conf-muted.TextGrid')).tiers
  expect(intervals.flatMap(({ text }) => text || [])).toEqual(['you', 'are', 'now', 'muted'])
})

test('the command decodes with an ONNX model, and the Python logger is there', () => {
  writeToneModel(path.join(project, 'model'))
  writeToneFolder(path.join(project, 'tones'), 2, 1)
  const decode = ['decode', 'model/model.onnx', '--data', 'tones', '--json']
  expect(JSON.parse(inProject('npm', 'exec', '--no', '--', 'latticework', ...decode)).wer).toBe(0)
  expect(fs.readdirSync(path.join(project, 'node_modules/latticework/resources/python'))).toContain(
    'latticework_log.py',
  )
})

test('kernels from another kind of system are refused with a way out', () => {
  fs.writeFileSync(path.join(project, 'foreign.node'), 'MZ')
  const doctor = () =>
    output('npm', ['exec', '--no', '--', 'latticework', 'doctor'], {
      cwd: project,
      env: { ...env, LATTICEWORK_ADDON: 'foreign.node' },
    })
  expect(doctor).toThrow(/foreign\.node: the kernels do not load[^]*install Latticework from git/)
})

test('a strict TypeScript program compiles against the library, and runs', () => {
  fs.copyFileSync(path.join(import.meta.dirname, 'fixtures/consumer.ts'), path.join(project, 'consumer.ts'))
  const compilerOptions = {
    strict: true,
    skipLibCheck: false,
    module: 'nodenext',
    target: 'es2023',
    types: [],
  }
  fs.writeFileSync(path.join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }))
  inProject(process.execPath, path.join(projectRoot, 'node_modules/typescript/bin/tsc'))
  expect(JSON.parse(inProject(process.execPath, 'consumer.js'))).toEqual({
    // Three of the four paths through two frames spell the one label.
    objective: expect.closeTo(Math.log(3 / 4), 5),
    epochs: 2,
    refusesMissingJob: true,
  })
})
