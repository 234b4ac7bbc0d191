// Third-party notices, made from what the build put into the addon, the window and the app.
import fs from 'node:fs'
import path from 'node:path'
import { addonFile, nativeBuildFolder } from '../setup/native.js'
import { packageFile, root, SetupError } from '../setup/shell.js'
import { deviceCodeIn } from './device-code.js'

/** @typedef {{ title: string, text: string }} Notice */

/** @param {string[]} parts */
const read = (...parts) => fs.readFileSync(path.resolve(root, ...parts), 'utf8')

/** @param {string} folder @param {RegExp} pattern */
const filesLike = (folder, pattern) =>
  (fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    .filter((name) => pattern.test(name))
    .map((name) => path.join(folder, name))

/** @param {string} folder */
function licenceTextsOf(folder) {
  const texts = filesLike(folder, /^(licen[cs]es?|copying|notice)\b/i)
    // ECharts keeps the licence of the code that it took from others in a folder.
    .flatMap((file) => (fs.statSync(file).isDirectory() ? filesLike(file, /./) : [file]))
    .map((file) => read(file))
  if (texts.length > 0) return texts
  return filesLike(folder, /^readme/i).flatMap((file) => /^#+ licen[cs]e\b[^]*/im.exec(read(file)) ?? [])
}

/**
 * Texts in resources/packaging/licences that a package needs and does not carry, and what it has compiled in.
 * @type {Record<string, { texts: string[], holds?: string }>}
 */
const supplements = {
  '@wasm-audio-decoders/common': { texts: ['wasm-audio-decoders'] },
  '@wasm-audio-decoders/ogg-vorbis': {
    texts: ['wasm-audio-decoders', 'libvorbis'],
    holds: 'libvorbis, BSD-3-Clause',
  },
  'opus-decoder': { texts: ['wasm-audio-decoders', 'libopus'], holds: 'libopus, BSD-3-Clause' },
  'mpg123-decoder': { texts: ['wasm-audio-decoders', 'mpg123', 'LGPL-2.1'], holds: 'libmpg123, LGPL-2.1' },
  'onnxruntime-common': { texts: ['onnxruntime'] },
  'onnxruntime-web': { texts: ['onnxruntime'], holds: 'the libraries that ONNX Runtime’s own notices list' },
  // The LGPL 3 is a set of additions to the GPL 3.
  'codec-parser': { texts: ['GPL-3.0'] },
}

/**
 * @param {string} folder of an npm package
 * @returns {Notice}
 */
export function packageNotice(folder) {
  const { name, version, license } = JSON.parse(read(folder, 'package.json'))
  const { texts: added = [], holds } = supplements[name] ?? {}
  const texts = [
    ...licenceTextsOf(folder),
    ...added.map((text) => read(`resources/packaging/licences/${text}.txt`)),
  ]
  if (texts.length === 0)
    throw new SetupError(`${name} would be shipped without its licence: there is no text of it in ${folder}.`)
  return {
    title: `${name} ${version} (${license}${holds ? `; holds ${holds}` : ''})`,
    text: texts.join('\n\n'),
  }
}

/** @param {string} folder with hwy/ in it */
function highwayVersion(folder) {
  // Later releases moved these macros to base.h.
  const headers = read(folder, 'hwy/highway.h') + read(folder, 'hwy/base.h')
  return Array.from(headers.matchAll(/^#define HWY_(?:MAJOR|MINOR|PATCH) (\d+)/gm), ([, part]) => part).join(
    '.',
  )
}

/** @param {string} version @param {string} toolkit */
function cudaNotice(version, toolkit) {
  // Where NVIDIA's installers and its Python wheels leave the licence. Its Debian packages have none there.
  const [licence] = [
    ...filesLike(toolkit, /^(EULA\.txt|LICENSE)$/),
    ...filesLike(path.join(toolkit, 'dist-info'), /^nvidia_cuda_runtime/).flatMap((wheel) =>
      filesLike(path.join(wheel, 'licenses'), /./),
    ),
  ]
  return {
    title: `NVIDIA CUDA runtime, of nvcc ${version} (CUDA Toolkit End User License Agreement)`,
    text:
      'Copyright NVIDIA Corporation. Linked into the addon, under https://docs.nvidia.com/cuda/eula\n\n' +
      (licence ? read(licence) : ''),
  }
}

/** What both the app and the npm package hold: the addon's libraries, the demo and the aligner. @returns {Notice[]} */
export function engineNotices() {
  const { highway, cudaVersion, cudaToolkit } = JSON.parse(read(nativeBuildFolder, 'libraries.json'))
  const hasCuda = deviceCodeIn(fs.readFileSync(addonFile)).length > 0
  return [
    {
      title: `Highway ${highwayVersion(highway)} (Apache-2.0)`,
      text:
        'Copyright Google LLC. Compiled into the addon, from https://github.com/google/highway\n\n' +
        read('resources/packaging/licences/Apache-2.0.txt'),
    },
    packageNotice(packageFile('node-addon-api')),
    packageNotice(packageFile('onnxruntime-web')),
    ...(hasCuda ? [cudaNotice(cudaVersion, cudaToolkit)] : []),
    {
      title: "The demo's recordings (CC-BY-SA-3.0)",
      text: `${read('resources/demo/README.md')}\n${read('resources/demo/LICENSE-audio.txt')}`,
    },
    { title: "The demo's lexicon (BSD-2-Clause)", text: read('resources/demo/LICENSE-lexicon.txt') },
    {
      title: 'The English aligner (CC-BY-4.0, BSD-2-Clause, ISC)',
      text: `${read('resources/models/README.md')}\n${read('resources/models/LICENSE-lexicon.txt')}`,
    },
  ]
}

/** @typedef {{ name: string, version: string }} Package */

/** @param {string} folder of a bundle @returns {Package[]} */
const bundledIn = (folder) => JSON.parse(read(folder, 'licenses.json'))

/** The packages that Vite bundled into the engine. */
export const bundleNotices = () => noticesOf(bundledIn('dist/bundle'))

/**
 * The packages that are in an app's node_modules, and those that Vite bundled into it, the font included.
 * @param {string} app the packed app's folder with package.json
 */
export function npmNotices(app) {
  const bundled = ['dist/bundle', 'dist/renderer'].flatMap((folder) => bundledIn(path.join(app, folder)))
  const copied = fs
    .readdirSync(app, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(^|\/)node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(file.replaceAll('\\', '/')))
    .map((file) => JSON.parse(read(app, file)))
  return noticesOf([...bundled, ...copied])
}

/** @param {Package[]} packages */
function noticesOf(packages) {
  // electron-builder leaves READMEs out, and some hold the licence, so the texts come from the checkout.
  const installed = Object.entries(JSON.parse(read('package-lock.json')).packages)
  const folders = packages.map(({ name, version }) => {
    const found = installed.find(
      ([folder, entry]) => folder.endsWith(`node_modules/${name}`) && entry.version === version,
    )
    if (!found) throw new SetupError(`The build holds ${name} ${version}, which package-lock.json lacks.`)
    return path.join(root, found[0])
  })
  return [...new Set(folders)].map(packageNotice).sort((a, b) => a.title.localeCompare(b.title, 'en'))
}

/** @param {string} folder @param {Notice[]} notices */
export function writeNotices(folder, notices) {
  const rule = '='.repeat(80)
  const parts = [
    "Latticework is under the MIT licence. This copy of it includes other people's work:",
    notices.map(({ title }) => `- ${title}`).join('\n'),
    ...notices.map(({ title, text }) => `${rule}\n${title}\n${rule}\n\n${text.trimEnd()}`),
  ]
  fs.writeFileSync(path.join(folder, 'NOTICES.txt'), `${parts.join('\n\n')}\n`)
}
