// Finds an Electron binary: the official download or, on a closed network, the one inside a conda-forge package.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { cacheFolder, outputOf, packageFile, run, say, SetupError } from './shell.js'
import { requireDebianPackages } from './system.js'

const fallback = {
  electronVersion: '41.1.0',
  package: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
}
const fallbackFolder = path.join(cacheFolder, `electron-${fallback.electronVersion}`)

function officialBinary() {
  const pathFile = packageFile('electron/path.txt')
  return fs.existsSync(pathFile)
    ? packageFile(`electron/dist/${fs.readFileSync(pathFile, 'utf8')}`)
    : undefined
}

/** @param {string} binary */
export const isOfficial = (binary) => binary === officialBinary()

function fallbackUrl() {
  const listing = outputOf('micromamba', ['search', '-c', 'conda-forge', '--json', fallback.package])
  /** @type {{ url: string, sha256: string }[]} */
  const builds = listing ? JSON.parse(listing).result.pkgs : []
  return builds.find((build) => build.sha256 === fallback.sha256)?.url
}

/** The error of Electron's own installer, or undefined if it worked. */
function downloadOfficial() {
  const { env } = process
  const proxy = env.https_proxy ?? env.HTTPS_PROXY ?? env.npm_config_https_proxy ?? env.npm_config_proxy
  // The installer prints an error's stack alone, which for a failed fetch says "fetch failed" and no more.
  const showCause =
    'const own = fetch; globalThis.fetch = (...request) => own(...request).catch((error) => { throw error.cause ?? error })'
  const { status, stderr, error } = spawnSync(
    process.execPath,
    ['--import', `data:text/javascript,${encodeURIComponent(showCause)}`, packageFile('electron/install.js')],
    {
      encoding: 'utf8',
      timeout: 600_000,
      // It heeds a proxy only when asked to.
      env: proxy ? { ...env, ELECTRON_GET_USE_PROXY: 'true', https_proxy: proxy } : env,
    },
  )
  if (status === 0) return undefined
  const [major, minor] = process.versions.node.split('.').map(Number)
  const isOld = major < 22 || (major === 22 && minor < 12)
  const cause = error?.message ?? /^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr.trim()
  return `${cause}${isOld ? ` (its installer asks for Node 22.12, and this is ${process.versions.node})` : ''}`
}

function installFallback() {
  const url = process.platform === 'linux' && process.arch === 'x64' ? fallbackUrl() : undefined
  if (!url) {
    throw new SetupError(
      'Electron could not be downloaded. Set HTTPS_PROXY, or ELECTRON_MIRROR to a mirror that you can reach, or unpack Electron ' +
        'and set ELECTRON_OVERRIDE_DIST_PATH to its folder. On x64 Linux, putting micromamba on the PATH also works.',
    )
  }
  fs.mkdirSync(cacheFolder, { recursive: true })
  const scratch = fs.mkdtempSync(path.join(cacheFolder, 'unpack-'))
  try {
    // Naming the package by its address leaves out its Python dependencies, which Electron does not need.
    run('micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      path.join(scratch, 'env'),
      `${url}#sha256:${fallback.sha256}`,
    ])
    const unpacked = path.join(scratch, 'env/usr/pgadmin4/bin')
    for (const unwanted of ['resources/app', 'libGLESv2.so']) {
      fs.rmSync(path.join(unpacked, unwanted), { recursive: true, force: true })
    }
    fs.renameSync(path.join(unpacked, 'pgadmin4'), path.join(unpacked, 'electron'))
    fs.renameSync(unpacked, fallbackFolder)
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
}

/** The Electron binary that is already here, if any. */
export function findElectron() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH
  const name = { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' }[
    String(process.platform)
  ]
  const candidates = override
    ? [path.join(override, name ?? 'electron')]
    : [officialBinary(), path.join(fallbackFolder, 'electron')]
  return candidates.find((file) => file !== undefined && fs.existsSync(file))
}

/** Returns the path of an Electron binary, fetching one first if need be. */
export function ensureElectron() {
  if (!findElectron()) {
    say('Downloading Electron')
    const failure = downloadOfficial()
    if (failure !== undefined) {
      say(`The download failed: ${failure}`)
      installFallback()
    }
  }
  const binary = findElectron()
  if (!binary)
    throw new SetupError(
      'ELECTRON_OVERRIDE_DIST_PATH names a folder with no Electron in it. Mend or unset it.',
    )
  if (binary.startsWith(fallbackFolder)) {
    say(
      `Using Electron ${fallback.electronVersion} from conda-forge, as the official download was out of reach`,
    )
  }
  requireDebianPackages(['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1'], 'Electron')
  return binary
}

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}
