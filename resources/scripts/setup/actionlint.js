import path from 'node:path'
import { attempt, cacheFolder, outputOf, say, SetupError } from './shell.js'

const version = '1.7.12'

/** The one on the PATH, or else conda-forge's. Outside CI, a machine with neither does without. */
export function findActionlint() {
  const prefix = path.join(cacheFolder, `actionlint-${version}`)
  const find = () =>
    ['actionlint', path.join(prefix, 'bin/actionlint')].find((program) => outputOf(program, ['-version']))
  if (!find())
    attempt('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `actionlint=${version}`])
  const found = find()
  if (found) return found
  const advice = 'Put actionlint or micromamba on the PATH'
  if (process.env.CI) throw new SetupError(`The workflows cannot be checked. ${advice}.`)
  say(`The workflows are not checked. ${advice}`)
  return undefined
}
