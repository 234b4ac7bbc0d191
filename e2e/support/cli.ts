import { spawnSync } from 'node:child_process'
import path from 'node:path'

export const projectRoot = path.resolve(import.meta.dirname, '../..')
export const cliScript = path.join(projectRoot, 'electron/cli/latticework.js')

/** Runs the built command line. */
export function latticework(args, options = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [cliScript, ...args.map(String)], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    ...options,
  })
  return { status, stdout, stderr }
}

/** Runs a command that should succeed, with --json, and returns its document. */
export function latticeworkJson(args, options = {}) {
  const { status, stdout, stderr } = latticework([...args, '--json'], options)
  if (status !== 0) throw new Error(`latticework ${args.join(' ')} exited with ${status}:\n${stderr}`)
  return JSON.parse(stdout)
}
