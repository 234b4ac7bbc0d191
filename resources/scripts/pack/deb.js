#!/usr/bin/env node
// Takes the arguments that electron-builder would give fpm, and makes the .deb with Debian's own tools.
// That needs no download, and Depends comes from what the programs really link. Every file is dpkg's, so
// there are no maintainer scripts, and those that electron-builder offers are left out.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'

const text = /** @type {const} */ ({ type: 'string', default: '' })
const list = /** @type {const} */ ({ type: 'string', multiple: true })
const { values: given, positionals: mappings } = parseArgs({
  allowPositionals: true,
  options: {
    name: text,
    version: text,
    iteration: text,
    architecture: text,
    maintainer: text,
    description: text,
    category: text,
    url: text,
    package: text,
    depends: { ...list, short: 'd' },
    'deb-recommends': list,
    'deb-priority': text,
    'deb-compression': text,
    // The rest are not used.
    'input-type': { ...text, short: 's' },
    'output-type': { ...text, short: 't' },
    force: { type: 'boolean' },
    log: text,
    license: text,
    vendor: text,
    'after-install': text,
    'after-remove': text,
  },
})

const appFolder = '/opt/Latticework'
const links = {
  '/usr/bin/latticework': 'latticework',
  '/usr/bin/latticework-app': 'latticework-app',
  '/usr/share/doc/latticework/NOTICES.txt': 'NOTICES.txt',
}
const programs = [
  'latticework-app',
  'chrome-sandbox',
  'chrome_crashpad_handler',
  'resources/app/dist/native/latticework.node',
]

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-deb-'))
// Laid out as dpkg-shlibdeps expects a source package.
const tree = path.join(scratch, 'debian', given.name)

/** @param {string} program @param {string[]} args */
const output = (program, ...args) => execFileSync(program, args, { cwd: scratch, encoding: 'utf8' }).trim()

function layOutFiles() {
  fs.mkdirSync(path.join(tree, 'DEBIAN'), { recursive: true })
  for (const mapping of mappings) {
    const split = mapping.lastIndexOf('=')
    fs.cpSync(mapping.slice(0, split), path.join(tree, mapping.slice(split + 1)), { recursive: true })
  }
  for (const [link, target] of Object.entries(links)) {
    fs.mkdirSync(path.dirname(path.join(tree, link)), { recursive: true })
    fs.symlinkSync(path.join(appFolder, target), path.join(tree, link))
  }
  output('chmod', '-R', 'u=rwX,go=rX', tree)
  // Chromium's sandbox falls back on this helper where user namespaces are off, or AppArmor denies them.
  fs.chmodSync(path.join(tree, appFolder, 'chrome-sandbox'), 0o4755)
}

function linkedPackages() {
  fs.writeFileSync(path.join(scratch, 'debian/control'), `Source: ${given.name}\n`)
  const files = programs.map((program) => path.join(tree, appFolder, program))
  return output('dpkg-shlibdeps', '-O', '--warnings=0', ...files).replace('shlibs:Depends=', '')
}

function writeControl() {
  const fields = {
    Package: given.name,
    Version: [given.version, given.iteration].filter(Boolean).join('-'),
    Architecture: given.architecture,
    Maintainer: given.maintainer,
    'Installed-Size': parseInt(output('du', '-sk', '--apparent-size', tree)),
    Depends: [linkedPackages(), ...(given.depends ?? [])].join(', '),
    Recommends: given['deb-recommends']?.join(', '),
    Section: given.category,
    Priority: given['deb-priority'],
    Homepage: given.url,
    Description: given.description,
  }
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? [`${name}: ${value}\n`] : []))
  fs.writeFileSync(path.join(tree, 'DEBIAN/control'), lines.join(''))
}

try {
  layOutFiles()
  writeControl()
  const method = given['deb-compression'].replace(/^gz$/, 'gzip').replace(/^zst$/, 'zstd')
  const file = path.resolve(given.package)
  output('dpkg-deb', '--root-owner-group', `-Z${method}`, '-z9', '--build', tree, file)
} finally {
  fs.rmSync(scratch, { recursive: true, force: true })
}
