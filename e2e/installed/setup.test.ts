import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import http from 'node:http'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { describe, expect, it } from 'vitest'
import { writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { findElectron, isOfficial } from '../../resources/scripts/setup/electron.js'
import { root } from '../../resources/scripts/setup/shell.js'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()

it.each([
  ['0.16.0', 'download'],
  ['1.0.2', 'download'],
  ['1.0.3', 'system'],
  ['1.10.0', 'system'],
])('with Highway %s on the system, the build takes that of the %s', (version, taken) => {
  const folder = newFolder()
  const [major, minor, patch] = version.split('.')
  writeFiles(folder, {
    'system/hwy/highway.h': `#define HWY_MAJOR ${major}\n#define HWY_MINOR ${minor}\n#define HWY_PATCH ${patch}\n`,
    'download/hwy/highway.h': '',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.22)
      project(trial CXX)
      include("${path.join(root, 'native/cmake/dependencies.cmake').replaceAll('\\', '/')}")
      get_filename_component(taken \${highway_FOLDER} NAME)
      message(STATUS "Took \${taken}")\n`,
  })
  const places = [
    `-Dhighway_INCLUDE_DIR=${path.join(folder, 'system')}`,
    `-DFETCHCONTENT_SOURCE_DIR_HIGHWAY=${path.join(folder, 'download')}`,
  ]
  const printed = execFileSync('cmake', ['-S', folder, '-B', path.join(folder, 'build'), ...places], {
    stdio: 'pipe',
  })
  expect(String(printed)).toContain(`Took ${taken}`)
})

// With the official Electron in place, its installer does nothing.
describe.skipIf(isOfficial(findElectron() ?? ''))('Electron’s download', () => {
  async function failedDownload(settings) {
    const script = pathToFileURL(path.join(root, 'resources/scripts/setup/electron.js'))
    const empty = newFolder()
    const env = { ELECTRON_OVERRIDE_DIST_PATH: empty, electron_config_cache: empty, PATH: empty, ...settings }
    const program = `import('${script}').then(({ ensureElectron }) => ensureElectron())`
    const { stdout, stderr } = await promisify(execFile)(process.execPath, ['-e', program], { env }).catch(
      (failure) => failure,
    )
    return stdout + stderr
  }

  async function listening(server) {
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return `127.0.0.1:${server.address().port}`
  }

  async function deadAddress() {
    const server = http.createServer()
    const address = await listening(server)
    await once(server.close(), 'close')
    return address
  }

  it('says why it failed', async () => {
    const printed = await failedDownload({ ELECTRON_MIRROR: `https://${await deadAddress()}/` })
    expect(printed).toMatch(/The download failed: .*ECONNREFUSED/)
    expect(printed).toContain('Set HTTPS_PROXY')
  })

  it.each(['HTTPS_PROXY', 'npm_config_https_proxy'])('goes through the proxy in %s', async (name) => {
    const asked = []
    const proxy = http.createServer().on('connect', ({ url }, socket) => {
      asked.push(url)
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
    })
    const mirror = await deadAddress()
    await failedDownload({
      ELECTRON_MIRROR: `https://${mirror}/`,
      [name]: `http://${await listening(proxy)}`,
    })
    proxy.close()
    expect(asked).toContain(mirror)
  })
})
