import fs from 'node:fs'
import path from 'node:path'
import { root, run } from './shell.js'

/**
 * For `npm install -g GIT_URL`, npm prepares a temporary clone with a second npm, which inherits -g. That one replaces
 * the package's folder, dependencies and all, by a link to the clone (npm/cli#3692). This puts the folder back.
 */
export function undoGlobalLinkToClone() {
  const {
    _PACOTE_NO_PREPARE_: isInClone,
    npm_config_global_prefix: prefix,
    npm_package_name: name,
  } = process.env
  if (!isInClone || !prefix || !name) return
  const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name)
  if (!fs.existsSync(installed) || fs.realpathSync(installed) !== fs.realpathSync(root)) return
  fs.unlinkSync(installed)
  fs.mkdirSync(installed)
  for (const file of ['package.json', 'package-lock.json'])
    fs.copyFileSync(path.join(root, file), path.join(installed, file))
  run('npm', ['ci', '--global=false', '--prefix=.', '--omit=dev', '--ignore-scripts', '--loglevel=error'], {
    cwd: installed,
    stdio: ['ignore', 2, 2],
  })
}
