// Set-up runs before any package is installed, so these scripts are plain JavaScript, typed through JSDoc.
import { spawnSync } from 'node:child_process'
import os from 'node:os'
import path from 'node:path'

export const root = path.resolve(import.meta.dirname, '../../..')
/** For downloaded programs, which all checkouts share. */
export const cacheFolder = path.join(
  process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'),
  'latticework',
)

/** A failure that the user can mend; it is printed without a stack trace. */
export class SetupError extends Error {}

/** @param {string} message */
export function say(message) {
  console.error(`\n> ${message}`)
}

/**
 * Runs a program in the project's root with its output shown, and returns its exit status.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function attempt(program, args, options = {}) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && program === 'npm'
  return spawnSync(program, args, { cwd: root, stdio: 'inherit', shell, ...options }).status ?? 1
}

/**
 * Like `attempt`, but a failure ends the script.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  if (attempt(program, args, options) !== 0) {
    throw new SetupError(`This command failed; its output is above:\n  ${[program, ...args].join(' ')}`)
  }
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 */
export function outputOf(program, args) {
  const result = spawnSync(program, args, { cwd: root, encoding: 'utf8', maxBuffer: 1 << 26 })
  return result.status === 0 ? result.stdout : undefined
}

/**
 * The path of a file of an installed package.
 * @param {string} file
 */
export function packageFile(file) {
  return path.join(root, 'node_modules', file)
}

/**
 * Runs a script's body, which returns the exit status.
 * @param {() => number | void | Promise<number | void>} body
 */
export async function main(body) {
  try {
    process.exitCode = (await body()) ?? 0
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    console.error(`\n${error.message}`)
    process.exitCode = 1
  }
}
