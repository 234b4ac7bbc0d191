import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'

export const isRoot = process.getuid?.() === 0

/** Runs a program that must succeed, and returns what it prints. */
export function output(program, args, options = {}) {
  // On Windows npm and our command are batch files, which only a shell can start.
  const shell = process.platform === 'win32' && !program.endsWith('.exe') && program !== 'git'
  const [file, words] = shell ? [[program, ...args.map((arg) => `"${arg}"`)].join(' '), []] : [program, args]
  const result = spawnSync(file, words, { encoding: 'utf8', maxBuffer: 1 << 26, shell, ...options })
  if (result.status !== 0) {
    throw new Error(`${program} ${args.join(' ')} failed:\n${result.error ?? result.stdout + result.stderr}`)
  }
  return result.stdout
}

export function asRoot(program, args) {
  return isRoot ? output(program, args) : output('sudo', ['-n', program, ...args])
}

/** A new folder that any user can enter. */
export function openFolder() {
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-installed-')))
  fs.chmodSync(folder, 0o755)
  return folder
}

export function removeFolder(folder) {
  if (folder) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
}
