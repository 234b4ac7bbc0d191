// Each installs a file as its users would, and returns: the window's `program`, the `command`, the folder of the
// `notices`, the `addon`, the paths that are `its` and must go with it, and how to `remove` it.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { projectRoot } from '../../support/cli.ts'
import { asRoot, output, removeFolder } from './programs.ts'

const addonInResources = 'app/dist/native/latticework.node'

function linuxApp(folder) {
  return {
    program: path.join(folder, 'latticework-app'),
    command: path.join(folder, 'latticework'),
    notices: folder,
    addon: path.join(folder, 'resources', addonInResources),
    its: [folder],
    remove: () => removeFolder(folder),
  }
}

function apt(...args) {
  asRoot('env', ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '-y', '-o', 'DPkg::Lock::Timeout=180', ...args])
}

function deb(file) {
  if (spawnSync('dpkg', ['--status', 'latticework']).status === 0 && !process.env.CI)
    throw new Error('This test would remove the latticework package that is installed here. Remove it first.')
  apt('install', '--reinstall', '--no-install-recommends', file)
  const listed = output('dpkg', ['--listfiles', 'latticework']).split('\n')
  return {
    ...linuxApp('/opt/Latticework'),
    program: 'latticework-app',
    command: 'latticework',
    its: listed.filter((each) => /latticework/i.test(each)),
    remove: () => apt('remove', 'latticework'),
  }
}

function archive(file, scratch) {
  output('tar', ['--extract', '--no-same-owner', '--file', file, '--directory', scratch])
  return linuxApp(path.join(scratch, path.basename(file, '.tar.gz')))
}

function appImage(file, scratch) {
  // Mounting it would need FUSE.
  output(file, ['--appimage-extract'], { cwd: scratch })
  const folder = path.join(scratch, 'squashfs-root')
  output('chmod', ['-R', 'go+rX', folder])
  return { ...linuxApp(folder), program: path.join(folder, 'AppRun') }
}

function dmg(file, scratch) {
  const [volume, app] = [path.join(scratch, 'volume'), path.join(scratch, 'Latticework.app')]
  output('hdiutil', ['attach', '-nobrowse', '-readonly', '-mountpoint', volume, file])
  output('ditto', [path.join(volume, 'Latticework.app'), app])
  output('hdiutil', ['detach', volume])
  const resources = path.join(app, 'Contents/Resources')
  return {
    program: path.join(app, 'Contents/MacOS/Latticework'),
    command: path.join(resources, 'latticework'),
    notices: resources,
    addon: path.join(resources, addonInResources),
    its: [app],
    remove: () => removeFolder(app),
  }
}

function nsis(file, scratch) {
  const folder = path.join(scratch, 'Latticework')
  const [program, bin] = [path.join(folder, 'Latticework.exe'), path.join(folder, 'bin')]
  const isOnPath = () => output('reg.exe', ['query', 'HKCU\\Environment']).includes(bin)
  output(file, ['/S', `/D=${folder}`])
  if (!isOnPath()) throw new Error(`The installer did not put ${bin} on the PATH.`)
  return {
    program,
    command: path.join(bin, 'latticework.cmd'),
    notices: folder,
    addon: path.join(folder, 'resources', addonInResources),
    its: [program, bin],
    remove() {
      // Given _?=, the uninstaller ends only when it is done. It cannot remove the file that it runs from.
      const uninstaller = path.join(scratch, 'uninstall.exe')
      fs.copyFileSync(path.join(folder, 'Uninstall Latticework.exe'), uninstaller)
      output(uninstaller, ['/S', `_?=${folder}`])
      if (isOnPath()) throw new Error(`The uninstaller left ${bin} on the PATH.`)
    },
  }
}

/** By the end of the installer's name. */
export const installers = { deb, 'tar.gz': archive, AppImage: appImage, dmg, exe: nsis }

export function install(kind, scratch) {
  const release = path.resolve(projectRoot, process.env.LATTICEWORK_RELEASE ?? 'release')
  const files = fs.readdirSync(release).filter((name) => name.endsWith(`.${kind}`))
  if (files.length !== 1) throw new Error(`${release} should hold one .${kind}, and holds ${files.length}.`)
  return installers[kind](path.join(release, files[0]), scratch)
}
