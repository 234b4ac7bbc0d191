// electron-builder calls this when the app's folder is whole, before it makes installers of it.
import fs from 'node:fs'
import path from 'node:path'
import { Arch } from 'electron-builder'
import { SetupError } from '../setup/shell.js'
import { engineNotices, npmNotices, writeNotices } from './notices.js'

/**
 * conda-forge's Electron has other people's GL and Vulkan loaders beside it, which the window does not use.
 * @param {string} folder
 */
function removeForeignLibraries(folder) {
  const names = fs.readdirSync(folder)
  if (!names.includes('libGLESv2.so.2')) return
  for (const name of names) if (/^lib(EGL|GLESv2|vulkan)\.so/.test(name)) fs.rmSync(path.join(folder, name))
}

/** @param {import('electron-builder').AfterPackContext} context */
export default function afterPack({ appOutDir, arch, electronPlatformName, packager }) {
  const [wanted, own] = [`${electronPlatformName}-${Arch[arch]}`, `${process.platform}-${process.arch}`]
  if (wanted !== own)
    throw new SetupError(
      `The addon is built for ${own}, so the app for ${wanted} must be packed on ${wanted}.`,
    )
  removeForeignLibraries(appOutDir)

  const resources = packager.getResourcesDir(appOutDir)
  const licences = process.platform === 'darwin' ? resources : appOutDir
  if (!fs.existsSync(path.join(licences, 'LICENSES.chromium.html')))
    throw new SetupError('This copy of Electron lacks LICENSES.chromium.html, so it cannot be passed on.')
  const electron = {
    title: `Electron ${packager.info.framework.version} (MIT)`,
    text:
      'LICENSES.chromium.html, beside this file, has the licences of Chromium, Node.js, FFmpeg and their parts.\n\n' +
      fs.readFileSync(path.join(licences, 'LICENSE.electron.txt'), 'utf8'),
  }
  writeNotices(licences, [electron, ...engineNotices(), ...npmNotices(path.join(resources, 'app'))])
}
