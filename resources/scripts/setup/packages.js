import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { packageFile, root, run, say } from './shell.js'

/** Installs the npm packages unless they already match the lock file. */
export function ensurePackages() {
  const wanted = createHash('sha256')
    .update(fs.readFileSync(path.join(root, 'package-lock.json')))
    .digest('hex')
  const stamp = packageFile('.latticework-lock')
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === wanted) return
  say('Installing npm packages')
  const verb = fs.existsSync(packageFile('.package-lock.json')) ? ['install', '--no-save'] : ['ci']
  // An npm that runs this script hands its settings down, as in `npm link` or `npm pack --dry-run`.
  const undoOuterSettings = ['--global=false', '--dry-run=false']
  run('npm', [...verb, ...undoOuterSettings, '--include=dev', '--ignore-scripts', '--loglevel=error'])
  fs.writeFileSync(stamp, wanted)
}
